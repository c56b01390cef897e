package design

import (
	"cmp"
	"slices"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Portable returns a scenario without what no exported program does, and notes each change.
// An export is made from a run of this, so that it predicts what its program will really see.
// Each step keeps its number.
func Portable(s *scenario.Scenario, notes *code.Notes) *scenario.Scenario {
	changes := func(step scenario.Step) bool {
		return step.Op == scenario.Alarm || step.User != "" || step.EmptyProperties != 0
	}
	if !slices.ContainsFunc(s.Steps, changes) { // a copy of a long scenario is large
		return s
	}
	portable := *s
	portable.Steps = slices.Clone(s.Steps)
	users := map[string]string{} // by client
	for i := range portable.Steps {
		step := &portable.Steps[i]
		switch step.Op {
		case scenario.Alarm:
			*step = scenario.Step{Op: scenario.Wait}
			notes.Add("Each broker.alarm is left out, as an alarm blocks every publisher on the broker. What it held up is sent at once.")
		case scenario.Stall:
			*step = scenario.Step{Op: scenario.Wait}
			notes.Add("Each channel.stall is left out, with its delivery_tag: a client reads as fast as it can.")
		case scenario.ConnectionOpen:
			users[step.By()], step.User = step.User, ""
		case scenario.Close, scenario.Drop:
			delete(users, step.By())
		}
		if user := cmp.Or(users[step.By()], User); user != User {
			notes.List("Every client connects as the user of AMQP_URL, who also stands in user_id for", user)
			if step.Properties.UserID == user {
				step.Properties.UserID = User
			}
		}
		if step.EmptyProperties != 0 {
			notes.List("Properties that are present but empty (empty_properties) are left out, as amqp091-go cannot send them", step.EmptyProperties.Names()...)
			step.EmptyProperties = 0
		}
	}
	return &portable
}
