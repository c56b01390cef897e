//go:build integration

package course

import (
	"slices"
	"sync"
	"testing"

	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/verify"
	"github.com/amqplay/amqplay/verify/verifytest"
)

func TestLessonsOnRealBroker(t *testing.T) {
	const atOnce = 6 // the runs mostly wait
	broker := verifytest.Broker(t)
	var sharing sync.WaitGroup
	var alone []func()
	slots := make(chan struct{}, atOnce)
	for _, l := range builtin(t) {
		for name, s := range map[string]*scenario.Scenario{"run": l.Scenario, "solution": l.Solved()} {
			test := func() { t.Run(l.Slug+"/"+name, func(t *testing.T) { compare(t, broker, drained(s)) }) }
			if slices.ContainsFunc(s.Steps, func(step scenario.Step) bool { return step.Op == scenario.Restart }) {
				alone = append(alone, test)
				continue
			}
			sharing.Go(func() {
				slots <- struct{}{}
				defer func() { <-slots }()
				test()
			})
		}
	}
	sharing.Wait()
	for _, test := range alone {
		test()
	}
}

// compare insists on the same transcript. A busy machine can make a run too slow to judge.
func compare(t *testing.T, broker *verify.Broker, s *scenario.Scenario) {
	t.Helper()
	const tries = 3
	for range tries {
		r := verifytest.Check(t, broker, s)
		if t.Failed() || r.Verdict == verify.Same {
			return
		}
		t.Logf("%s at step %d", r.Verdict, r.Step)
	}
	t.Errorf("none of %d runs gave the simulator's transcript", tries)
}

// drained ends a scenario by reading each queue, as a transcript shows only what clients see.
func drained(s *scenario.Scenario) *scenario.Scenario {
	longer := *s
	longer.Steps = slices.Clone(s.Steps)
	for _, step := range s.Steps {
		if step.Op == scenario.QueueDeclare {
			longer.Steps = append(longer.Steps, scenario.Step{Op: scenario.Get, Client: "reader", Queue: step.Queue, AutoAck: true, Count: 10})
		}
	}
	return &longer
}
