package design

import (
	"reflect"
	"slices"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/sim/scenario"
)

// subscription is the latest definition of a worker or of a basic.consume.
type subscription struct {
	scenario.Step
	queue string // what the topology calls its queue, once the broker has accepted it
}

// define starts a subscription, or gives it a new definition.
func (b *builder) define(s *subscription, step *scenario.Step) *subscription {
	switch {
	case s == nil:
		s = &subscription{Step: *step}
		b.subscriptions = append(b.subscriptions, s)
	case !reflect.DeepEqual(&s.Step, step):
		b.notes.Add("The consumer %q starts more than once. Its earlier settings are left out.", step.By())
		*s = subscription{Step: *step}
	}
	return s
}

func (b *builder) startWorker(e *scenario.Event) {
	b.workers[e.Client] = b.define(b.workers[e.Client], e.Definition)
}

func (b *builder) subscribe(e *scenario.Event) {
	s := b.workers[e.Client]
	if s == nil || e.ConsumerTag != e.Client || b.step.Queue != s.Queue {
		step, key := b.step, [3]string{e.Client, b.name(e.Queue), b.step.ConsumerTag}
		step.PrefetchCount = b.prefetch[e.Client]
		s = b.define(b.consumes[key], &step)
		b.consumes[key] = s
	}
	s.queue = b.name(e.Queue)
}

func (b *builder) finishConsumers() {
	names := code.Names{}
	for _, s := range b.subscriptions {
		if !b.has(scenario.QueueNode, s.queue) {
			b.notes.Add("The consumer %q is left out, as it has no queue at the end of the scenario.", s.By())
			continue
		}
		s.Queue, s.Rules = s.queue, slices.Clone(s.Rules)
		for i := range s.Rules {
			s.Rules[i].To, s.Rules[i].DiedIn = b.name(s.Rules[i].To), b.name(s.Rules[i].DiedIn)
		}
		c := NewConsumer(&s.Step)
		c.Name, b.Consumers = names.New(c.By()), append(b.Consumers, c)
		b.noteConsumer(c)
	}
}

func (b *builder) noteConsumer(c *Consumer) {
	if slices.ContainsFunc(c.Rules, func(r scenario.Rule) bool { return r.Then == scenario.ThenCrash }) {
		b.notes.Add("Where the scenario's %q crashes, the starter's requeues, as the broker does after a crash.", c.By())
	}
	if c.Manual {
		b.notes.Add("Nobody settles by hand in a starter, so the manual consumer %q does so itself.", c.By())
	}
	if c.DropsRules() {
		b.notes.Add("%q has rules that its others overrule, and that a starter lacks.", c.By())
	}
	b.noteReconnection(&c.Step)
}

func (b *builder) noteReconnection(s *scenario.Step) {
	if s.ReconnectMs > 0 {
		b.notes.Add("A starter has no use for reconnect_ms. When it loses a connection, the Go or Python one exits, and the Spring one connects again.")
	}
}
