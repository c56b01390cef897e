package timeline_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// A recording comes in pieces, which may end within an instant, or in the middle of a wait.
func TestARunThatGrowsIsTheWholeRun(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	whole := &scenario.Scenario{Steps: []scenario.Step{{Op: scenario.QueueDeclare, Queue: "q", Arguments: sim.Table{sim.MessageTTLArg: int64(20)}}}}
	for i := range 4000 {
		whole.Steps = append(whole.Steps, scenario.Step{Op: scenario.Publish, ID: strconv.Itoa(i), RoutingKey: "q"})
		if random.IntN(2) == 0 {
			whole.Steps = append(whole.Steps, scenario.Step{Op: scenario.Wait, Ms: 1 + random.Uint64N(15)}, scenario.Step{Op: scenario.Get, Queue: "q", AutoAck: true})
		}
	}
	reference, growing := timeline.New(whole), timeline.NewOngoing(&scenario.Scenario{}, 0)
	agree := func(at time.Duration) {
		t.Helper()
		reference.Seek(at, math.MaxInt32)
		growing.Seek(at, math.MaxInt32)
		if got, want := picture(growing.State()), picture(reference.State()); got != want {
			t.Fatalf("at %v it has%s\nwant%s", at, got, want)
		}
	}
	for taken := 1; taken < len(whole.Steps); taken += 1 + random.IntN(60) {
		if whole.Steps[taken-1].Op == scenario.Wait {
			continue
		}
		part := &scenario.Scenario{Steps: whole.Steps[:taken]}
		known := part.Duration() + scenario.Millis(random.Uint64N(whole.Steps[taken].Ms+1))
		growing.Extend(part, known)
		for r := growing.Step(); r != nil; r = growing.Step() {
			if r.At > known {
				t.Fatalf("it shows an event at %v, and is known only up to %v", r.At, known)
			}
		}
		if known > 0 {
			agree(scenario.Millis(random.Uint64N(uint64(known.Milliseconds()))))
		}
	}
	growing.Edit(whole)
	agree(whole.Duration() + time.Second)
}
