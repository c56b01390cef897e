package session

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Form returns the draft on the visible tab, or nil.
func (s *Session) Form() *form.Draft {
	switch s.Tab {
	case PublishTab:
		return s.Outbox()
	case SelectionTab:
		return s.Draft
	}
	return nil
}

// Subject returns the step whose code the visible tab shows, as its form stands, or nil.
func (s *Session) Subject() *scenario.Step {
	switch draft := s.Form(); {
	case draft != nil:
		typed, _ := draft.Step()
		if s.Tab == SelectionTab {
			typed = named(typed, s.Selected)
		}
		return &typed
	case s.Tab != SelectionTab:
		return nil
	}
	return cmp.Or(s.Definition(), s.implied())
}

// implied returns the step behind a selection that has no definition of its own.
func (s *Session) implied() *scenario.Step {
	n, steps := s.Selected, s.Scenario().Steps
	if i := strings.LastIndex(n.Name, "#"); n.Kind == scenario.MessageNode && i >= 0 {
		number, _ := strconv.Atoi(n.Name[i+1:])
		if p := s.Scenario().Find(scenario.Node{Kind: scenario.ProducerNode, Name: n.Name[:i]}); p >= 0 {
			step := steps[p].Publishing(s.Scenario().Seed, number)
			return &step
		}
	}
	for i := range steps {
		takes := steps[i].Op == scenario.Consume || steps[i].Op == scenario.Get
		if steps[i].By() == n.Name && (n.Kind == scenario.ConsumerNode && takes || n.Kind == scenario.ProducerNode && steps[i].Op == scenario.Publish) {
			return &steps[i]
		}
	}
	return nil
}
