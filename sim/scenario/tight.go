package scenario

import (
	"fmt"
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
	if !slices.ContainsFunc(s.Steps, func(step Step) bool { return step.shiftDeadlines(0) || step.Vary.Expiration != nil }) {
		return 0, false
	}
	// The clients' actions are fixed first, as they would be in a replay.
	var plain []Step
	var origin []int // the step of s that each plain step comes from
	var now time.Duration
	var r *Run
	add := func(at time.Duration, step Step) {
		if at > now {
			plain, origin = append(plain, Step{Op: Wait, Ms: uint64((at - now).Milliseconds())}), append(origin, r.step)
		}
		plain, origin, now = append(plain, step), append(origin, r.step), at
	}
	r = s.Start(Options{OnCommand: add})
	if r.Finish() != nil {
		return 0, false
	}
	add(s.Duration(), Step{Op: Wait})

	first, want := len(plain), s.withSteps(plain).outcomes()
	shifted := make([]Step, len(plain))
	for _, shift := range []time.Duration{-margin, margin} {
		copy(shifted, plain)
		for i := range shifted {
			shifted[i].shiftDeadlines(shift.Milliseconds())
		}
		got := s.withSteps(shifted).outcomes()
		for i := range first {
			if !slices.Equal(got[i], want[i]) {
				first = i
				break
			}
		}
	}
	if first == len(plain) {
		return 0, false
	}
	return origin[first], true
}

// outcomes describes, step by step, what clients see, apart from the TTLs themselves.
func (s *Scenario) outcomes() [][]string {
	steps := make([][]string, len(s.Steps))
	_ = s.Start(Options{OnEvent: func(e *Event) { // a run that fails differs anyway
		if o, seen := Glimpse(e); seen {
			outcome := fmt.Sprint(o.Client, o.Event, o.Queue, o.ConsumerTag, o.Code, o.MessageCount, o.ConsumerCount)
			if e.Message != nil {
				outcome += fmt.Sprint(e.Message.ID, e.Message.Headers["x-last-death-reason"], len(e.Message.Deaths))
			}
			steps[e.Step-1] = append(steps[e.Step-1], outcome)
		}
	}}).Finish()
	return steps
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
