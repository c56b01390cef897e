package reference

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
)

func load(t *testing.T) []Section {
	t.Helper()
	sections, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	return sections
}

func TestEachScenarioShowsItsEntry(t *testing.T) {
	ids := map[string]bool{}
	for _, section := range load(t) {
		for _, e := range section.Entries {
			if e.Summary == "" || e.Scenario == nil || ids[e.ID] {
				t.Errorf("%s needs a line of help, a scenario in reference.yaml and a name of its own", e.Name)
				continue
			}
			ids[e.ID] = true

			file, err := e.Scenario.Marshal()
			if err != nil {
				t.Fatal(err)
			}
			shown := []string{string(file)}
			var advice []string
			if err := e.Scenario.Play(scenario.Options{OnEvent: func(event *scenario.Event) {
				if event.Err != nil {
					advice = append(advice, explain.Advice(event.Err))
				} else if event.Message != nil {
					shown = append(shown, fmt.Sprintf("%q", event.Message.Headers.Keys()))
				}
			}}); err != nil {
				t.Errorf("%s: %v", e.Name, err)
			}
			switch {
			case section.Kind == "error" && !slices.Contains(advice, e.Summary):
				t.Errorf("the scenario for %s leads to %q", e.Name, advice)
			case section.Kind != "error" && !strings.Contains(strings.Join(shown, ""), `"`+strings.TrimSuffix(e.Name, "*")):
				t.Errorf("the scenario for %s does not use it", e.Name)
			}
		}
	}
}

func TestEveryFieldOfAMessageQueueOrExchangeHasAnEntry(t *testing.T) {
	sections := load(t)
	for _, op := range []scenario.Op{scenario.Publish, scenario.QueueDeclare, scenario.ExchangeDeclare} {
		for _, f := range form.New(scenario.Step{Op: op}, nil).Fields {
			found := slices.ContainsFunc(sections, func(s Section) bool {
				return slices.ContainsFunc(s.Entries, func(e Entry) bool { return e.Name == f.Name && e.Summary == f.Help })
			})
			if !found && f.Name != form.Rename && f.Name != "arguments" {
				t.Errorf("no entry has the help that the form for %s gives on %s", op, f.Name)
			}
		}
	}
}
