package session

import (
	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Senders returns the clients that one can publish as. There is always one.
// Those that send only by hand come first.
func (s *Session) Senders() (names []string) {
	var automatic []string
	for _, c := range s.Cast().Clients {
		switch {
		case c.Producer != nil && c.Producer.Definition.Count+uint32(c.Producer.Definition.EveryMs) > 0:
			automatic = append(automatic, c.Name)
		case c.Producer != nil, c.Targets != nil && c.Worker == nil:
			names = append(names, c.Name)
		}
	}
	if names = append(names, automatic...); names == nil {
		return []string{You}
	}
	return names
}

// Outbox returns the publish form of the present sender.
func (s *Session) Outbox() *form.Draft {
	if s.outbox[s.Sender] == nil {
		s.outbox[s.Sender] = form.New(s.template(s.Sender), nil)
	}
	return s.outbox[s.Sender]
}

// template returns what the sender would publish next: its producer's message,
// or else another like its last.
func (s *Session) template(sender string) scenario.Step {
	next := scenario.Step{Op: scenario.Publish, Client: sender}
	sent := 0
	for _, step := range s.Scenario().Steps {
		if step.Op == scenario.Publish && step.By() == sender {
			next, sent = step, sent+1
		}
	}
	if i := s.Scenario().Find(scenario.Node{Kind: scenario.ProducerNode, Name: sender}); i >= 0 {
		next = s.Scenario().Steps[i].Publishing(s.Scenario().Seed, sent+1)
	}
	next.ID = ""
	return next
}

// ChooseSender shows a client's publish form.
func (s *Session) ChooseSender(name string) {
	s.Sender, s.Tab, s.Refusal = name, PublishTab, nil
}

// Publish sends what the publish form holds, and returns the new message's id,
// or "" if the form has a fault.
func (s *Session) Publish() (id string) {
	draft := s.Outbox()
	step, faults := draft.Step()
	if s.Refusal = firstFault(draft, faults); s.Refusal != nil {
		return ""
	}
	numbered := step.Body == s.template(s.Sender).Body
	id = s.Take(step).ID
	if numbered && step.BodyBase64 == nil {
		draft.Set("body", s.template(s.Sender).Body)
	}
	return id
}
