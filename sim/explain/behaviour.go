package explain

import (
	"fmt"
	"strconv"

	"github.com/amqplay/amqplay/sim/scenario"
)

// Behaviour says what a producer or worker does, to follow its name.
func Behaviour(s *scenario.Step) string {
	if s.Op == scenario.ProducerStart {
		return produces(s)
	}
	pace := "handles each message at once"
	if s.WorkMs > 0 {
		pace = "takes " + Duration(scenario.Millis(s.WorkMs)) + " for each message"
	}
	habits := []string{pace}
	for _, rule := range s.Rules {
		habits = append(habits, follows(rule))
		if rule.Always() {
			return list(habits)
		}
	}
	return list(append(habits, "acks"+when(len(s.Rules) > 0, " the rest")))
}

func produces(s *scenario.Step) string {
	to := " to " + Exchange(s.Exchange)
	switch {
	case s.EveryMs > 0:
		return "sends " + Count(int(max(s.Burst, 1)), "message") + to + " every " + Duration(scenario.Millis(s.EveryMs)) +
			when(s.Count > 0, fmt.Sprintf(", %d in all", s.Count))
	case s.Count > 0:
		return "sends " + Count(int(s.Count), "message") + to + " at once"
	}
	return "is ready to publish" + to
}

func follows(rule scenario.Rule) string {
	what := "every message"
	if rule.BodyContains != "" {
		what = "those that contain " + strconv.Quote(rule.BodyContains)
	}
	return rule.Then + "s " + what + when(rule.FirstAttempts > 0, " for the first "+Count(int(rule.FirstAttempts), "attempt"))
}
