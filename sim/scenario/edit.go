package scenario

import (
	"slices"
	"time"
)

func (s *Scenario) withSteps(steps []Step) *Scenario {
	edited := *s
	edited.Steps = steps
	return &edited
}

// Replace returns the scenario with another step at index i.
func (s *Scenario) Replace(i int, step Step) *Scenario {
	steps := slices.Clone(s.Steps)
	steps[i] = step
	return s.withSteps(steps)
}

// Insert returns the scenario with step taken at the given time, after the steps
// that are taken then already, and the step's index. Later steps keep their times.
func (s *Scenario) Insert(at time.Duration, step Step) (edited *Scenario, index int) {
	steps := make([]Step, 0, len(s.Steps)+3)
	left, rest := uint64(at.Milliseconds()), s.Steps
	for len(rest) > 0 && rest[0].Ms <= left {
		steps, left, rest = appendStep(steps, rest[0]), left-rest[0].Ms, rest[1:]
	}
	steps = append(appendStep(steps, Step{Op: Wait, Ms: left}), step)
	index = len(steps) - 1
	if len(rest) > 0 {
		steps = append(append(steps, Step{Op: Wait, Ms: rest[0].Ms - left}), rest[1:]...)
	}
	return s.withSteps(steps).withIDs(), index
}

// Until returns the scenario with a last wait that makes it at least d long.
func (s *Scenario) Until(d time.Duration) *Scenario {
	extra := max(d-s.Duration(), 0)
	return s.withSteps(appendStep(slices.Clone(s.Steps), Step{Op: Wait, Ms: uint64(extra.Milliseconds())}))
}

// Tidy returns the scenario with waits in a row merged and every message named.
func (s *Scenario) Tidy() *Scenario {
	waited := false
	if !s.has(func(step *Step) bool {
		untidy := step.Op == Wait && (waited || step.Ms == 0)
		waited = step.Op == Wait
		return untidy
	}) {
		return s.withIDs()
	}
	steps := make([]Step, 0, len(s.Steps))
	for _, step := range s.Steps {
		steps = appendStep(steps, step)
	}
	return s.withSteps(steps).withIDs()
}

// appendStep merges waits in a row, and leaves out empty ones.
func appendStep(steps []Step, step Step) []Step {
	switch n := len(steps); {
	case step.Op == Wait && step.Ms == 0:
		return steps
	case step.Op == Wait && n > 0 && steps[n-1].Op == Wait:
		steps[n-1].Ms += step.Ms
		return steps
	}
	return append(steps, step)
}

// withIDs gives each publish that lacks an id the first free one of A, B, … Z, AA, AB, …
func (s *Scenario) withIDs() *Scenario {
	lacksID := func(step *Step) bool { return step.Op == Publish && step.ID == "" }
	if !s.has(lacksID) {
		return s
	}
	steps, used := slices.Clone(s.Steps), map[string]bool{"": true}
	for i := range steps {
		used[steps[i].ID] = true
	}
	n := 0
	for i := range steps {
		if !lacksID(&steps[i]) {
			continue
		}
		for used[steps[i].ID] {
			n++
			steps[i].ID = letters(n)
		}
	}
	return s.withSteps(steps)
}

// has is slices.ContainsFunc without a copy of each step, as steps are large.
func (s *Scenario) has(matches func(*Step) bool) bool {
	for i := range s.Steps {
		if matches(&s.Steps[i]) {
			return true
		}
	}
	return false
}

func letters(n int) (id string) {
	for ; n > 0; n = (n - 1) / 26 {
		id = string(rune('A'+(n-1)%26)) + id
	}
	return id
}
