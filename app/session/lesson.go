package session

import (
	"time"

	"github.com/amqplay/amqplay/export"
	"github.com/amqplay/amqplay/lessons"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Phase is how far the learner has come in a lesson.
type Phase int

// The phases, in order.
const (
	Predicting Phase = iota
	Watching         // the first run, which pauses at each cue
	Reviewing        // the run is over, and has settled the prediction
	Fixing
	Solved
)

func (p Phase) String() string { return [...]string{"predict", "watch", "review", "fix", "solved"}[p] }

// Lesson is the state of a lesson.
type Lesson struct {
	*lessons.Challenge
	Phase    Phase
	Cue      int               // how many cues the first run has passed
	Verdicts []lessons.Verdict // on the present settings
	Checked  bool              // whether the learner has asked for a verdict on them

	original *scenario.Scenario
	watched  time.Duration // how far the run with the present settings has been played
}

// Editable returns the fields of a node that the learner may change by now.
func (l *Lesson) Editable(n scenario.Node) []string {
	if l.Phase < Fixing {
		return nil
	}
	return l.Challenge.Editable(n)
}

// Ticked reports whether a goal shows as met: the run has got to it, or the learner has asked.
func (l *Lesson) Ticked(goal int) bool {
	return goal < len(l.Verdicts) && l.Verdicts[goal].Met && (l.Checked || l.Verdicts[goal].At <= l.watched)
}

// Ticks returns how many goals show as met.
func (l *Lesson) Ticks() (n int) {
	for i := range l.Goals {
		if l.Ticked(i) {
			n++
		}
	}
	return n
}

// Predict starts the first run, once the learner has committed to an answer.
func (s *Session) Predict() {
	if s.Lesson.Phase == Predicting {
		s.Lesson.Phase = Watching
		s.replay(s.Lesson.original)
		s.Follow()
	}
}

// Proceed plays on from a pause, skips to the next one, or opens the challenge.
func (s *Session) Proceed() {
	l := s.Lesson
	phase, cue := l.Phase, l.Cue
	switch s.Follow(); {
	case l.Phase != phase || l.Cue != cue: // it has just paused, and the learner has yet to see why
	case l.Phase == Watching && s.Playing:
		s.skipToStop()
	case l.Phase == Watching:
		s.Playing = true
	case l.Phase == Reviewing:
		l.Phase = Fixing
		// Where there is a choice of what to change, making it is part of the challenge.
		if s.Select(scenario.Node{}, ""); len(l.Edit) == 1 {
			s.Select(l.Edit[0].Node, "")
		}
	}
	s.Follow()
}

func (s *Session) skipToStop() {
	s.Playing = false
	s.JumpTo(s.StopAt)
}

// Follow brings the lesson up to the player's present moment.
func (s *Session) Follow() {
	l := s.Lesson
	// With nothing left to happen, the clock would never get there.
	if l.Phase == Watching && s.Playing && !s.Active() {
		s.skipToStop()
	}
	l.watched = max(l.watched, s.Now())
	switch l.Phase {
	case Watching, Reviewing:
		s.followCues()
	case Fixing, Solved:
		if l.Phase = Fixing; l.Ticks() == len(l.Goals) {
			l.Phase = Solved
		}
	}
}

func (s *Session) followCues() {
	l := s.Lesson
	// The pause comes a moment after its cue, when all that happens then has played out.
	pause := func(cue int) time.Duration { return scenario.Millis(l.Cues[cue].AtMs + 1) }
	passed := 0
	for passed < len(l.Cues) && pause(passed) <= s.Now() {
		passed++
	}
	if passed != l.Cue && passed > 0 {
		s.Select(l.Cues[passed-1].Point, "")
	}
	if l.Cue, s.StopAt = passed, l.original.Duration(); s.Now() >= s.StopAt {
		l.Phase = Reviewing
	} else if l.Phase == Watching && passed < len(l.Cues) {
		s.StopAt = pause(passed)
	}
}

func (s *Session) judge() (err error) {
	s.Lesson.Checked, s.Lesson.watched = false, 0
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

// Built returns the Go for a node that the learner may edit, or nothing while it is as it was.
func (s *Session) Built(n scenario.Node) string {
	was, is := s.Lesson.original, s.Scenario()
	step := is.Steps[is.Find(n)]
	// As files, an empty table and none are the same.
	file := func(step scenario.Step) string {
		data, _ := (&scenario.Scenario{Steps: []scenario.Step{step}}).Marshal() // the step is valid
		return string(data)
	}
	if file(step) == file(was.Steps[was.Find(n)]) {
		return ""
	}
	return export.Snippet("go", &step).String()
}
