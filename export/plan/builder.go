package plan

import (
	"strings"
	"time"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// builder makes actions from the commands and events of a run.
type builder struct {
	actions   []Action
	now       time.Duration
	steps     int // the scenario's own
	quorum    bool
	producers map[string]*scenario.Step
	inboxes   map[string][]uint64 // the tags that each client's consumers hold
}

func (b *builder) advance(to time.Duration) {
	if to > b.now {
		b.actions = append(b.actions, Action{Step: scenario.Step{Op: scenario.Wait, Ms: uint64((to - b.now).Milliseconds())}})
		b.now = to
	}
}

func (b *builder) command(at time.Duration, step scenario.Step) {
	if len(b.actions) > MaxActions {
		return
	}
	b.advance(at)
	a := Action{Step: step}
	if strings.Contains(step.ID, "#") {
		a.Producer = b.producers[step.By()]
	}
	if inbox := b.inboxes[step.By()]; step.Op.Settles() && !step.Multiple && len(inbox) > 0 && inbox[0] == step.DeliveryTag {
		a.Oldest, b.inboxes[step.By()] = true, inbox[1:]
	}
	b.actions = append(b.actions, a)
}

func (b *builder) event(e *scenario.Event) {
	if e.Kind == scenario.Started && e.Definition.Op == scenario.ProducerStart {
		b.producers[e.Client] = e.Definition
	}
	o, seen := scenario.Observe(e)
	if e.Kind == sim.PolicyRefused {
		o, seen = scenario.Observation{Event: scenario.Refused, Code: e.Err.Code, Text: e.Err.Text}, true
	}
	if len(b.actions) > MaxActions || !seen && (e.At > b.now || len(b.actions) == 0) {
		return
	}
	b.advance(e.At)
	a := &b.actions[len(b.actions)-1]
	a.Drain = e.Step > b.steps && a.Op == scenario.Get
	if seen {
		a.Sees = append(a.Sees, Sight{o, e.Message})
	}
	switch e.Kind {
	case sim.QueueDeclared:
		b.quorum = b.quorum || e.Settings[sim.QueueTypeArg] == sim.Quorum
	case sim.Subscribed:
		a.ConsumerTag = e.ConsumerTag
	case sim.Delivered:
		if e.ConsumerTag != "" && !e.AutoAck {
			b.inboxes[e.Client] = append(b.inboxes[e.Client], e.DeliveryTag)
		}
	case sim.Refused, sim.Closed:
		delete(b.inboxes, e.Client)
		a.Unseen = true
	case sim.DeadLettered, sim.Dropped, sim.Requeued, sim.Configured:
		a.Unseen = true
	case sim.Acked, sim.Cancelled:
		a.Unseen = a.Unseen || b.quorum || e.Kind == sim.Cancelled
	}
}
