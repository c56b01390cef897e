package timeline

import (
	"slices"
	"sort"
	"time"

	"github.com/amqplay/amqplay/sim/scenario"
)

// Window is about how many records a timeline keeps. Others are made again when they are needed.
const Window = 120_000

const (
	// windowBytes is about how much the records may hold, with their messages, however few they are.
	windowBytes = 96 << 20
	// snapshotBytes is the same for those between two snapshots, which are forgotten together.
	snapshotBytes = windowBytes / 16
	recordBytes   = 300
)

// Record is an event with its place in the run. It never changes once made.
type Record struct {
	scenario.Event
	Index int
}

func (r *Record) bytes() int { return recordBytes + r.Size() }

func (r *Record) keep(*scenario.Event) *Record { return r }
func (r *Record) release(*Record)              {}

// window is the stretch of the run whose records are kept.
type window struct {
	records   []*Record
	bytes     int // of all that it has recorded, forgotten or not
	begins    time.Duration
	snapshots checkpoints // without runs; the first is where the records begin
	journey   journey
}

func (w *window) first() int { return w.snapshots[0].index }
func (w *window) end() int   { return w.first() + len(w.records) }

// count returns how many of the records lie at or before a time.
func (w *window) count(at time.Duration) int {
	return sort.Search(len(w.records), func(i int) bool { return w.records[i].At > at })
}

// Begins returns the time of the last event before the window, or 0.
func (w *window) Begins() time.Duration { return w.begins }

// cut drops the records from an index on.
func (w *window) cut(index int) {
	for _, r := range w.records[index-w.first():] {
		w.bytes -= r.bytes()
	}
	w.records, w.journey = slices.Clip(w.records[:index-w.first()]), journey{}
	w.snapshots = slices.DeleteFunc(w.snapshots, func(s checkpoint) bool { return s.index > index })
}

// makeHead lets p make the records from now on, in an empty window where it stands.
func (t *Timeline) makeHead(p *replay) {
	if t.head != nil {
		t.reached = t.Last()
	}
	t.head, t.window = p, window{begins: p.run.Now(), snapshots: checkpoints{{index: p.index, state: p.state.clone()}}}
	t.state, t.position, t.now = p.state.clone(), p.index, p.run.Now()
}

func (t *Timeline) record(e *scenario.Event) {
	p := t.head
	r := &Record{*e, p.index}
	t.records, t.bytes = append(t.records, r), t.bytes+r.bytes()
	p.apply(&r.Event, r)
	// A snapshot costs as much as the state holds, so a fuller one is copied less often.
	last, size := &t.snapshots[len(t.snapshots)-1], p.state.size()
	if p.index-last.index >= max(checkpointEvery, size) || t.bytes-last.bytes >= max(snapshotBytes, min(size*2*recordBytes, windowBytes/2)) {
		t.snapshots = append(t.snapshots, checkpoint{index: p.index, state: p.state.clone(), bytes: t.bytes})
		t.forget()
	}
}

// forget drops the oldest records, up to a snapshot, while there are too many or
// they hold too much. If the present is among them, it moves up.
func (t *Timeline) forget() {
	for len(t.snapshots) > 1 && (t.end()-t.snapshots[1].index >= Window || t.bytes-t.snapshots[1].bytes >= windowBytes) {
		next := t.snapshots[1].index
		if t.position < next {
			t.SeekPosition(next)
		}
		old := t.records[:next-t.first()]
		t.begins = old[len(old)-1].At
		clear(old)
		t.journey = journey{}
		t.snapshots[0] = checkpoint{}
		t.records, t.snapshots = t.records[len(old):], t.snapshots[1:]
	}
}
