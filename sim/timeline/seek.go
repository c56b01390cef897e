package timeline

import "time"

// A seek within the window only moves the present. Beyond it, the run has to be played, and
// records are wanted only for the last stretch before the target. Where that stretch begins is
// not known until the events on the way have been counted, so a far seek plays the way twice:
//
//	recording ──> counting ──> skipping ──> finishing
//	    │             └── the window can hold the whole way ──^
//	    └── the target is near

// phase is how far a seek has come.
type phase uint8

const (
	recording phase = iota // the head makes records toward the target, for as long as that seems the quickest way
	counting               // a silent replay runs to the target, to learn the index of the event there
	skipping               // a second runs silently to where the new window begins, and becomes the head
	finishing              // the head makes the records that remain
)

const (
	// behind is how many records a far seek makes before its target, for the log and the charts.
	behind = 10_000
	// silentPace is about how many events a silent replay follows in the time that one record takes.
	silentPace = 3
	// copyPace is how many records are made for each thing in a run before a copy of it, for counting, is worth its cost.
	copyPace = 8
)

// seek is a move to a time, which may take several calls.
type seek struct {
	target time.Duration
	from   int // where the window ended when it began
	phase  phase
	silent *replay // while counting or skipping
}

// Seek moves to just after all that happens by the given time. It does at most about the
// work of making budget records, and reports whether that got it there. If not, call it again.
func (t *Timeline) Seek(at time.Duration, budget int) (arrived bool) {
	if t.seek.target != at {
		t.retarget(at)
	}
	s, near := &t.seek, t.end()+min(budget, checkpointEvery)
	for work := 0; work/silentPace < budget; { // in silent events
		switch {
		case s.phase == skipping && s.silent == t.head:
			s.phase, s.silent = finishing, nil
		case s.silent != nil && s.silent.due(at):
			before := s.silent.index
			t.advance(s.silent)
			work += s.silent.index - before + 1
		case s.silent != nil:
			t.counted(s.silent.index)
		case at < t.begins && t.head.heavy(): // there may be no room for a second run, so the head itself goes back
			s.from = t.open(t.checkpoints.until(at).last().index).index
		case at < t.begins, s.phase == recording && t.end() >= near && t.worthCounting(at):
			s.phase, s.silent = counting, t.resume(t.nearest(at), never)
		case t.head.due(at):
			before := t.end()
			t.advance(t.head)
			work += (t.end()-before)*silentPace + 1
		default:
			t.SeekPosition(t.first() + t.count(at))
			t.now, t.seek = at, seek{}
			return true
		}
	}
	return false
}

// counted ends the counting, given how many events there are up to the target.
func (t *Timeline) counted(events int) {
	if s := &t.seek; events <= t.first()+Window && s.target >= t.begins {
		s.phase, s.silent = finishing, nil
	} else {
		s.phase, s.silent = skipping, t.open(max(events-behind, 0))
	}
}

// worthCounting reports whether a silent replay would reach a time ahead sooner than the head.
func (t *Timeline) worthCounting(at time.Duration) bool {
	head := t.head
	if !head.due(at) || head.heavy() {
		return false
	}
	// It starts as a copy of the run, which pays only on a long way. And within one
	// instant it can leave no checkpoint, so all that it did would have to be done again.
	long := t.end()-t.seek.from >= copyPace*head.state.size()
	return long && !head.due(head.run.Now()) || t.checkpoints.until(at).last().index > head.index
}

// nearest returns the latest point before a time from which a replay can start.
func (t *Timeline) nearest(at time.Duration) checkpoint {
	c, head := t.checkpoints.until(at).last(), t.head
	if head.index > c.index && head.run.Now() < at && head.err == nil && !head.due(head.run.Now()) {
		return checkpoint{index: head.index, state: head.state, run: head.run}
	}
	return c
}

// retarget starts another seek. The counting goes on if it is on the way, and no checkpoint is nearer.
func (t *Timeline) retarget(at time.Duration) {
	old := t.seek
	t.seek = seek{target: at, from: t.end()}
	if old.phase == counting && old.silent.run.Now() <= at && old.silent.index >= t.checkpoints.until(at).last().index {
		t.seek.phase, t.seek.silent = counting, old.silent
	}
}

// Sought returns how far an unfinished seek has come.
func (t *Timeline) Sought() time.Duration {
	switch t.seek.phase {
	case recording:
		return t.head.run.Now()
	case counting:
		return t.seek.silent.run.Now()
	}
	return t.seek.target
}

// open returns a replay that will begin a new window at an event.
func (t *Timeline) open(index int) *replay {
	p := t.resume(t.checkpoints.before(index), index)
	if !p.silent() {
		t.makeHead(p)
	}
	return p
}

// SeekPosition moves to where the given number of records lie in the past, or as
// near as the window allows.
func (t *Timeline) SeekPosition(position int) {
	position = min(max(position, t.first()), t.end())
	if s := t.snapshots.before(position); position < t.position || s.index > t.position {
		t.state, t.position = s.state.clone(), s.index
	}
	for t.position < position {
		t.Step()
	}
	t.now = t.begins
	if past := t.Past(); len(past) > 0 {
		t.now = past[len(past)-1].At
	}
}

// Rewind goes back to before the first record.
func (t *Timeline) Rewind() {
	if t.first() > 0 {
		t.seek = seek{}
		t.open(0)
		t.LookAhead()
	}
	t.SeekPosition(0)
}
