// Package plan works out what a replay of a scenario must do on a real broker,
// and what it should see there. It knows no programming language.
package plan

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/amqplay/amqplay/export/bounded"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Limits on a replay.
const (
	MaxActions = 200_000
	MaxBytes   = 128 << 20 // of the bodies that its producers number and its workers answer with
)

// Plan is a run flattened to plain steps.
type Plan struct {
	Title   string
	Actions []*Action
	Notes   []string

	// Every name that the steps could touch. None may exist when the replay starts.
	Queues, Exchanges []string

	ServerNamed []string           // what the simulator called the queues that were declared without a name
	Held        map[string][]Sight // by client, the deliveries that its consumers have not settled at the end
}

// Action is a plain step with what it brings about. A wait is an action too. A
// worker's move or reply is a publish with the DeliveryTag that it comes from.
type Action struct {
	scenario.Step
	Producer *scenario.Step // the definition that a publish comes from
	Oldest   bool           // whether DeliveryTag is that of the delivery which its client has held longest
	Drain    bool           // whether it is one of the gets that show what is left at the end
	Unseen   bool           // whether the broker goes on with work that no reply waits for
	Names    []string       // all that a policy is to match, in place of its pattern
	Sees     []Sight

	named string // the queue that the broker named for it
}

// Moves reports whether the action publishes a delivery again.
func (a *Action) Moves() bool {
	return a.Op == scenario.Publish && a.Message != "" && a.ID == a.Message
}

// Replies reports whether the action answers a delivery.
func (a *Action) Replies() bool {
	return a.Op == scenario.Publish && a.Message != "" && a.ID != a.Message
}

// Refusal returns the broker's predicted refusal of the step, if any.
func (a *Action) Refusal() (Sight, bool) {
	i := slices.IndexFunc(a.Sees, func(s Sight) bool { return s.Event == scenario.Refused })
	if i < 0 {
		return Sight{}, false
	}
	return a.Sees[i], true
}

func (a *Action) refused() bool {
	_, refused := a.Refusal()
	return refused
}

// New plans the replay of a scenario, followed by a look at what is left in its queues.
func New(s *scenario.Scenario) (*Plan, error) {
	drained, err := withDrain(s)
	if err != nil {
		return nil, err
	}
	b := newBuilder(len(s.Steps))
	if err := bounded.Play(drained, scenario.Options{Ledger: &b.ledger, OnCommand: b.command, OnEvent: b.event, OnObservation: b.observe}); err != nil {
		return nil, err
	}
	if err := b.limit(); err != nil {
		return nil, err
	}
	p := &Plan{Title: s.Title, Actions: b.actions, ServerNamed: b.serverNamed, Held: map[string][]Sight{}}
	for client, h := range b.held {
		p.Held[client] = h.list()
	}
	p.noteTiming(drained, len(s.Steps)) // before the actions are rewritten
	p.noteOmissions(s, &b.notes)
	p.relayShared(&b.notes)
	p.collectNames(&b.notes)
	p.confinePolicies(b.governed, &b.notes)
	p.spellQueueTypes(cmp.Or(s.DefaultQueueType, sim.Classic))
	p.noteCommands(&b.notes)
	p.Notes = append(p.Notes, b.notes.Sentences()...)
	return p, nil
}

// withDrain adds a get of everything for each queue that is there at the end.
// Those that dead-letter go first, as a get can uncover an expired message.
func withDrain(s *scenario.Scenario) (*scenario.Scenario, error) {
	var declared []scenario.Event
	present := map[string]int{} // where in declared
	err := bounded.Play(s, scenario.Options{OnEvent: func(e *scenario.Event) {
		switch e.Kind {
		case sim.QueueDeclared:
			present[e.Queue], declared = len(declared), append(declared, *e)
		case sim.QueueDeleted:
			delete(present, e.Queue)
		}
	}})
	drained := *s
	drained.Steps = slices.Clone(s.Steps)
	for _, deadLetters := range []bool{true, false} {
		for i, d := range declared {
			if at, there := present[d.Queue]; !there || at != i {
				continue
			}
			refusesGets := d.Settings[sim.QueueTypeArg] == sim.Quorum && d.Settings[sim.SingleActiveConsumerArg] == true
			if _, has := d.Settings[sim.DeadLetterExchangeArg]; has != deadLetters || refusesGets || strings.HasPrefix(d.Queue, sim.DirectReplyTo) {
				continue
			}
			get := scenario.Step{Op: scenario.Get, Client: "leftovers", Queue: d.Queue, AutoAck: true, Count: math.MaxUint32}
			if d.NewQueue.Exclusive {
				get.Client = d.Client
			}
			drained.Steps = append(drained.Steps, get)
		}
	}
	return &drained, err
}

// spellQueueTypes writes the scenario's default queue type into its declarations,
// since the user's virtual host may have another.
func (p *Plan) spellQueueTypes(kind string) {
	for _, a := range p.Actions {
		if a.Op == scenario.QueueDeclare && !a.Passive && a.Durable && !a.Exclusive && !a.AutoDelete {
			args := sim.Table{sim.QueueTypeArg: kind}
			maps.Copy(args, a.Arguments)
			a.Arguments = args
		}
	}
}
