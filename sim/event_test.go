package sim_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/amqplay/amqplay/conformance/generate"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// spoil overwrites all that an event points to, but its messages.
func spoil(e *scenario.Event) {
	clear(e.Settings)
	if q := e.NewQueue; q != nil {
		clear(q.Arguments)
		*q = sim.Queue{}
	}
	if x := e.NewExchange; x != nil {
		clear(x.Arguments)
		*x = sim.Exchange{}
	}
	if n := e.Binding; n != nil {
		clear(n.Arguments)
		*n = sim.Binding{}
	}
	for _, p := range []*sim.Policy{e.Policy, e.Operator} {
		if p != nil {
			clear(p.Definition)
			*p = sim.Policy{}
		}
	}
	if e.Traits != nil {
		*e.Traits = sim.Traits{}
	}
}

func TestChangingAnEventChangesNothingInTheBroker(t *testing.T) {
	for seed := range uint64(60) {
		s := generate.Seeded(seed, generate.Options{Races: true})
		transcript := func(onEvent func(*scenario.Event)) (lines []scenario.Observation) {
			check(s.Transcript(scenario.Options{OnEvent: onEvent}, func(o scenario.Observation) { lines = append(lines, o) }))
			return lines
		}
		if diff := cmp.Diff(transcript(nil), transcript(spoil)); diff != "" {
			t.Errorf("seed %d:\n%s", seed, diff)
		}
	}
}

func TestPeekingShowsTheOrderOfDeliveryAndChangesNothing(t *testing.T) {
	for _, args := range []sim.Table{{sim.MaxPriorityArg: 9}, {sim.QueueTypeArg: sim.Quorum}} {
		b := sim.New(sim.Config{})
		ch := b.Connect("app").Channel()
		_, err := ch.QueueDeclare(sim.Queue{Name: "q", Durable: true, Arguments: args})
		check(err)
		for i := range 20 {
			_, err := ch.Publish(sim.Publishing{RoutingKey: "q", Body: string(rune('a' + i)), Properties: sim.Properties{Priority: uint8(i * 7 % 10)}})
			check(err)
		}
		for range 4 {
			_, _, err := ch.Get("q", false)
			check(err)
		}
		check(ch.Reject(3, true))
		check(ch.Reject(1, true))
		c, _ := b.Peek("q")
		if len(c.Ready) != 18 || len(c.Unacked) != 2 {
			t.Fatalf("%d are ready, and %d unacked", len(c.Ready), len(c.Unacked))
		}
		for i, want := range c.Ready {
			if d, _, _ := ch.Get("q", true); d.Body != want.Body {
				t.Errorf("%v: number %d is %s, not %s", args, i, d.Body, want.Body)
			}
		}
	}
}
