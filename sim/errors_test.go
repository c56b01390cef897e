package sim_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/amqplay/amqplay/sim"
)

func TestWhatIsNotModelledSaysSo(t *testing.T) {
	declare := func(args sim.Table) func(*sim.Broker, *sim.Channel) error {
		return func(_ *sim.Broker, ch *sim.Channel) error {
			_, err := ch.QueueDeclare(sim.Queue{Name: "new", Durable: true, Arguments: args})
			return err
		}
	}
	policy := func(pattern string, definition sim.Table) func(*sim.Broker, *sim.Channel) error {
		return func(b *sim.Broker, _ *sim.Channel) error {
			return b.SetPolicy(sim.Policy{Name: "p", Pattern: pattern, Definition: definition})
		}
	}
	// holding starts a single active consumer that holds a message at its delivery limit, and one that outranks it.
	holding := func(b *sim.Broker, ch *sim.Channel) {
		check(declare(sim.Table{sim.QueueTypeArg: sim.Quorum, sim.SingleActiveConsumerArg: true, sim.DeliveryLimitArg: 0})(b, ch))
		_, err := ch.Publish(sim.Publishing{RoutingKey: "new"})
		check(err)
		_, err = ch.Consume(sim.Consumer{Queue: "new", Tag: "first"})
		check(err)
		_, err = ch.Consume(sim.Consumer{Queue: "new", Tag: "second", Arguments: sim.Table{sim.ConsumerPriorityArg: 1}})
		check(err)
	}
	for feature, try := range map[string]func(*sim.Broker, *sim.Channel) error{
		"streams": declare(sim.Table{sim.QueueTypeArg: "stream"}),
		"(?R":     policy("a(?R)?b", sim.Table{"max-length": 1}),
		"x-local-random": func(_ *sim.Broker, ch *sim.Channel) error {
			return ch.ExchangeDeclare(sim.Exchange{Name: "x", Type: "x-local-random"})
		},
		"more than 255 bytes": func(b *sim.Broker, ch *sim.Channel) error {
			check(policy("q0", sim.Table{"max-length": 0, "dead-letter-exchange": "", "dead-letter-routing-key": strings.Repeat("k", 256)})(b, ch))
			_, err := ch.Publish(sim.Publishing{RoutingKey: "q0"})
			return err
		},
		"yielding": func(b *sim.Broker, ch *sim.Channel) error {
			holding(b, ch)
			return b.Connection("app").Close()
		},
		"new queue of that name": func(_ *sim.Broker, ch *sim.Channel) error {
			for range 2 {
				_, err := ch.QueueDelete("twice", false, false)
				check(err)
				_, err = ch.QueueDeclare(sim.Queue{Name: "twice"})
				check(err)
				_, err = ch.Publish(sim.Publishing{RoutingKey: "twice"})
				check(err)
				_, _, err = ch.Get("twice", false)
				check(err)
			}
			return ch.Ack(1, false)
		},
		"still holds messages": func(b *sim.Broker, ch *sim.Channel) error {
			holding(b, ch)
			check(ch.Cancel("first"))
			_, err := ch.Consume(sim.Consumer{Queue: "new", Tag: "first"})
			return err
		},
	} {
		b := sim.New(sim.Config{})
		ch := b.Connect("app").Channel()
		_, err := ch.QueueDeclare(sim.Queue{Name: "q0", Durable: true, Arguments: sim.Table{sim.QueueTypeArg: sim.Quorum}})
		check(err)
		if err := try(b, ch); !errors.Is(err, sim.ErrNotSimulated) || !strings.Contains(err.Error(), feature) {
			t.Errorf("%s: %v", feature, err)
		}
	}
}
