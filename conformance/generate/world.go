package generate

import (
	"slices"
	"strings"
	"time"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// world is what the simulator knows at the end of a scenario.
type world struct {
	unacked, consumers []held
	types              map[string]string // of exchanges
	bindings           []*sim.Binding    // that were made, even if they have gone
	madeUp             []string          // the names of queues and reply addresses that the broker chose
	repliesTo          []string          // clients that have consumed from direct reply-to
	racy               bool              // whether the last step's outcome is a race on a real broker
}

// held is a client's delivery or consumer.
type held struct {
	client, consumer string
	tag, copy        uint64
}

func survey(s *scenario.Scenario) (world, error) {
	w := world{types: map[string]string{"amq.headers": sim.Headers, "amq.match": sim.Headers}}
	moments := map[time.Duration][]sim.Event{}
	err := s.Play(scenario.Options{OnEvent: func(e *scenario.Event) {
		w.note(&e.Event)
		if e.Step == len(s.Steps) {
			moments[e.At] = append(moments[e.At], e.Event)
		}
	}})
	for _, events := range moments {
		w.racy = w.racy || unpredictable(events)
	}
	return w, err
}

func (w *world) note(e *sim.Event) {
	switch e.Kind {
	case sim.ExchangeDeclared:
		w.types[e.Exchange] = e.NewExchange.Type
	case sim.Bound:
		w.bindings = append(w.bindings, e.Binding)
	case sim.QueueDeclared:
		if strings.HasPrefix(e.Queue, "amq.gen-") {
			w.madeUp = append(w.madeUp, e.Queue)
		}
	case sim.Subscribed:
		w.consumers = append(w.consumers, held{client: e.Client, consumer: e.ConsumerTag})
		if strings.HasPrefix(e.Queue, sim.DirectReplyTo) {
			w.repliesTo = append(w.repliesTo, e.Client)
		}
	case sim.Cancelled:
		w.consumers = slices.DeleteFunc(w.consumers, func(h held) bool { return h.client == e.Client && h.consumer == e.ConsumerTag })
	case sim.Delivered:
		if !e.AutoAck {
			w.unacked = append(w.unacked, held{client: e.Client, tag: e.DeliveryTag, copy: e.Copy.Number})
		}
		if strings.HasPrefix(e.Message.ReplyTo, sim.DirectReplyTo) {
			w.madeUp = append(w.madeUp, e.Message.ReplyTo)
		}
	case sim.Acked, sim.Requeued, sim.DeadLettered, sim.Dropped:
		w.unacked = slices.DeleteFunc(w.unacked, func(h held) bool { return h.copy == e.Copy.Number })
	}
}
