package scenario

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/amqplay/amqplay/sim"
)

// Tight reports whether a deadline lies so close to a step that the outcome in
// real time is a matter of luck: that is, whether clients see something else when
// every TTL is shorter or longer by margin. step is the first that would differ.
func (s *Scenario) Tight(margin time.Duration) (step int, tight bool) {
	if !slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Vary.Expiration != nil || step.shiftDeadlines(0) }) {
		return 0, false
	}
	// The clients' actions are fixed first, as they would be in a replay.
	var actions []*action
	var r *Run
	add := func(at time.Duration, step Step) { actions = append(actions, &action{step, at, r.step}) }
	r = s.Start(Options{OnCommand: add})
	if r.Finish() != nil {
		return 0, false
	}
	add(s.Duration(), Step{Op: Wait})
	r = nil // its broker need not stay beside those that follow

	first, want := len(actions), s.outcomes(actions, 0)
	for _, shift := range []time.Duration{-margin, margin} {
		for i, got := range s.outcomes(actions[:first], shift) {
			if got != want[i] {
				first = i
				break
			}
		}
	}
	if first == len(actions) {
		return 0, false
	}
	return actions[first].origin, true
}

// action is a plain step at its time.
type action struct {
	Step
	at     time.Duration
	origin int // the scenario's step that it comes from
}

// outcomes takes the actions with every TTL shifted. For each it returns a hash of what clients
// see during it and the wait before it, apart from the TTLs themselves.
func (s *Scenario) outcomes(actions []*action, shift time.Duration) []uint64 {
	sums, sum := make([]uint64, len(actions)), fnv.New64a()
	r := s.withSteps(nil).Start(Options{OnEvent: func(e *Event) {
		if o, seen := Glimpse(e); seen {
			fmt.Fprintln(sum, o.Client, o.Event, o.Queue, o.ConsumerTag, o.Code, o.MessageCount, o.ConsumerCount)
			if e.Message != nil {
				fmt.Fprintln(sum, e.Message.ID, e.Message.Headers["x-last-death-reason"], len(e.Message.Deaths))
			}
		}
	}})
	for i, a := range actions {
		step := a.Step
		step.shiftDeadlines(shift.Milliseconds())
		sum.Reset()
		if r.waitUntil(a.at) != nil || r.take(&step) != nil {
			break // a run that fails differs anyway
		}
		sums[i] = sum.Sum64()
	}
	return sums
}

// waitUntil lets time pass in a run that has no steps and no actors.
func (r *Run) waitUntil(end time.Duration) (err error) {
	for r.Now() < end && err == nil {
		at, ok := r.Next()
		if !ok || at > end {
			at = end
		}
		err = r.broker.Advance(at - r.Now())
		r.collect()
	}
	return err
}

// shiftDeadlines moves every TTL in the step but those of 0, which take no time.
// It reports whether there was one.
func (s *Step) shiftDeadlines(ms int64) (found bool) {
	if ttl, err := strconv.ParseInt(s.Properties.Expiration, 10, 64); err == nil && isShiftable(ttl) {
		s.Properties.Expiration, found = strconv.FormatInt(max(ttl+ms, 1), 10), true
	}
	shift := func(t sim.Table, names ...string) sim.Table {
		t = maps.Clone(t)
		for _, name := range names {
			if ttl, ok := t[name].(int64); ok && isShiftable(ttl) {
				t[name], found = max(ttl+ms, 1), true
			}
		}
		return t
	}
	s.Arguments = shift(s.Arguments, sim.MessageTTLArg, sim.ExpiresArg)
	s.Definition = shift(s.Definition, "message-ttl", "expires")
	return found
}

// isShiftable leaves alone the TTLs of years, which a shift could make invalid.
func isShiftable(ms int64) bool { return ms > 0 && ms < 365*24*time.Hour.Milliseconds() }
