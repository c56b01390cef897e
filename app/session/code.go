package session

import (
	"strconv"
	"strings"

	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/export/golang"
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

// Snippet returns the Go for the visible tab, as its form stands. It is nil if
// there is none.
func (s *Session) Snippet() golang.Code {
	step := s.Definition()
	if draft := s.Form(); draft != nil {
		typed, _ := draft.Step()
		step = &typed
	}
	if step == nil {
		step = s.implied()
	}
	if step == nil {
		return nil
	}
	code := golang.Snippet(step)
	for i := range s.Scenario().Steps {
		bind := &s.Scenario().Steps[i]
		if bind.Op == scenario.QueueBind && step.Op == scenario.QueueDeclare && bind.Queue == step.Queue ||
			bind.Op == scenario.ExchangeBind && step.Op == scenario.ExchangeDeclare && bind.Destination == step.Exchange {
			code = append(append(code, golang.Line{}), golang.Snippet(bind)...)
		}
	}
	return code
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
