package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/sim/scenario"
)

// restorer is the client that publishes what a recording finds in its queues.
const restorer = "(earlier)"

// publishRestored changes the steps with which a recording may begin, and which no real broker
// has, into what comes nearest: each message is published to its queue again, oldest first.
func publishRestored(s *scenario.Scenario, notes *code.Notes) *scenario.Scenario {
	restores := func(step scenario.Step) bool { return step.Op == scenario.Restore && step.State != nil }
	if !slices.ContainsFunc(s.Steps, restores) {
		return s
	}
	notes.Add("The recording begins in mid-run, and no real broker can be put in that state (broker.restore). " +
		"The replay publishes the messages that the queues held again, through the default exchange. " +
		"Their old routes, ages and deliveries are left out, so the run may go otherwise than it was recorded.")
	changed, steps := *s, slices.Clone(s.Steps)
	var places []int // of the messages in this row of restores
	var messages []scenario.Step
	flush := func() {
		slices.SortStableFunc(messages, func(a, b scenario.Step) int { return cmp.Compare(a.State.Place, b.State.Place) })
		for i, place := range places {
			steps[place] = republish(&messages[i])
		}
		places, messages = nil, nil
	}
	for i, step := range steps {
		switch {
		case !restores(step):
			flush()
		case step.ID != "":
			places, messages = append(places, i), append(messages, step)
		case step.Client != "" || step.Queue != "":
			steps[i] = scenario.Step{Op: scenario.Wait}
		} // what is left makes the simulator name queues as it did in the recording
	}
	flush()
	changed.Steps = steps
	return &changed
}

// republish returns the publish for a restored message, without what the broker has acted on already.
func republish(restore *scenario.Step) scenario.Step {
	p := restore.Properties
	p.UserID, p.Headers = "", maps.Clone(p.Headers)
	delete(p.Headers, "CC")
	return scenario.Step{
		Op: scenario.Publish, Client: restorer, ID: restore.ID, RoutingKey: restore.Queue,
		Properties: p, Body: restore.Body, BodyBase64: restore.BodyBase64, Padding: restore.Padding,
	}
}
