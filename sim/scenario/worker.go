package scenario

import (
	"fmt"
	"slices"
	"time"

	"github.com/amqplay/amqplay/sim"
)

// MaxRepeats is how often a worker may handle one message with no time passing.
const MaxRepeats = 1000

// worker consumes from a queue under its client's name, and spends work_ms on
// each delivery, one at a time. A manual one leaves the settling to the scenario.
type worker struct {
	*Step
	client    *client
	connected bool
	inbox     []job           // the first is being worked on
	finished  map[string]bool // by message_id, if a rule asks

	repeats   map[string]int // by message id, at the time repeatsAt
	repeatsAt time.Duration
}

type job struct {
	message *sim.Message
	copy    sim.Copy
	tag     uint64
	rule    *Rule
}

// acknowledge is the rule when none matches.
var acknowledge = Rule{Then: ThenAck}

// startWorker replaces the client's worker, as a new release of a program would.
func (r *Run) startWorker(definition *Step) error {
	c := r.client(definition.By())
	if old := c.worker; old != nil && old.connected {
		if err := r.command(c, &Step{Op: Close, Client: definition.Client}); err != nil {
			return err
		}
	}
	r.unbook(c.worker)
	c.worker = &worker{Step: definition, client: c}
	if slices.ContainsFunc(definition.Rules, func(rule Rule) bool { return rule.Duplicate }) {
		c.worker.finished = map[string]bool{}
	}
	r.report(sim.Event{Kind: Started, Client: c.name}, definition)
	return c.worker.connect(r)
}

// connect subscribes, unless the worker has yet to be given a queue.
func (w *worker) connect(r *Run) error {
	if w.Queue == "" {
		return nil
	}
	w.connected = true
	if err := r.command(w.client, &Step{Op: Qos, Client: w.Client, PrefetchCount: w.PrefetchCount}); err != nil {
		return err
	}
	return r.command(w.client, &Step{Op: Consume, Client: w.Client, Queue: w.Queue, ConsumerTag: w.client.name, AutoAck: w.AutoAck})
}

func (w *worker) receive(r *Run, e *sim.Event) {
	if w.Manual {
		return
	}
	w.inbox = append(w.inbox, job{message: e.Message, copy: e.Copy, tag: e.DeliveryTag})
	if len(w.inbox) == 1 {
		w.begin(r)
	}
}

func (w *worker) begin(r *Run) {
	j := &w.inbox[0]
	j.rule = &acknowledge
	if i := slices.IndexFunc(w.Rules, func(rule Rule) bool { return rule.matches(w, *j) }); i >= 0 {
		j.rule = &w.Rules[i]
	}
	event := sim.Event{Kind: Working, Client: w.client.name, Queue: w.Queue, Message: j.message, Copy: j.copy}
	if j.rule.Then == ThenSkip {
		event.Kind = PassedOver
		r.book(w, 0)
	} else {
		r.book(w, Millis(w.WorkMs))
	}
	r.report(event, w.Step)
}

// act finishes the job in hand, or reconnects.
func (w *worker) act(r *Run) error {
	if !w.connected {
		return w.connect(r)
	}
	// The job stays in the inbox meanwhile, so that what the settling brings waits its turn.
	j := w.inbox[0]
	if err := w.checkLoop(r, j); err != nil {
		return err
	}
	if w.finished != nil && j.message.MessageID != "" && j.rule.Then != ThenReject && j.rule.Then != ThenRequeue && j.rule.Then != ThenMove {
		w.finished[j.message.MessageID] = true // even if it now crashes: the work is done
	}
	if j.rule.Then == ThenCrash {
		r.report(sim.Event{Kind: Crashed, Client: w.client.name, Queue: w.Queue, Message: j.message, Copy: j.copy}, w.Step)
	}
	if err := w.finish(r, j); err != nil || !w.connected {
		return err
	}
	if w.inbox = w.inbox[1:]; len(w.inbox) > 0 {
		w.begin(r)
	}
	return nil
}

// finish takes the steps that end a job. A publish among them has the id of the
// delivery that it comes from in Message.
func (w *worker) finish(r *Run, j job) (err error) {
	m, then := j.message, j.rule.Then
	switch {
	case then == ThenCrash:
		return r.command(w.client, &Step{Op: Close, Client: w.Client})
	case then == ThenMove: // it keeps its id, so that its journey goes on
		err = r.command(w.client, &Step{
			Op: Publish, Client: w.Client, ID: m.ID, Message: m.ID, RoutingKey: j.rule.To, Body: m.Body, Properties: m.Properties,
		})
	case then == ThenReply && m.ReplyTo != "":
		err = r.command(w.client, &Step{
			Op: Publish, Client: w.Client, ID: m.ID + "'", Message: m.ID, RoutingKey: m.ReplyTo,
			Body: ReplyPrefix + m.Body, Properties: sim.Properties{CorrelationID: m.CorrelationID},
		})
	}
	if err != nil || w.AutoAck || !w.connected {
		return err
	}
	settle := Step{Op: Ack, Client: w.Client, DeliveryTag: j.tag}
	if then == ThenReject || then == ThenRequeue {
		settle.Op, settle.Requeue = Reject, then == ThenRequeue
	}
	r.moving = then == ThenMove
	err = r.command(w.client, &settle)
	r.moving = false
	return err
}

// Moved is the reason on the ack of a message that a worker has published to another queue.
const Moved sim.Reason = "moved"

// ReplyPrefix comes before the request's body in a worker's reply.
const ReplyPrefix = "re: "

// checkLoop stops a retry loop that takes no time, and so would never end.
func (w *worker) checkLoop(r *Run, j job) error {
	if j.copy.Attempt == 1 && j.rule.Then != ThenMove {
		return nil
	}
	if now := r.broker.Now(); w.repeats == nil || w.repeatsAt != now {
		w.repeats, w.repeatsAt = map[string]int{}, now
	}
	if w.repeats[j.message.ID]++; w.repeats[j.message.ID] > MaxRepeats {
		return fmt.Errorf("%w: message %q loops between queue %q and worker %q, %d times with no time passing; give the worker a work_ms",
			sim.ErrLimit, j.message.ID, w.Queue, w.client.name, MaxRepeats)
	}
	return nil
}
