package session

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// Apply writes the draft into the selection's definition, and replays: what if it
// had been so from the start? A declaration that the broker would refuse is not
// written, as its node would vanish with it.
func (s *Session) Apply() {
	before := s.Scenario()
	delete(s.unapplied, s.Selected)
	if s.apply(); s.Refusal != nil && s.Scenario() == before {
		s.unapplied[s.Selected] = unapplied{s.Draft, s.Definition(), s.Refusal}
	}
}

// unapplied is a draft with a fault. It comes back with its node, unless the node
// has changed meanwhile, so that the good fields beside the bad one are not lost.
type unapplied struct {
	draft   *form.Draft
	of      *scenario.Step
	refusal error
}

// Unapplied reports whether the selection's form holds something that could not be applied.
func (s *Session) Unapplied() bool {
	kept, ok := s.unapplied[s.Selected]
	return ok && reflect.DeepEqual(kept.of, s.Definition())
}

func (s *Session) apply() {
	step, faults := s.Draft.Step()
	if s.Refusal = firstFault(s.Draft, faults); s.Refusal != nil {
		return
	}
	// The draft may have been opened under an earlier name.
	edited, i := s.Scenario(), s.DefinitionIndex()
	step = named(step, s.Selected)
	switch {
	case i < 0:
		edited, i = edited.Declare(step)
	case !sameStep(edited.Steps[i], step):
		edited = edited.Replace(i, step)
	}
	selected := s.Selected
	if name := s.Draft.Text(form.Rename); s.Draft.Has(form.Rename) {
		if edited, s.Refusal = edited.Rename(selected, name); s.Refusal != nil {
			return
		}
		selected.Name = name
	}
	if edited == s.Scenario() {
		return
	}
	if !step.Sends() {
		if s.Refusal = s.refusalOf(edited, i); s.Refusal != nil {
			return
		}
	}
	if s.Selected = selected; s.Lesson == nil {
		s.Change(edited)
		return
	}
	s.replay(edited)
	s.Refusal = s.judge()
}

func named(step scenario.Step, n scenario.Node) scenario.Step {
	alone := &scenario.Scenario{Steps: []scenario.Step{step}}
	if renamed, err := alone.Rename(step.Defines(), n.Name); err == nil {
		return renamed.Steps[0]
	}
	return step
}

func sameStep(a, b scenario.Step) bool { return reflect.DeepEqual(a, b) }

func firstFault(d *form.Draft, faults map[string]error) (first error) {
	for _, f := range d.Fields {
		first = cmp.Or(first, faults[f.Name])
	}
	return cmp.Or(first, faults[""])
}

// refusalOf returns why the step at index i of an edit fails, if it does.
func (s *Session) refusalOf(edited *scenario.Scenario, i int) (refusal error) {
	if err := edited.ValidateEdit(s.Scenario()); err != nil {
		return err
	}
	start := *edited
	start.Steps = edited.Steps[:i+1]
	err := start.Start(scenario.Options{MaxEvents: timeline.Window, OnEvent: func(e *scenario.Event) {
		if e.Err != nil && e.Step == i+1 {
			refusal = e.Err
		}
	}}).Finish()
	if errors.Is(err, sim.ErrLimit) { // the replay will show it
		err = nil
	}
	return cmp.Or(refusal, err)
}

// Delete removes the selection from the scenario, as if it had never been there.
func (s *Session) Delete() {
	switch i := s.DefinitionIndex(); {
	case !s.Deletable():
		return
	case s.Selected.Kind == scenario.BindingNode:
		s.Change(s.Scenario().RemoveStep(i))
	default:
		s.Change(s.Scenario().Remove(s.Selected))
	}
	s.Selected, s.Draft = scenario.Node{}, nil
}

// Deletable reports whether the scenario has steps for the selection.
func (s *Session) Deletable() bool {
	return s.Lesson == nil && s.Selected.Name != "" && s.Scenario().Uses(s.Selected)
}

// Retitle sets the scenario's title and description.
func (s *Session) Retitle(title, description string) {
	if edited := *s.Scenario(); edited.Title != title || edited.Description != description {
		edited.Title, edited.Description = title, description
		s.remember()
		s.Relabel(&edited)
	}
}

// Rewrite replaces the scenario with one that was typed as JSON.
func (s *Session) Rewrite(file string) error {
	edited, err := scenario.Parse([]byte(file))
	if err == nil {
		s.Change(edited)
		s.Selected, s.Draft = scenario.Node{}, nil
	}
	return err
}
