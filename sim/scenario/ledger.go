package scenario

import (
	"slices"
	"unsafe"

	"github.com/amqplay/amqplay/sim"
)

// Ledger counts the bytes that the watcher of a run keeps, so that they count
// toward [sim.MaxBytes]. See [Options].
type Ledger struct {
	bytes  int
	bodies map[*byte]bool
}

// Add counts so many bytes more, or fewer.
func (l *Ledger) Add(bytes int) { l.bytes += bytes }

// AddMessage counts a message. A long body that several share counts once.
func (l *Ledger) AddMessage(m *sim.Message) {
	const long = 256
	l.bytes += m.Size()
	if len(m.Body) < long {
		return
	}
	if l.bodies == nil {
		l.bodies = map[*byte]bool{}
	}
	body := unsafe.StringData(m.Body)
	if l.bodies[body] {
		l.bytes -= len(m.Body)
	}
	l.bodies[body] = true
}

// AddObservation counts an observation and its message.
func (l *Ledger) AddObservation(o *Observation) {
	l.bytes += len(o.Text)
	if o.Message == nil {
		l.bytes += observationBytes
	} else {
		l.AddMessage(o.Message) // an observation is about as large as its message, and shares the body
	}
}

const observationBytes = 400

// What a worker needs besides the messages themselves.
const (
	jobBytes      = 100
	finishedBytes = 100 // to remember a message_id
)

// Bytes returns about how much memory the run needs: for the broker, for what its
// workers have yet to work on, and for what its watcher keeps.
func (r *Run) Bytes() int { return r.broker.Bytes() + r.workerBytes + r.options.Ledger.bytes }

// size leaves out a message that the broker holds until it is settled.
func (w *worker) size(j *job) int {
	if w.AutoAck {
		return jobBytes + j.message.Size()
	}
	return jobBytes
}

// dropJobs takes the n oldest from a worker's inbox.
func (r *Run) dropJobs(w *worker, n int) {
	for i := range n {
		r.workerBytes -= w.size(&w.inbox[i])
	}
	if len(w.inbox) <= 32 { // moving a few up is cheaper than making the inbox again and again
		w.inbox = slices.Delete(w.inbox, 0, n)
		return
	}
	clear(w.inbox[:n])
	w.inbox = w.inbox[n:]
}

// remember notes that a worker has finished a message_id.
func (r *Run) remember(w *worker, id string) {
	if !w.finished[id] {
		w.finished[id] = true
		r.workerBytes += finishedBytes
	}
}
