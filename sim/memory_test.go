package sim_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/amqplay/amqplay/conformance/generate"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// megabyte is one string, so the tests need far less memory than they are counted for.
var megabyte = strings.Repeat("x", 1<<20)

func TestARunStopsAtItsLimitInBytes(t *testing.T) {
	type steps = []scenario.Step
	queue := scenario.Step{Op: scenario.QueueDeclare, Queue: "q"}
	bodies := scenario.Step{Op: scenario.ProducerStart, Client: "p", RoutingKey: "q", Body: megabyte, Count: 1000}
	headers := scenario.Step{Op: scenario.ProducerStart, Client: "p", RoutingKey: "q", Count: 100_000}
	headers.Properties.Headers = sim.Table{"h": megabyte[:60_000]}
	for name, steps := range map[string]steps{
		"ready":   {queue, bodies},
		"unacked": {queue, {Op: scenario.Consume, Queue: "q"}, bodies},
		"inbox":   {queue, {Op: scenario.WorkerStart, Client: "w", Queue: "q", AutoAck: true, WorkMs: 1}, bodies},
		"headers": {queue, headers},
	} {
		bytes := 0
		err := (&scenario.Scenario{Steps: steps}).Play(scenario.Options{OnEvent: func(e *scenario.Event) { bytes += e.Size() }})
		if !errors.Is(err, sim.ErrLimit) || !strings.Contains(err.Error(), "more than 384 MiB") {
			t.Errorf("%s: %v", name, err)
		}
		if bytes > sim.MaxBytes || bytes < sim.MaxBytes*9/10 {
			t.Errorf("%s: it stopped after %d bytes", name, bytes)
		}
	}
}

func TestOnlyWhatIsHeldCounts(t *testing.T) {
	for _, autoAck := range []bool{false, true} {
		s := scenario.Scenario{Steps: []scenario.Step{
			{Op: scenario.QueueDeclare, Queue: "q"},
			{Op: scenario.WorkerStart, Client: "w", Queue: "q", AutoAck: autoAck},
			{Op: scenario.ProducerStart, Client: "p", RoutingKey: "q", Body: megabyte, EveryMs: 1},
			{Op: scenario.Wait, Ms: 2000},
		}}
		if err := s.Play(scenario.Options{}); err != nil {
			t.Error(err)
		}
	}
}

func TestCopiesShareTheirMessage(t *testing.T) {
	b, ch := fanOut(1000, nil)
	drain(b)
	empty := b.Bytes()
	_, err := ch.Publish(sim.Publishing{Exchange: "amq.fanout", Body: megabyte})
	check(err)
	drain(b)
	for _, b := range []*sim.Broker{b.Clone(), b} {
		for i := range 1000 {
			if more := b.Bytes() - empty; more>>20 != 1 {
				t.Fatalf("%d copies take %d bytes", 1000-i, more)
			}
			_, err := b.Connection("app").Channels()[0].QueuePurge(fmt.Sprint("q", i))
			check(err)
			drain(b)
		}
		if b.Bytes() != empty {
			t.Errorf("%d bytes are left", b.Bytes()-empty)
		}
	}
}

func TestOneCommandCannotOutgrowTheLimit(t *testing.T) {
	b := sim.New(sim.Config{})
	ch := b.Connect("app").Channel()
	for i := range 10_000 { // each death makes the x-death header longer
		_, err := ch.QueueDeclare(sim.Queue{Name: fmt.Sprint(i), Arguments: sim.Table{
			sim.MessageTTLArg: 0, sim.DeadLetterExchangeArg: "", sim.DeadLetterRoutingKeyArg: fmt.Sprint(i + 1),
		}})
		check(err)
	}
	_, err := ch.Publish(sim.Publishing{RoutingKey: "0", Properties: sim.Properties{Headers: sim.Table{"h": megabyte}}})
	if !errors.Is(err, sim.ErrMemory) || b.NextEvent() != nil || !errors.Is(b.Advance(time.Second), sim.ErrMemory) {
		t.Errorf("the publish returns %v", err)
	}
}

func TestAllBytesAreGivenBack(t *testing.T) {
	for seed := range uint64(100) {
		s := generate.Seeded(seed, generate.Options{Races: true})
		s.Steps = append(s.Steps, scenario.Step{Op: scenario.Restart})
		var undo []scenario.Step
		check(s.Play(scenario.Options{OnEvent: func(e *scenario.Event) {
			switch n := e.Binding; e.Kind {
			case sim.QueueDeclared:
				if !strings.HasPrefix(e.Queue, sim.DirectReplyTo) {
					undo = append(undo, scenario.Step{Op: scenario.QueueDelete, Queue: e.Queue})
				}
			case sim.ExchangeDeclared:
				undo = append(undo, scenario.Step{Op: scenario.ExchangeDelete, Exchange: e.Exchange})
			case sim.Bound:
				if n.ToExchange {
					undo = append(undo, scenario.Step{
						Op: scenario.ExchangeUnbind, Source: n.Source, Destination: n.Destination, RoutingKey: n.Key, Arguments: n.Arguments,
					})
				}
			case sim.PolicySet:
				undo = append(undo, scenario.Step{Op: scenario.PolicyClear, Name: e.Policy.Name, Operator: e.Policy.Operator})
			}
		}}))
		s.Steps = append(s.Steps, undo...)
		r := s.Start(scenario.Options{})
		if err := r.Finish(); err != nil || r.Bytes() != 0 {
			t.Errorf("seed %d leaves %d bytes: %v", seed, r.Bytes(), err)
		}
	}
}
