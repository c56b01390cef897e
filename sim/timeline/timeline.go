// Package timeline lets one move through a scenario's run, event by event and in
// both directions, and edit the scenario on the way.
//
// The run goes ahead of the present and leaves a list of records. The [State] at
// any point follows from those alone, so it can stand between two events of one
// broker command. Sparse checkpoints keep seeking and editing cheap.
package timeline

import (
	"slices"
	"sort"
	"time"

	"github.com/amqplay/amqplay/sim/scenario"
)

const (
	// Window is about how many records a timeline keeps. Older ones are forgotten.
	Window = 200_000

	checkpointEvery = 4096 // records

	// The run looks this far ahead, so that the stage knows its cast and the
	// scrubber its length.
	aheadTime    = time.Minute
	aheadRecords = 20_000
)

// Record is an event with its place in the run. It never changes once made.
type Record struct {
	scenario.Event
	Index   int
	earlier *Record // the one before it about the same message
}

type checkpoint struct {
	index int // of the next record
	state *State
	run   *scenario.Run // nil in the middle of an instant
}

// Timeline is a scenario with a present moment.
type Timeline struct {
	scenario *scenario.Scenario
	run      *scenario.Run
	err      error

	records     []*Record // from checkpoints[0].index on
	latest      map[string]*Record
	checkpoints []checkpoint
	forkedAt    int    // the index of the last checkpoint that has a run
	frontier    *State // after every record

	state    *State
	position int // the index of the next record to apply
	now      time.Duration
}

// New returns a timeline at the start of a valid scenario.
func New(s *scenario.Scenario) *Timeline {
	t := &Timeline{scenario: s.Tidy()}
	t.restart()
	t.LookAhead()
	return t
}

func (t *Timeline) restart() {
	*t = Timeline{
		scenario: t.scenario, latest: map[string]*Record{},
		checkpoints: []checkpoint{{state: newState()}}, frontier: newState(), state: newState(),
	}
	t.run = t.scenario.Start(scenario.Options{OnEvent: t.record})
}

// Scenario returns the scenario, with its waits merged and its messages named.
// Record.Step counts the steps of this one.
func (t *Timeline) Scenario() *scenario.Scenario { return t.scenario }

// Story returns the scenario with the last wait that lets all that is under way finish.
func (t *Timeline) Story() *scenario.Scenario {
	if t.LookAhead(); t.Last() < t.scenario.Duration() {
		return t.scenario
	}
	// The extra second keeps the end clear of the last deadline.
	return t.scenario.Until(t.Last() + time.Second)
}

// Now returns the present time.
func (t *Timeline) Now() time.Duration { return t.now }

// Position returns how many records lie in the past.
func (t *Timeline) Position() int { return t.position }

// State returns the present state. It changes as the timeline moves.
func (t *Timeline) State() *State { return t.state }

// Cast returns the latest state that is known. As a State forgets no node or
// lane, it has all that the present will come to have.
func (t *Timeline) Cast() *State { return t.frontier }

// Err returns what stopped the run after its last record, if anything did.
func (t *Timeline) Err() error { return t.err }

// Past returns the records before the present that are still kept, oldest first.
func (t *Timeline) Past() []*Record { return t.records[:t.position-t.first()] }

// Future returns the records after the present that are known so far.
func (t *Timeline) Future() []*Record { return t.records[t.position-t.first():] }

// Span returns the times between which the timeline can move at once.
func (t *Timeline) Span() (from, to time.Duration) {
	if t.first() > 0 && len(t.records) > 0 {
		from = t.records[0].At
	}
	return from, max(t.now, t.scenario.Duration(), t.Last())
}

// Last returns the time of the last known record that is not far off. A lone
// distant one, such as a consumer timeout, is no part of the story yet.
func (t *Timeline) Last() time.Duration {
	horizon := t.horizon()
	if n := sort.Search(len(t.records), func(i int) bool { return t.records[i].At > horizon }); n > 0 {
		return t.records[n-1].At
	}
	return 0
}

func (t *Timeline) horizon() time.Duration { return max(t.now, t.scenario.Duration()) + aheadTime }

func (t *Timeline) first() int { return t.checkpoints[0].index }
func (t *Timeline) end() int   { return t.first() + len(t.records) }

// Peek returns the next record, or nil if nothing more will happen.
func (t *Timeline) Peek() *Record {
	for t.position == t.end() {
		if !t.extend() {
			return nil
		}
	}
	return t.Future()[0]
}

// Step moves past the next record and returns it, or nil if there is none.
func (t *Timeline) Step() *Record {
	r := t.Peek()
	if r != nil {
		t.state.apply(r)
		t.position, t.now = t.position+1, r.At
	}
	return r
}

// Seek moves to just after all that happens by the given time. It makes at most
// budget new records, and reports whether that got it there.
func (t *Timeline) Seek(at time.Duration, budget int) (arrived bool) {
	if from, _ := t.Span(); at < from {
		t.restart()
	}
	for limit := t.end() + budget; ; {
		next, ok := t.run.Next()
		if arrived = !ok || next > at || t.err != nil; arrived || t.end() >= limit {
			break
		}
		t.extend()
	}
	t.SeekPosition(t.first() + sort.Search(len(t.records), func(i int) bool { return t.records[i].At > at }))
	if arrived {
		t.now = at
	}
	return arrived
}

// SeekPosition moves to where the given number of records lie in the past, or as
// near as the known records allow.
func (t *Timeline) SeekPosition(position int) {
	position = min(max(position, t.first()), t.end())
	c := t.checkpoints[sort.Search(len(t.checkpoints), func(i int) bool { return t.checkpoints[i].index > position })-1]
	if position < t.position || c.index > t.position {
		t.state, t.position = c.state.clone(), c.index
	}
	for t.position < position {
		t.Step()
	}
	t.now, _ = t.Span()
	if past := t.Past(); len(past) > 0 {
		t.now = past[len(past)-1].At
	}
}

// Wait lets time pass up to the given time, but not beyond the next record.
func (t *Timeline) Wait(until time.Duration) {
	if r := t.Peek(); r != nil {
		until = min(until, r.At)
	}
	t.now = max(t.now, until)
}

// Rewind goes back to before the first record, even if that has been forgotten.
func (t *Timeline) Rewind() {
	if t.first() > 0 {
		t.restart()
		t.LookAhead()
	}
	t.SeekPosition(0)
}

// Edit replaces the scenario. What happened before the two diverge is kept, and
// the present moves back to that part if it lay beyond.
func (t *Timeline) Edit(s *scenario.Scenario) {
	s = s.Tidy()
	var diverges time.Duration
	if t.forkedAt > 0 { // or else there is no run to go on from
		diverges = scenario.Divergence(t.scenario, s)
	}
	t.scenario = s
	i := len(t.checkpoints) - 1
	for i >= 0 && (t.checkpoints[i].run == nil || t.checkpoints[i].run.Now() >= diverges) {
		i--
	}
	if i < 0 {
		t.restart()
		return
	}
	c := t.checkpoints[i]
	t.SeekPosition(min(t.position, c.index))
	kept := c.index - t.first()
	for _, r := range slices.Backward(t.records[kept:]) {
		if r.Message != nil {
			t.latest[r.Message.ID] = r.earlier
		}
	}
	t.records, t.checkpoints = slices.Clip(t.records[:kept]), t.checkpoints[:i+1]
	t.run, t.frontier, t.forkedAt, t.err = c.run.Fork(s), c.state.clone(), c.index, nil
}

// Relabel replaces the scenario with one that runs the same, step for step.
func (t *Timeline) Relabel(s *scenario.Scenario) { t.scenario = s }

// LookAhead runs on a little beyond the present and the last step.
func (t *Timeline) LookAhead() {
	horizon := t.horizon()
	for at, ok := t.run.Next(); ok && at <= horizon && t.end() < t.position+aheadRecords && t.extend(); {
		at, ok = t.run.Next()
	}
}

// extend lets the run take one action, and reports whether there was one.
func (t *Timeline) extend() bool {
	at, ok := t.run.Next()
	if !ok || t.err != nil {
		return false
	}
	// Copying the broker costs as much as it holds, so a fuller one is copied less often.
	if at > t.run.Now() && t.end()-t.forkedAt >= max(checkpointEvery, 4*t.run.Size()) {
		t.checkpoint(t.run.Fork(t.scenario))
		t.forkedAt = t.end()
	}
	t.err = t.run.Do()
	t.forget()
	return true
}

func (t *Timeline) record(e *scenario.Event) {
	r := &Record{Event: *e, Index: t.end()}
	if e.Message != nil {
		r.earlier, t.latest[e.Message.ID] = t.latest[e.Message.ID], r
	}
	t.records = append(t.records, r)
	t.frontier.apply(r)
	if t.end()-t.checkpoints[len(t.checkpoints)-1].index >= max(checkpointEvery, t.frontier.size()) {
		t.checkpoint(nil)
	}
}

func (t *Timeline) checkpoint(run *scenario.Run) {
	t.checkpoints = append(t.checkpoints, checkpoint{t.end(), t.frontier.clone(), run})
}

// forget drops the oldest records, up to a checkpoint, while more than Window are
// kept. If the present is among them, it moves up.
func (t *Timeline) forget() {
	for len(t.checkpoints) > 1 && t.end()-t.checkpoints[1].index >= Window {
		next := t.checkpoints[1].index
		if t.position < next {
			t.SeekPosition(next)
		}
		old := t.records[:next-t.first()]
		for _, r := range old {
			if r.earlier = nil; r.Message != nil && t.latest[r.Message.ID] == r {
				delete(t.latest, r.Message.ID)
			}
		}
		clear(old)
		t.checkpoints[0] = checkpoint{}
		t.records, t.checkpoints = t.records[len(old):], t.checkpoints[1:]
	}
}

// Finished reports whether every record that there will ever be is known.
func (t *Timeline) Finished() bool {
	_, more := t.run.Next()
	return !more || t.err != nil
}
