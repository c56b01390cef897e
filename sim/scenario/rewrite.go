package scenario

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/amqplay/amqplay/sim"
)

// Rename returns the scenario with a node's name changed in every step that refers to it.
func (s *Scenario) Rename(n Node, name string) (*Scenario, error) {
	renamed := Node{n.Kind, name}
	switch {
	case name == n.Name:
		return s, nil
	case strings.TrimSpace(name) == "":
		return nil, fmt.Errorf("a %s needs a name", n.Kind)
	case s.Uses(renamed):
		return nil, fmt.Errorf("the name %q is taken", name)
	}
	edited := s.withSteps(slices.Clone(s.Steps))
	// A worker sees a queue's name as a routing key, unless a binding uses that key too.
	bound := slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Op == QueueBind && step.RoutingKey == n.Name })
	for i := range edited.Steps {
		edited.Steps[i].replaceName(n, name, !bound)
	}
	if p, placed := s.Positions[n]; placed {
		edited = edited.Place(renamed, p)
		delete(edited.Positions, n)
	}
	return edited, edited.Validate()
}

// Uses reports whether some step defines the node or, for a client, is taken by it.
func (s *Scenario) Uses(n Node) bool {
	isClient := n.Kind == ProducerNode || n.Kind == ConsumerNode
	return s.Find(n) >= 0 || isClient && s.has(func(step *Step) bool { return step.Op != Wait && step.By() == n.Name })
}

// Place returns the scenario with a node fixed at a position.
func (s *Scenario) Place(n Node, p Point) *Scenario {
	edited := *s
	edited.Positions = map[Node]Point{}
	maps.Copy(edited.Positions, s.Positions)
	edited.Positions[n] = p
	return &edited
}

func (s *Step) replaceName(n Node, name string, asKeyToo bool) {
	replace := func(references ...*string) {
		for _, reference := range references {
			if *reference == n.Name {
				*reference = name
			}
		}
	}
	// A table may be shared with another scenario, so it is copied before it changes.
	replaceIn := func(t *sim.Table, keys ...string) {
		for _, key := range keys {
			if (*t)[key] == n.Name {
				*t = maps.Clone(*t)
				(*t)[key] = name
			}
		}
	}
	if s.Pattern == ExactPattern(n.Name) && (n.Kind == QueueNode || n.Kind == ExchangeNode) {
		s.Pattern = ExactPattern(name)
	}
	switch n.Kind {
	case ExchangeNode:
		replace(&s.Exchange, &s.Source, &s.Destination)
		replaceIn(&s.Arguments, sim.DeadLetterExchangeArg, sim.AlternateExchangeArg)
		replaceIn(&s.Definition, "dead-letter-exchange", sim.AlternateExchangeArg)
	case QueueNode:
		replace(&s.Queue, &s.Properties.ReplyTo)
		if s.Sends() && s.Exchange == "" { // to the default exchange, a key is a queue's name
			s.Vary.RoutingKey = slices.Clone(s.Vary.RoutingKey)
			replace(&s.RoutingKey)
			for i := range s.Vary.RoutingKey {
				replace(&s.Vary.RoutingKey[i])
			}
		}
		if s.Arguments[sim.DeadLetterExchangeArg] == "" {
			replaceIn(&s.Arguments, sim.DeadLetterRoutingKeyArg)
		}
		if s.Definition["dead-letter-exchange"] == "" {
			replaceIn(&s.Definition, "dead-letter-routing-key")
		}
		s.Rules = slices.Clone(s.Rules)
		for i := range s.Rules {
			replace(&s.Rules[i].To, &s.Rules[i].DiedIn)
			if asKeyToo {
				replace(&s.Rules[i].RoutingKey)
			}
		}
	case ProducerNode, ConsumerNode:
		if s.By() == n.Name && s.Op != Wait {
			s.Client = name
			replace(&s.ConsumerTag)
		}
		if number, produced := strings.CutPrefix(s.Message, n.Name+"#"); produced {
			s.Message = name + "#" + number
		}
	case MessageNode:
		replace(&s.ID, &s.Message)
	case PolicyNode:
		replace(&s.Name)
	}
}

// ExactPattern returns the policy pattern that matches one name only.
func ExactPattern(name string) string { return "^" + regexp.QuoteMeta(name) + "$" }

// Remove returns the scenario without a node and the steps that need it. Clients
// that used it stay, unconnected, and so does their traffic.
func (s *Scenario) Remove(n Node) *Scenario {
	var steps []Step
	for _, step := range s.Steps {
		if step.needs(n) {
			continue
		}
		if n.Kind == ExchangeNode || n.Kind == QueueNode && step.Op == WorkerStart {
			step.disconnect(n)
		}
		steps = appendStep(steps, step)
	}
	edited := s.withSteps(steps)
	edited.Positions = maps.Clone(s.Positions)
	delete(edited.Positions, n)
	return edited
}

// RemoveStep returns the scenario without the step at index i.
func (s *Scenario) RemoveStep(i int) *Scenario {
	return s.withSteps(slices.Delete(slices.Clone(s.Steps), i, i+1))
}

func (s *Step) needs(n Node) bool {
	switch n.Kind {
	case ExchangeNode:
		return !s.Sends() && (s.Exchange == n.Name || s.Source == n.Name || s.Destination == n.Name)
	case QueueNode:
		return s.Queue == n.Name && s.Op != WorkerStart
	case ProducerNode:
		return s.By() == n.Name && s.Sends()
	case ConsumerNode:
		return s.By() == n.Name && (s.Op == WorkerStart || s.Op == Close || strings.HasPrefix(string(s.Op), "basic.") && s.Op != Publish)
	case MessageNode:
		return s.ID == n.Name || s.Message == n.Name
	}
	return s.Name == n.Name
}

func (s *Step) disconnect(n Node) {
	if n.Kind == QueueNode && s.Queue == n.Name {
		s.Queue = ""
	}
	if n.Kind == QueueNode {
		s.Rules = slices.DeleteFunc(slices.Clone(s.Rules), func(r Rule) bool { return r.To == n.Name || r.DiedIn == n.Name })
		return
	}
	if s.Exchange == n.Name {
		s.Exchange = ""
	}
	if s.Arguments[sim.DeadLetterExchangeArg] == n.Name {
		s.CopyField(&Step{}, sim.DeadLetterExchangeArg)
		s.CopyField(&Step{}, sim.DeadLetterRoutingKeyArg)
	}
	if s.Arguments[sim.AlternateExchangeArg] == n.Name {
		s.CopyField(&Step{}, sim.AlternateExchangeArg)
	}
}

// Declare returns the scenario with a step added to its opening, and the step's
// index: as if it had been so from the start. The opening runs exchanges and
// queues first, then bindings and policies, workers, producers and messages.
func (s *Scenario) Declare(step Step) (edited *Scenario, index int) {
	rank := func(op Op) int {
		return map[Op]int{ExchangeDeclare: -5, QueueDeclare: -4, QueueBind: -3, ExchangeBind: -3, PolicySet: -3, WorkerStart: -2, ProducerStart: -1}[op]
	}
	for index < len(s.Steps) && s.Steps[index].Op != Wait && rank(s.Steps[index].Op) <= rank(step.Op) {
		index++
	}
	// It cannot come before what it connects.
	for _, end := range []Node{{QueueNode, step.Queue}, {ExchangeNode, step.Exchange}, {ExchangeNode, step.Source}, {ExchangeNode, step.Destination}} {
		if end.Name != "" {
			index = max(index, s.Find(end)+1)
		}
	}
	return s.withSteps(slices.Insert(slices.Clone(s.Steps), index, step)), index
}
