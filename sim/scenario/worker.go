package scenario

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/amqplay/amqplay/sim"
)

// MaxRepeats is how often a worker may handle one message with no time passing.
const MaxRepeats = 1000

// What a worker may do with a delivery.
const (
	ThenAck     = "ack"
	ThenReject  = "reject" // without requeue: the message is dead-lettered or dropped
	ThenRequeue = "requeue"
)

// Rule tells a worker what to do with the deliveries that meet all of its
// conditions. The first such rule decides, and without one the worker acks.
type Rule struct {
	BodyContains  string `json:"body_contains,omitempty"`
	FirstAttempts uint32 `json:"first_attempts,omitempty"` // only a message's first so many deliveries
	Then          string `json:"then"`
}

func checkRules(rules []Rule) error {
	if len(rules) > MaxRules {
		return fmt.Errorf("a worker may have at most %d rules", MaxRules)
	}
	outcomes := []string{ThenAck, ThenReject, ThenRequeue}
	for _, rule := range rules {
		if !slices.Contains(outcomes, rule.Then) {
			return unknownName(`value of a rule's "then"`, rule.Then, outcomes)
		}
	}
	return nil
}

// worker consumes from a queue under its client's name, and spends work_ms on
// each delivery, one at a time.
type worker struct {
	*Step
	client *client
	inbox  []job // the first is being worked on

	repeats   map[string]int // by message id, at the time repeatsAt
	repeatsAt time.Duration
}

type job struct {
	message *sim.Message
	copy    sim.Copy
	tag     uint64
}

func (r *Run) startWorker(definition *Step) error {
	c := r.client(definition.By())
	r.report(sim.Event{Kind: Started, Client: c.name}, definition)
	r.unbook(c.worker)
	c.worker = &worker{Step: definition, client: c}
	if err := r.command(c, &Step{Op: Qos, Client: definition.Client, PrefetchCount: definition.PrefetchCount}); err != nil {
		return err
	}
	return r.command(c, &Step{Op: Consume, Client: definition.Client, Queue: definition.Queue, ConsumerTag: c.name})
}

func (w *worker) receive(r *Run, e sim.Event) {
	w.inbox = append(w.inbox, job{e.Message, e.Copy, e.DeliveryTag})
	if len(w.inbox) == 1 {
		w.begin(r)
	}
}

func (w *worker) begin(r *Run) {
	next := w.inbox[0]
	r.report(sim.Event{Kind: Working, Client: w.client.name, Queue: w.Queue, Message: next.message, Copy: next.copy}, w.Step)
	r.book(w, Millis(w.WorkMs))
}

// act finishes the job in hand.
func (w *worker) act(r *Run) error {
	done := w.inbox[0]
	if err := w.checkLoop(r, done); err != nil {
		return err
	}
	step := Step{Op: Ack, Client: w.Client, DeliveryTag: done.tag}
	if then := w.decide(done); then != ThenAck {
		step.Op, step.Requeue = Reject, then == ThenRequeue
	}
	// The job stays in the inbox meanwhile, so that what the settling brings waits its turn.
	err := r.command(w.client, &step)
	w.inbox = w.inbox[1:]
	if len(w.inbox) > 0 && w.client.worker == w {
		w.begin(r)
	}
	return err
}

func (w *worker) decide(j job) string {
	for _, rule := range w.Rules {
		if strings.Contains(j.message.Body, rule.BodyContains) && (rule.FirstAttempts == 0 || j.copy.Attempt <= int(rule.FirstAttempts)) {
			return rule.Then
		}
	}
	return ThenAck
}

// checkLoop stops a retry loop that takes no time, and so would never end.
func (w *worker) checkLoop(r *Run, j job) error {
	if j.copy.Attempt == 1 {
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

// Always reports whether the rule has no conditions.
func (r Rule) Always() bool { return r.BodyContains == "" && r.FirstAttempts == 0 }
