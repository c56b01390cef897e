package timeline

import "time"

const (
	// behind is how many records a far seek makes before its target, for the log and the charts.
	behind = 10_000
	// scoutPace is about how many events a pass can follow in the time that one record takes.
	scoutPace = 3
	// copyPace is how many records are made for each thing in a run before a scout is worth its copy.
	copyPace = 8
)

// search is a seek to beyond the window. A scout runs there to count the events on
// the way. Then records are made of all of them, or of only the last if they are too many.
type search struct {
	at      time.Duration
	from    int // where the window ended when it began
	scout   *pass
	counted bool
}

// Seek moves to just after all that happens by the given time. It does at most about the
// work of making budget records, and reports whether that got it there. If not, call it again.
func (t *Timeline) Seek(at time.Duration, budget int) (arrived bool) {
	if t.search.at != at {
		t.retarget(at)
	}
	s, near := &t.search, t.end()+min(budget, checkpointEvery)
	for work := 0; work/scoutPace < budget; {
		switch p := s.scout; {
		case p == t.head:
			s.scout = nil
		case p != nil && p.due(at):
			work -= p.index
			t.advance(p)
			work += p.index + 1
		case p != nil && p.index <= t.first()+Window && at >= t.begins:
			s.scout, s.counted = nil, true
		case p != nil:
			s.scout, s.counted = t.open(max(p.index-behind, 0)), true
		case at < t.begins && t.head.heavy(): // it gives way, as there may be no room for it and a scout
			s.from = t.open(t.checkpoints.until(at).last().index).index
		case at < t.begins || t.end() >= near && !s.counted && t.worthScouting(at):
			s.scout = t.resume(t.nearest(at), never)
		case t.head.due(at):
			work -= t.end() * scoutPace
			t.advance(t.head)
			work += t.end()*scoutPace + 1
		default:
			t.SeekPosition(t.first() + t.count(at))
			t.now, t.search = at, search{}
			return true
		}
	}
	return false
}

// worthScouting reports whether a scout would reach a time ahead sooner than the head.
func (t *Timeline) worthScouting(at time.Duration) bool {
	p := t.head
	if !p.due(at) || p.heavy() {
		return false
	}
	// A scout starts as a copy of the run, which pays only on a long way. And within one
	// instant it can leave no checkpoint, so all that it did would have to be done again.
	long := t.end()-t.search.from >= copyPace*p.state.size()
	return long && !p.due(p.run.Now()) || t.checkpoints.until(at).last().index > p.index
}

// nearest returns the latest point before a time from which a scout can start.
func (t *Timeline) nearest(at time.Duration) checkpoint {
	c, p := t.checkpoints.until(at).last(), t.head
	if p.index > c.index && p.run.Now() < at && p.err == nil && !p.due(p.run.Now()) {
		return checkpoint{index: p.index, state: p.state, run: p.run}
	}
	return c
}

// retarget starts another search. It keeps the scout if that is on the way, and no checkpoint is nearer.
func (t *Timeline) retarget(at time.Duration) {
	old := t.search
	t.search = search{at: at, from: t.end()}
	if p := old.scout; p != nil && !old.counted && p.run.Now() <= at && p.index >= t.checkpoints.until(at).last().index {
		t.search.scout = p
	}
}

// Sought returns how far an unfinished seek has come.
func (t *Timeline) Sought() time.Duration {
	switch s := t.search; {
	case s.counted:
		return s.at
	case s.scout != nil:
		return s.scout.run.Now()
	}
	return t.head.run.Now()
}

// open returns a pass that will begin a new window at an event.
func (t *Timeline) open(index int) *pass {
	p := t.resume(t.checkpoints.before(index), index)
	if p.keeping() {
		t.follow(p)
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
		t.search = search{}
		t.open(0)
		t.LookAhead()
	}
	t.SeekPosition(0)
}
