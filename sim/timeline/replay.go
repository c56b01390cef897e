package timeline

import (
	"math"
	"time"

	"github.com/amqplay/amqplay/sim/scenario"
)

// A replay plays the run from a checkpoint on. It is silent, and only follows the state, until
// it comes to the event recordFrom. From there it is the timeline's head, and makes records.
type replay struct {
	run    *scenario.Run
	err    error
	state  *State // after every event so far
	index  int    // of the next event
	ledger scenario.Ledger
	known  time.Duration // the time beyond which it takes no action

	recordFrom int
	forkedAt   int // the index of the last checkpoint that it knows of

	// Records that only its own state has seen are used again, while it is silent.
	sharedTo int
	spare    []*Record
}

// never is the recordFrom of a replay that stays silent.
const never = math.MaxInt

func (p *replay) silent() bool { return p.index < p.recordFrom }

// due reports whether it has an action to take by the given time.
func (p *replay) due(by time.Duration) bool {
	at, ok := p.run.Next()
	return ok && at <= min(by, p.known) && p.err == nil
}

// share returns a copy of the state, for others to hold on to.
func (p *replay) share() *State {
	p.sharedTo = p.index
	return p.state.clone()
}

func (p *replay) keep(e *scenario.Event) (r *Record) {
	if n := len(p.spare); n > 0 {
		r, p.spare = p.spare[n-1], p.spare[:n-1]
	} else {
		r = new(Record)
	}
	r.Event, r.Index = *e, p.index
	return r
}

func (p *replay) release(r *Record) {
	if r.Index >= p.sharedTo && len(p.spare) < checkpointEvery {
		r.Message = nil
		p.spare = append(p.spare, r)
	}
}

// apply moves its state past an event, and counts the records that the state holds toward the run's limit.
func (p *replay) apply(e *scenario.Event, store recordStore) {
	before := p.state.size()
	p.state.apply(e, store)
	p.ledger.Add((p.state.size() - before) * recordBytes)
	p.index++
}

// heavy reports whether the run holds too much for a second one to be kept beside it.
func (p *replay) heavy() bool { return p.run.Bytes() > heavyBytes }

// resume starts a replay at a checkpoint.
func (t *Timeline) resume(c checkpoint, recordFrom int) *replay {
	p := &replay{state: c.state.clone(), index: c.index, known: t.known, recordFrom: recordFrom, forkedAt: c.index, sharedTo: c.index}
	p.ledger.Add(p.state.size() * recordBytes)
	options := scenario.Options{Ledger: &p.ledger, OnEvent: func(e *scenario.Event) {
		if !p.silent() {
			t.record(e)
			return
		}
		p.apply(e, p)
		if !p.silent() {
			t.makeHead(p)
		}
	}}
	if c.run == nil {
		p.run = t.scenario.Start(options)
	} else {
		p.run = c.run.Fork(t.scenario, options)
	}
	return p
}

// advance lets a replay take one action, which it must have.
func (t *Timeline) advance(p *replay) {
	// A checkpoint costs as much as the broker holds, so a fuller one is copied less often.
	every := max(checkpointEvery, 4*p.state.size())
	if p.silent() {
		every = max(silentEvery, 4*every)
	}
	if p.index-p.forkedAt >= every && !p.due(p.run.Now()) && !p.heavy() {
		p.forkedAt = t.checkpoints.before(p.index).index
		if p.index-p.forkedAt >= every {
			p.forkedAt = p.index
			bytes := p.run.Bytes() + p.state.Done.bytes() + p.state.Lost.bytes()
			t.checkpoints.add(checkpoint{index: p.index, state: p.share(), run: p.run.Fork(t.scenario, scenario.Options{}), bytes: bytes})
		}
	}
	p.err = p.run.Do()
}

// Watch plays a scenario with no history, for at most so many events. It shows each record,
// and returns the last state. The records may be kept, and count toward the run's limit in bytes.
func Watch(s *scenario.Scenario, maxEvents int, see func(*Record)) (*State, error) {
	p := &replay{state: newState()}
	return p.state, s.Play(scenario.Options{MaxEvents: maxEvents, Ledger: &p.ledger, OnEvent: func(e *scenario.Event) {
		r := &Record{*e, p.index}
		p.apply(&r.Event, r)
		p.ledger.Add(r.bytes())
		see(r)
	}})
}

// Follow is Watch for one who keeps nothing. Each event is valid only during the call.
func Follow(s *scenario.Scenario, see func(*scenario.Event)) (*State, error) {
	p := &replay{state: newState()}
	return p.state, s.Play(scenario.Options{Ledger: &p.ledger, OnEvent: func(e *scenario.Event) {
		p.apply(e, p)
		see(e)
	}})
}
