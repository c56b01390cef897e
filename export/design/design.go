// Package design reads a scenario as the design of an application: its topology,
// who publishes what, and what each consumer does with a delivery. It knows no
// programming language, and every starter project is written from it.
package design

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/amqplay/amqplay/export/bounded"
	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// User is the playground's user. As a user_id, it stands for whoever connects.
const User = "guest"

// Design is what a scenario builds and runs, without its timeline.
type Design struct {
	Title string
	Topology
	Publishers []*Publisher
	Consumers  []*Consumer
	Notes      []string // where a starter differs from the scenario
}

// Publishes reports whether any client does.
func (d *Design) Publishes() bool {
	return len(d.Publishers) > 0 || slices.ContainsFunc(d.Consumers, (*Consumer).Publishes)
}

// New plays a scenario, and keeps what the broker accepted.
func New(s *scenario.Scenario) (*Design, error) {
	b := &builder{
		recorder: newRecorder(), Design: Design{Title: s.Title},
		workers: map[string]*scenario.Step{}, prefetch: map[string]uint16{}, subscribed: map[[2]string]int{},
		producers: map[string]*Publisher{}, byHand: map[string]*Publisher{}, noted: map[string]bool{},
	}
	if err := bounded.Play(s, scenario.Options{OnCommand: b.command, OnEvent: b.event}); err != nil {
		return nil, err
	}
	b.Topology = b.topology()
	b.Notes = append(b.Notes, b.Renames...)
	b.finishPublishers()
	b.finishConsumers()
	if b.handwork != nil {
		b.note("These steps are not part of a starter: %s. The Go replay takes them all.", strings.Join(b.handwork, ", "))
	}
	return &b.Design, nil
}

// builder follows a run.
type builder struct {
	*recorder
	Design
	step     scenario.Step // the command that the broker is answering
	sending  *Publisher    // whose command that is, if any
	handwork []string      // the ops that are left out
	noted    map[string]bool

	subscribed map[[2]string]int // where in Consumers, by client and queue

	// By client:
	workers           map[string]*scenario.Step
	prefetch          map[string]uint16 // as asked for on its open channel; an event has the one in force
	producers, byHand map[string]*Publisher
}

func (b *builder) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !b.noted[text] {
		b.noted[text], b.Notes = true, append(b.Notes, text)
	}
}

func (b *builder) command(at time.Duration, step scenario.Step) {
	b.step, b.sending = step, nil
	switch op := step.Op; {
	case op == scenario.Publish && step.Message == "":
		b.publish(at, step)
	case op == scenario.Qos:
		b.prefetch[step.By()] = step.PrefetchCount
	case op == scenario.Get, op == scenario.QueuePurge, op == scenario.Cancel, op == scenario.Restart,
		op.Settles() && (b.workers[step.By()] == nil || b.workers[step.By()].Manual):
		if !slices.Contains(b.handwork, string(op)) {
			b.handwork = append(b.handwork, string(op))
		}
	}
}

func (b *builder) event(e *scenario.Event) {
	b.record(e)
	switch e.Kind {
	case scenario.Started:
		if e.Definition.Op == scenario.WorkerStart {
			b.workers[e.Client] = e.Definition
		} else {
			b.startProducer(e)
		}
	case sim.Subscribed:
		b.subscribe(e)
	case sim.Closed:
		delete(b.prefetch, e.Client)
	case sim.Refused, sim.PolicyRefused:
		delete(b.prefetch, e.Client)
		if b.sending != nil && e.Message != nil { // and not a consumer timeout after the publish
			b.sending.refuseLast()
		}
		b.note("What the broker refused is left out: %s", code.OneLine(e.Err.Text))
	}
}

// subscribe adds a consumer, or replaces the one that the client had on that queue.
func (b *builder) subscribe(e *scenario.Event) {
	definition := b.step
	definition.PrefetchCount = b.prefetch[e.Client]
	if w := b.workers[e.Client]; w != nil && e.ConsumerTag == e.Client {
		definition = *w
	}
	definition.Queue, definition.Rules = b.name(e.Queue), slices.Clone(definition.Rules)
	for i := range definition.Rules {
		definition.Rules[i].To = b.name(definition.Rules[i].To)
	}
	key := [2]string{e.Client, definition.Queue}
	if _, again := b.subscribed[key]; !again {
		b.subscribed[key], b.Consumers = len(b.Consumers), append(b.Consumers, nil)
	}
	b.Consumers[b.subscribed[key]] = NewConsumer(&definition)
}

func (b *builder) finishConsumers() {
	names := code.Names{}
	b.Consumers = slices.DeleteFunc(b.Consumers, func(c *Consumer) bool {
		if !b.has(scenario.QueueNode, c.Queue) {
			b.note("The consumer %q is left out, as the scenario deletes its queue.", c.By())
			return true
		}
		if slices.ContainsFunc(c.Rules, func(r scenario.Rule) bool { return r.Then == scenario.ThenCrash }) {
			b.note("Where the scenario's %q crashes, the starter's requeues, as the broker does after a crash.", c.By())
		}
		c.Name = names.New(c.By())
		return false
	})
}
