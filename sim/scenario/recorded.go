package scenario

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/amqplay/amqplay/sim"
)

// An edit to a recording must keep its prelude whole, and its steps in line with the names that the broker makes up.

// restoresMessage reports whether the step puts back a message that is older than the recording.
func (s *Step) restoresMessage() bool { return s.Op == Restore && s.ID != "" }

// takenBy reports whether a client takes the step. A broker.restore that names none is the broker's own.
func (s *Step) takenBy(client string) bool {
	return s.By() == client && s.Op != Wait && (s.Op != Restore || s.Client != "")
}

// editState returns the step's state, to be changed. The old one may be shared with another scenario.
func (s *Step) editState() *sim.State {
	s.State = new(*s.State)
	return s.State
}

// renameInState gives a queue or a client its new name in what a broker.restore step holds.
func (s *Step) renameInState(n Node, name string) {
	replaced := func(names []string) []string {
		names = slices.Clone(names)
		for i := range names {
			if names[i] == n.Name {
				names[i] = name
			}
		}
		return names
	}
	state := s.editState()
	switch {
	case n.IsClient() && s.Client == n.Name: // a worker's consumer tag is its name
		state.PassedOver = replaced(state.PassedOver)
	case n.Kind == QueueNode:
		state.LastQueue = replaced([]string{state.LastQueue})[0]
		state.Suspended, state.Former = replaced(state.Suspended), replaced(state.Former)
		if full, told := state.Full[n.Name]; told {
			state.Full = maps.Clone(state.Full)
			delete(state.Full, n.Name)
			state.Full[name] = full
		}
	}
	if state.Dead && (n.Kind == QueueNode || n.Kind == ExchangeNode) {
		s.Properties.Headers = renamedDeaths(s.Properties.Headers, n, name)
	}
}

// renamedDeaths returns a dead letter's headers with a new name for a queue or an exchange. The broker finds cycles by them.
func renamedDeaths(headers sim.Table, n Node, name string) sim.Table {
	replaced := func(t sim.Table, keys ...string) sim.Table {
		t = maps.Clone(t)
		for _, key := range keys {
			if t[key] == n.Name {
				t[key] = name
			}
		}
		return t
	}
	headers = replaced(headers, "x-first-death-"+n.Kind, "x-last-death-"+n.Kind)
	if deaths, isList := headers["x-death"].([]any); isList {
		deaths = slices.Clone(deaths)
		for i := range deaths {
			if death, isTable := deaths[i].(sim.Table); isTable {
				deaths[i] = replaced(death, n.Kind)
			}
		}
		headers["x-death"] = deaths
	}
	return headers
}

// release makes a restored message wait in its queue, as if it had not been delivered.
func (s *Step) release() {
	state := s.editState()
	s.Client, s.Channel, s.ConsumerTag = "", 0, ""
	state.DeliveryTag, state.HeldMs, state.Deliveries = 0, 0, max(state.Deliveries, 1)-1
}

// consumerID names a consumer or, without a tag, a channel.
type consumerID struct {
	sim.Address
	tag string
}

func (s *Step) consumerID() consumerID {
	return consumerID{sim.Address{Client: s.Client, Channel: s.Channel}, s.ConsumerTag}
}

// mendPrelude follows the removal or release of some of a prelude's steps, which are given as they were.
func (s *Scenario) mendPrelude(gone []Step) *Scenario {
	if s.Prelude() == 0 {
		return s
	}
	stopped, freed := map[consumerID]bool{}, map[consumerID]int64{}
	replies := false // whether a direct reply-to has gone. The others lose nothing with their restore steps.
	for i := range gone {
		switch step, id := &gone[i], gone[i].consumerID(); {
		case step.Op == Consume && id.tag != "":
			stopped[id], replies = true, replies || step.Queue == sim.DirectReplyTo
		case step.restoresMessage() && id.tag != "": // it counted toward its consumer's prefetch, and its channel's
			freed[id]++
			freed[consumerID{Address: id.Address}]++
		}
	}
	mended := s.RemoveSteps(func(_ int, step *Step) bool {
		return step.Op == Restore && (stopped[step.consumerID()] || replies && strings.HasPrefix(step.Queue, sim.DirectReplyTo))
	})
	var slots []int
	var ready []Step
	for i := range mended.Prelude() {
		switch step := &mended.Steps[i]; {
		case step.restoresMessage() && step.Client == "":
			slots, ready = append(slots, i), append(ready, *step)
		case step.Op == Restore && step.ID == "" && freed[step.consumerID()] > 0:
			step.editState().Used = max(step.State.Used-freed[step.consumerID()], 0)
		}
	}
	// A queue takes its messages back in order.
	slices.SortStableFunc(ready, func(a, b Step) int { return cmp.Compare(a.State.Place, b.State.Place) })
	for i, slot := range slots {
		mended.Steps[slot] = ready[i]
	}
	return mended
}

// followMadeUpNames corrects the names in the steps that are left of s, without those at some indexes.
// The broker takes its names from a fixed series, so each later queue and consumer now gets an earlier one.
func (s *Scenario) followMadeUpNames(left []Step, without map[int]bool) {
	var series, changes []string
	kept := 0
	_ = s.Play(Options{OnEvent: func(e *Event) { // a run that stops makes up no more names
		var name string
		switch {
		case e.Prelude: // it sets the series' place itself
		case e.Kind == sim.QueueDeclared:
			name = e.Queue
		case e.Kind == sim.Subscribed && s.Steps[e.Step-1].ConsumerTag == "":
			name = e.ConsumerTag
		}
		random, madeUp := sim.MadeUp(name)
		if !madeUp {
			return
		}
		series = append(series, random)
		if !without[e.Step-1] {
			if series[kept] != random {
				changes = append(changes, random, series[kept])
			}
			kept++
		}
	}})
	replacer := strings.NewReplacer(changes...)
	for i := range left {
		for _, name := range []*string{&left[i].Queue, &left[i].RoutingKey, &left[i].ConsumerTag, &left[i].Properties.ReplyTo} {
			*name = replacer.Replace(*name)
		}
	}
}

// makesUpName reports whether the step has the broker make up a name.
func (s *Step) makesUpName() bool {
	return s.Op == Consume && (s.ConsumerTag == "" || s.Queue == sim.DirectReplyTo) || s.Op == QueueDeclare && s.Queue == "" && !s.Passive
}

// Following returns the step with the edit that has turned another of the same node, old, into next.
// It keeps who takes it and how, and the types of the arguments that the edit has left alone.
func (s Step) Following(old, next *Step) Step {
	edited := *next
	edited.Client, edited.Channel, edited.NoWait, edited.Arguments = s.Client, s.Channel, s.NoWait, maps.Clone(next.Arguments)
	for name, own := range s.Arguments {
		if v, set := next.Arguments[name]; set && sim.EncodeValue(v) == sim.EncodeValue(old.Arguments[name]) {
			edited.Arguments[name] = own
		}
	}
	return edited
}
