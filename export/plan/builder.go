package plan

import (
	"slices"
	"strings"
	"time"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// builder makes actions from the commands and events of a run.
type builder struct {
	actions     []Action
	now         time.Duration
	steps       int  // the scenario's own
	quorum      bool // whether a quorum queue has been declared
	producers   map[string]*scenario.Step
	serverNamed []string

	// By client:
	held    map[string][]Sight // what its consumers have yet to settle, oldest first
	inboxes map[string][]Sight // what its worker has yet to take up
	jobs    map[string]uint64  // the tag of what its worker took up last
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
	client := step.By()
	switch {
	case a.Moves(), a.Replies():
		a.DeliveryTag = b.jobs[client]
	case strings.Contains(step.ID, "#"):
		a.Producer = b.producers[client]
	}
	held := b.held[client]
	a.Oldest = !step.Multiple && len(held) > 0 && held[0].DeliveryTag == a.DeliveryTag
	switch tag := step.DeliveryTag; {
	case !step.Op.Settles():
	case a.Oldest:
		b.held[client] = held[1:]
	default:
		b.held[client] = slices.DeleteFunc(held, func(s Sight) bool {
			return s.DeliveryTag == tag || step.Multiple && (s.DeliveryTag < tag || tag == 0)
		})
	}
	b.actions = append(b.actions, a)
}

// follow keeps track of what the clients have been given.
func (b *builder) follow(e *scenario.Event, o scenario.Observation) {
	switch e.Kind {
	case scenario.Started:
		if e.Definition.Op == scenario.ProducerStart {
			b.producers[e.Client] = e.Definition
		}
	case sim.Delivered:
		if e.ConsumerTag != "" && !e.AutoAck {
			b.held[e.Client] = append(b.held[e.Client], Sight{o, e.Message})
		}
		if e.ConsumerTag == e.Client {
			b.inboxes[e.Client] = append(b.inboxes[e.Client], Sight{o, e.Message})
		}
	case scenario.Working, scenario.PassedOver:
		inbox := b.inboxes[e.Client]
		if i := slices.IndexFunc(inbox, func(s Sight) bool { return s.Message == e.Message }); i >= 0 {
			b.jobs[e.Client], b.inboxes[e.Client] = inbox[i].DeliveryTag, inbox[i+1:]
		}
	case sim.Refused, sim.Closed:
		delete(b.held, e.Client)
		delete(b.inboxes, e.Client)
	}
}

func (b *builder) event(e *scenario.Event) {
	o, seen := scenario.Observe(e)
	b.follow(e, o)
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
		if strings.HasPrefix(e.Queue, "amq.gen-") {
			b.serverNamed = append(b.serverNamed, e.Queue)
		}
	case sim.Subscribed:
		a.ConsumerTag = e.ConsumerTag
	case sim.Refused, sim.Closed, sim.Cancelled, sim.DeadLettered, sim.Dropped, sim.Requeued, sim.Configured:
		a.Unseen = true
	case sim.Acked:
		a.Unseen = a.Unseen || b.quorum
	}
}
