package session

import (
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// This file is what the user does at the present moment, as a client of the broker.

// Take adds a step at the present moment.
func (s *Session) Take(step scenario.Step) scenario.Step {
	edited, i := s.Scenario().Insert(s.Present(), step)
	if s.Refusal = edited.ValidateEdit(s.Scenario()); s.Refusal == nil {
		s.remember()
		s.Act(edited)
	}
	return edited.Steps[i]
}

// You is the client that gets messages by hand.
const You = "you"

// Get takes the head of a queue by hand, to be settled by hand.
func (s *Session) Get(queue string) {
	s.Take(scenario.Step{Op: scenario.Get, Client: You, Queue: queue})
}

// Settleable reports whether r is a delivery that waits for the user's decision.
func (s *Session) Settleable(r *timeline.Record) bool {
	if r == nil || r.Kind != sim.Delivered || r.AutoAck {
		return false
	}
	worker := s.State().Client(r.Client).Worker
	return worker == nil || worker.Definition.Manual
}

// Settle acks or rejects the selected message, by its id so that the step
// survives edits to earlier ones.
func (s *Session) Settle(op scenario.Op, requeue bool) {
	if r := s.Message(); s.Settleable(r) {
		s.Take(scenario.Step{Op: op, Client: r.Client, Message: r.Message.ID, Attempt: uint32(r.Copy.Attempt), Queue: r.Queue, Requeue: requeue})
	}
}
