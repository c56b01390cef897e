package session

import (
	"github.com/amqplay/amqplay/lessons"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Lesson is the state of a lesson's challenge.
type Lesson struct {
	*lessons.Challenge
	Verdicts []lessons.Verdict // on the present settings
	Checked  bool              // whether the learner has asked for a verdict on them
	original *scenario.Scenario
}

func (s *Session) judge() (err error) {
	s.Lesson.Checked = false
	s.Lesson.Verdicts, err = s.Lesson.Judge(s.Lesson.original, s.Scenario())
	return err
}

// replay plays a scenario from the start.
func (s *Session) replay(sc *scenario.Scenario) {
	s.Restart()
	s.Revise(sc)
	s.Playing = true
}

// Check gives the verdict, and plays the run that it is based on: the lesson's own
// traffic with the learner's settings, those still in the form too.
func (s *Session) Check() {
	if s.Draft != nil {
		if s.Apply(); s.Refusal != nil {
			s.Tab = SelectionTab
			return
		}
	}
	s.replay(s.Lesson.Apply(s.Lesson.original, s.Scenario()))
	s.Lesson.Checked = true
}

// Reset takes back all that the learner has changed.
func (s *Session) Reset() {
	s.replay(s.Lesson.original)
	s.Playing = false
	s.Select(s.Selected, "")
	s.Refusal = s.judge()
}
