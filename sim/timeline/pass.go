package timeline

import (
	"math"
	"time"

	"github.com/amqplay/amqplay/sim/scenario"
)

// A pass goes through the run from a checkpoint on. It only follows the state until
// it comes to the event keepFrom. From there it is the timeline's head, and makes records.
type pass struct {
	run   *scenario.Run
	err   error
	state *State // after every event so far
	index int    // of the next event

	keepFrom int
	forkedAt int // the index of the last checkpoint that it knows of

	// Records that only its own state has seen are used again, until it keeps them.
	sharedTo int
	spare    []*Record
}

// never is the keepFrom of a pass that only scouts.
const never = math.MaxInt

func (p *pass) keeping() bool { return p.index >= p.keepFrom }

// due reports whether it has an action to take by the given time.
func (p *pass) due(by time.Duration) bool {
	at, ok := p.run.Next()
	return ok && at <= by && p.err == nil
}

// share returns a copy of the state, for others to hold on to.
func (p *pass) share() *State {
	p.sharedTo = p.index
	return p.state.clone()
}

func (p *pass) keep(e *scenario.Event) (r *Record) {
	if n := len(p.spare); n > 0 {
		r, p.spare = p.spare[n-1], p.spare[:n-1]
	} else {
		r = new(Record)
	}
	r.Event, r.Index = *e, p.index
	return r
}

func (p *pass) release(r *Record) {
	if r.Index >= p.sharedTo {
		p.spare = append(p.spare, r)
	}
}

// resume starts a pass at a checkpoint.
func (t *Timeline) resume(c checkpoint, keepFrom int) *pass {
	p := &pass{state: c.state.clone(), index: c.index, keepFrom: keepFrom, forkedAt: c.index, sharedTo: c.index}
	options := scenario.Options{OnEvent: func(e *scenario.Event) {
		if p.keeping() {
			t.record(e)
			return
		}
		p.state.apply(e, p)
		if p.index++; p.keeping() {
			t.follow(p)
		}
	}}
	if c.run == nil {
		p.run = t.scenario.Start(options)
	} else {
		p.run = c.run.Fork(t.scenario, options)
	}
	return p
}

// advance lets a pass take one action, which it must have.
func (t *Timeline) advance(p *pass) {
	// A checkpoint costs as much as the broker holds, so a fuller one is copied less often.
	every := max(checkpointEvery, 4*p.state.size())
	if !p.keeping() {
		every = max(scoutEvery, 4*every)
	}
	if p.index-p.forkedAt >= every && !p.due(p.run.Now()) {
		if p.forkedAt = t.checkpoints.before(p.index).index; p.index-p.forkedAt >= every {
			p.forkedAt = p.index
			t.checkpoints.add(checkpoint{p.index, p.share(), p.run.Fork(t.scenario, scenario.Options{})})
		}
	}
	p.err = p.run.Do()
}

// Watch plays a scenario with no history, for at most so many events. It shows each record,
// and returns the last state.
func Watch(s *scenario.Scenario, maxEvents int, see func(*Record)) (*State, error) {
	state, index := newState(), 0
	return state, s.Play(scenario.Options{MaxEvents: maxEvents, OnEvent: func(e *scenario.Event) {
		r := &Record{*e, index}
		index++
		state.apply(&r.Event, r)
		see(r)
	}})
}
