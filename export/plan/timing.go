package plan

import (
	"cmp"
	"fmt"
	"time"

	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
)

// noteTiming warns of a deadline that the time real steps take could move past a step.
func (p *Plan) noteTiming(s *scenario.Scenario, ownSteps int) {
	const slack, perStep = 200 * time.Millisecond, 5 * time.Millisecond
	var behind, furthest time.Duration
	for i, a := range p.Actions {
		switch {
		case a.Op != scenario.Wait:
			behind += perStep
		case s.Recorded: // whose waits may be too short to catch up in
			behind = max(behind-scenario.Millis(a.Ms), 0)
		default:
			behind = 0
		}
		if p.Rests(i) {
			behind += restMs * time.Millisecond
		}
		furthest = max(furthest, behind)
	}
	margin := slack + furthest
	step, tight := s.TooClose(margin)
	if !tight {
		return
	}
	place := "the end at " + explain.Clock(s.Duration())
	switch {
	case step > ownSteps:
	case s.Steps[step-1].Op != scenario.Wait:
		place = fmt.Sprintf("%s (step %d)", whatAndWhen(s.Steps[:step]), step)
	default:
		// Producers and workers act during a wait. As plain steps, their actions can be told apart.
		flat := *s
		flat.Recorded, flat.Steps = true, make([]scenario.Step, len(p.Actions)) // only a recording may have a producer's ids
		for i := range p.Actions {
			flat.Steps[i] = p.Actions[i].Step
			flat.Steps[i].Message = ""
		}
		if action, tight := flat.TooClose(margin); tight && flat.Steps[action-1].Op != scenario.Wait {
			place = fmt.Sprintf("%s (during step %d)", whatAndWhen(flat.Steps[:action]), step)
		}
	}
	p.Notes = append(p.Notes, fmt.Sprintf("The timing is too tight to replay for certain: a deadline lies within %d ms of %s, "+
		"and real steps take time. The broker may decide it the other way.", margin.Milliseconds(), place))
}

// whatAndWhen says what the last of the steps is and when it comes, as the page shows no step numbers.
func whatAndWhen(steps []scenario.Step) string {
	s := &steps[len(steps)-1]
	var what string
	switch name := cmp.Or(s.Queue, s.Exchange, s.Name); {
	case s.Op == scenario.Publish && s.ID != "":
		what = "publish of " + explain.Name(s.ID)
	case s.Op == scenario.ProducerStart, s.Op == scenario.WorkerStart:
		what = "start of " + explain.Name(s.By())
	case s.Op == scenario.Get:
		what = "get from " + explain.Name(s.Queue)
	case s.Op == scenario.Restart:
		what = "restart"
	case name != "":
		what = string(s.Op) + " of " + explain.Name(name)
	default:
		what = string(s.Op) + " by " + explain.Name(s.By())
	}
	return "the " + what + " at " + explain.Clock((&scenario.Scenario{Steps: steps}).Duration())
}
