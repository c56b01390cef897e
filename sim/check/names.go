package check

import (
	"fmt"
	"slices"

	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

func (t *traffic) observeNames(r *scenario.Event) {
	const most = 50 // as each is compared with every name
	if r.Client == "" || len(t.missing) == most {
		return
	}
	if n, missed := explain.Missing(r); missed && !slices.Contains(t.missing, n) {
		t.missing = append(t.missing, n)
	}
}

// checkNames finds the missing queues and exchanges whose names are close to that of another.
func checkNames(s *timeline.State, missing []scenario.Node) (found []Finding) {
	for _, n := range missing {
		moves := func(c *timeline.Client) bool { // which checkRules reports
			return c.Worker != nil && slices.ContainsFunc(c.Worker.Definition.Rules, func(r scenario.Rule) bool { return r.To == n.Name })
		}
		if guess := explain.NearName(s, n); guess != "" && !slices.ContainsFunc(s.Clients, moves) {
			found = append(found, Finding{"misspelt-name", scenario.Node{Kind: n.Kind, Name: guess},
				fmt.Sprintf("A client used the %s %s, which does not exist. %s", n.Kind, explain.Name(n.Name), explain.Meant(s, n)),
				"Correct the name, or declare the " + n.Kind + "."})
		}
	}
	return found
}

// meant is a sentence to append about a missing node, if another has nearly its name.
func meant(s *timeline.State, kind, name string) string {
	if text := explain.Meant(s, scenario.Node{Kind: kind, Name: name}); text != "" {
		return " " + text
	}
	return ""
}
