package plan

import (
	"fmt"
	"strings"
	"time"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/export/design"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// builder makes actions from the commands and events of a run.
type builder struct {
	actions     []*Action
	bytes       int // see MaxBytes
	ledger      scenario.Ledger
	now         time.Duration
	seen        []Sight // since the last event
	steps       int     // the scenario's own
	quorum      bool    // whether a quorum queue has been declared
	serverNamed []string
	governed    governed
	notes       code.Notes
	tags        map[uint64]uint64 // of each copy's last delivery to a worker, by its number

	// By client:
	producers map[string]*scenario.Step
	held      map[string]*holding
	jobs      map[string]uint64 // the tag of what its worker took up last
}

func newBuilder(steps int) *builder {
	return &builder{
		steps: steps, governed: governed{}, tags: map[uint64]uint64{},
		producers: map[string]*scenario.Step{}, held: map[string]*holding{}, jobs: map[string]uint64{},
	}
}

func (b *builder) full() bool { return len(b.actions) > MaxActions || b.bytes > MaxBytes }

func (b *builder) limit() error {
	for _, a := range b.actions {
		if !Supports(a.Op) {
			return fmt.Errorf("a replay cannot take a %s step", a.Op)
		}
	}
	switch {
	case len(b.actions) > MaxActions:
		return fmt.Errorf("the run has more than %d steps, which is too many to replay", MaxActions)
	case b.bytes > MaxBytes:
		return fmt.Errorf("the run makes more than %d MiB of numbered bodies and replies, which is too much to replay", MaxBytes>>20)
	}
	return nil
}

func (b *builder) advance(to time.Duration) {
	if to > b.now {
		b.actions = append(b.actions, &Action{Step: scenario.Step{Op: scenario.Wait, Ms: uint64((to - b.now).Milliseconds())}})
		b.now = to
	}
}

func (b *builder) holding(client string) *holding {
	if b.held[client] == nil {
		b.held[client] = &holding{sights: map[uint64]Sight{}}
	}
	return b.held[client]
}

func (b *builder) command(at time.Duration, step scenario.Step) {
	if b.full() {
		return
	}
	b.advance(at)
	a := &Action{Step: step}
	client := step.By()
	switch {
	case a.Moves(), a.Replies():
		a.DeliveryTag = b.jobs[client]
	case strings.Contains(step.ID, "#"):
		a.Producer = b.producers[client]
	}
	if a.Replies() || a.Producer != nil && design.Counts(a.Producer) {
		b.bytes += len(a.Body)
	}
	if a.Op == scenario.Publish && a.Producer == nil && a.Message == "" {
		const codeBytes = 1500 // a publish by hand is written out, where a producer's is a turn of a loop
		b.ledger.Add(codeBytes + 2*a.Properties.Headers.Size())
	}
	if a.Moves() {
		a.Properties.Headers = nil // each message has its own copy, and the replay takes them from the delivery
	}
	h := b.holding(client)
	a.Oldest = !step.Multiple && h.isOldest(a.DeliveryTag)
	if step.Op.Settles() {
		h.settle(step.DeliveryTag, step.Multiple)
	}
	b.actions = append(b.actions, a)
}

// follow keeps track of what the clients have been given.
func (b *builder) follow(e *scenario.Event) {
	switch e.Kind {
	case scenario.Started:
		if e.Definition.Op == scenario.ProducerStart {
			b.producers[e.Client] = e.Definition
		}
	case sim.Delivered:
		if e.ConsumerTag != "" && !e.AutoAck {
			b.holding(e.Client).add(sight(&scenario.Observation{
				Step: e.Step, Client: e.Client, Event: scenario.Delivered, ConsumerTag: e.ConsumerTag, DeliveryTag: e.DeliveryTag, Redelivered: e.Copy.Redelivered, Message: e.Message,
			}))
		}
		if e.ConsumerTag == e.Client {
			b.tags[e.Copy.Number] = e.DeliveryTag
		}
	case scenario.Working, scenario.PassedOver:
		b.jobs[e.Client] = b.tags[e.Copy.Number]
	case sim.Refused, sim.Closed:
		delete(b.held, e.Client)
	case scenario.Skipped:
		b.notes.List("A step is left out if its client does not hold the delivery that it names", string(e.Definition.Op))
	case sim.PolicyRefused:
		b.notes.Add("The policy %q is left out where the broker refuses it.", e.Policy.Name)
	case sim.QueueDeclared, sim.Configured:
		b.governed.add(e)
	}
}

func (b *builder) observe(o *scenario.Observation) {
	if o.Event == scenario.PolicyRefused { // it comes after its event
		b.actions[len(b.actions)-1].Sees = []Sight{sight(o)}
	} else if !b.full() {
		b.seen = append(b.seen, sight(o))
	}
}

func (b *builder) event(e *scenario.Event) {
	if b.full() {
		return
	}
	b.follow(e)
	if len(b.seen) == 0 && (e.At > b.now || len(b.actions) == 0) {
		return
	}
	b.advance(e.At)
	a := b.actions[len(b.actions)-1]
	a.Drain = e.Step > b.steps && a.Op == scenario.Get
	a.Sees, b.seen = append(a.Sees, b.seen...), b.seen[:0]
	switch e.Kind {
	case sim.QueueDeclared:
		b.quorum = b.quorum || e.Settings[sim.QueueTypeArg] == sim.Quorum
		if strings.HasPrefix(e.Queue, "amq.gen-") {
			a.named, b.serverNamed = e.Queue, append(b.serverNamed, e.Queue)
		}
	case sim.Subscribed:
		a.ConsumerTag = e.ConsumerTag
	case sim.Refused, sim.Closed, sim.Cancelled, sim.DeadLettered, sim.Dropped, sim.Requeued, sim.Configured:
		a.Unseen = true
	case sim.Acked:
		a.Unseen = a.Unseen || b.quorum
	}
}

// Supports reports whether a replay can take steps with this op.
func Supports(op scenario.Op) bool {
	switch op {
	case scenario.Recover, scenario.ConfirmSelect, scenario.TxSelect, scenario.TxCommit, scenario.TxRollback, scenario.ChannelOpen,
		scenario.ChannelClose, scenario.ConnectionOpen, scenario.Drop, scenario.Alarm, scenario.Restore:
		return false
	}
	return true
}
