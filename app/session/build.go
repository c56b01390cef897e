package session

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Building adds to the scenario's opening, so that what is added has always been there.

// firstKey is the routing key of new producers and bindings, so that they fit each other.
const firstKey = "job"

var firstNames = map[string]string{
	scenario.ProducerNode: "api", scenario.ExchangeNode: "events", scenario.QueueNode: "jobs",
	scenario.ConsumerNode: "worker", scenario.PolicyNode: "limits",
}

// Add adds a node of some kind and selects it. Where it is plain what the node is
// for, as with a consumer for the selected queue, it is connected too.
func (s *Session) Add(kind string) {
	sc := s.Scenario()
	n := s.unused(kind, firstNames[kind])
	var step scenario.Step
	var from, to scenario.Node
	switch kind {
	case scenario.ProducerNode:
		step = scenario.Step{
			Op: scenario.ProducerStart, Client: n.Name, Body: "job " + scenario.Counter, ReconnectMs: 1000,
			Properties: sim.Properties{DeliveryMode: sim.Persistent}, Generate: []string{scenario.GenerateMessageID},
		}
		from, to = n, s.nearest(scenario.ExchangeNode, scenario.QueueNode)
	case scenario.ExchangeNode:
		step = scenario.Step{Op: scenario.ExchangeDeclare, Exchange: n.Name, Type: sim.Direct, Durable: true}
		from, to = s.selectedIf(scenario.ProducerNode), n
	case scenario.QueueNode:
		step = scenario.Step{Op: scenario.QueueDeclare, Queue: n.Name, Durable: true}
		from, to = s.selectedIf(scenario.ExchangeNode, scenario.ProducerNode), n
	case scenario.ConsumerNode:
		step = newWorker(n.Name, "")
		from, to = s.nearest(scenario.QueueNode), n
	case scenario.PolicyNode:
		step = scenario.Step{Op: scenario.PolicySet, Name: n.Name, Pattern: ".*", ApplyTo: "queues", Definition: sim.Table{"max-length": int64(100)}}
		if q := s.selectedIf(scenario.QueueNode); q.Name != "" {
			step.Pattern = scenario.ExactPattern(q.Name)
		}
	}
	sc, _ = sc.Declare(step)
	if connected, _, err := s.connect(sc, from, to); err == nil {
		sc = connected
	}
	s.show(sc, n)
}

// show makes a change to the topology, and selects what is new.
func (s *Session) show(edited *scenario.Scenario, n scenario.Node) {
	s.Change(edited)
	s.Fit()
	s.Tab = SelectionTab
	s.Select(n, "")
	s.Reveal(n)
}

// unused returns a node with the given name, numbered if that is taken.
func (s *Session) unused(kind, name string) scenario.Node {
	n := scenario.Node{Kind: kind, Name: name}
	for i := 2; s.Scenario().Uses(n); i++ {
		n.Name = fmt.Sprint(name, i)
	}
	return n
}

func (s *Session) selectedIf(kinds ...string) scenario.Node {
	if slices.Contains(kinds, s.Selected.Kind) {
		return s.Selected
	}
	return scenario.Node{}
}

// nearest returns the selection if it is of one of the kinds, or else the first node that is.
func (s *Session) nearest(kinds ...string) scenario.Node {
	found := s.selectedIf(kinds...)
	for _, kind := range kinds {
		for _, n := range s.Layout().Nodes {
			if n.Kind == kind && n.Name != "" {
				found = cmp.Or(found, n.Node)
			}
		}
	}
	return found
}

// Targets returns the nodes that messages could flow to from a node.
func (s *Session) Targets(from scenario.Node) (targets []scenario.Node) {
	for _, n := range s.Layout().Nodes {
		if s.Connectable(from, n.Node) {
			targets = append(targets, n.Node)
		}
	}
	return targets
}

// Connectable reports whether an edge from one node to another would mean something.
func (s *Session) Connectable(from, to scenario.Node) bool {
	if from == to || from.Name == "" || to.Name == "" {
		return false
	}
	if to.Kind == scenario.ConsumerNode {
		return from.Kind == scenario.QueueNode
	}
	routes := func(n scenario.Node) bool { return n.Kind == scenario.ExchangeNode || n.Kind == scenario.QueueNode }
	return routes(to) && (routes(from) || from.Kind == scenario.ProducerNode)
}

// Connect makes messages flow from one node to another: by publishing, a binding,
// consuming or, from a queue to anything but a consumer, dead-lettering.
func (s *Session) Connect(from, to scenario.Node) error {
	edited, changed, err := s.connect(s.Scenario(), from, to)
	if err == nil {
		s.show(edited, changed)
		_, count := s.Nth()
		s.SelectNth(max(count-1, 0))
	}
	return err
}

func (s *Session) connect(sc *scenario.Scenario, from, to scenario.Node) (edited *scenario.Scenario, changed scenario.Node, err error) {
	if !s.Connectable(from, to) {
		return nil, from, fmt.Errorf("messages cannot flow from that %s to that %s; drag in the direction that they go", from.Kind, to.Kind)
	}
	if from.Kind == scenario.ExchangeNode {
		bind := scenario.Step{Op: scenario.QueueBind, Exchange: from.Name, Queue: to.Name, RoutingKey: keyFor(sc, from.Name)}
		if to.Kind == scenario.ExchangeNode {
			bind = scenario.Step{Op: scenario.ExchangeBind, Source: from.Name, Destination: to.Name, RoutingKey: bind.RoutingKey}
		}
		edited, _ = sc.Declare(bind)
		return edited, bind.Defines(), nil
	}

	if changed = from; to.Kind == scenario.ConsumerNode {
		changed = to
	}
	i := sc.Find(changed)
	if i < 0 && from.Kind == scenario.ProducerNode {
		sc, i = sc.Declare(s.producerOf(from.Name))
	}
	if i < 0 {
		return nil, from, fmt.Errorf("%s is defined by its steps alone; change them under Scenarios, Edit as JSON", changed.Name)
	}
	step := sc.Steps[i]
	switch {
	case to.Kind == scenario.ConsumerNode:
		step.Queue = from.Name
	case from.Kind == scenario.QueueNode:
		deadLetter(&step, to)
	case to.Kind == scenario.QueueNode:
		step.Exchange, step.RoutingKey = "", to.Name
	case step.Exchange == "":
		step.Exchange, step.RoutingKey = to.Name, keyFor(sc, to.Name)
	default:
		step.Exchange = to.Name
	}
	return sc.Replace(i, step), changed, nil
}

// keyFor returns a routing key that is already in use with an exchange, if there is one.
func keyFor(sc *scenario.Scenario, exchange string) string {
	for _, step := range sc.Steps {
		if step.Exchange == exchange && step.RoutingKey != "" && (step.Sends() || step.Op == scenario.QueueBind) {
			return step.RoutingKey
		}
	}
	return firstKey
}

// deadLetter points a queue's dead letters at an exchange or, through the default one, at a queue.
func deadLetter(queue *scenario.Step, to scenario.Node) {
	args := sim.Table{}
	maps.Copy(args, queue.Arguments)
	if args[sim.DeadLetterExchangeArg] == "" {
		delete(args, sim.DeadLetterRoutingKeyArg)
	}
	if args[sim.DeadLetterExchangeArg] = to.Name; to.Kind == scenario.QueueNode {
		args[sim.DeadLetterExchangeArg], args[sim.DeadLetterRoutingKeyArg] = "", to.Name
	}
	queue.Arguments = args
}

// producerOf returns a definition for a client that has only published by hand.
func (s *Session) producerOf(name string) scenario.Step {
	step := s.template(name)
	step.Op = scenario.ProducerStart
	return step
}
