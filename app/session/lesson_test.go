package session_test

import (
	"strings"
	"testing"
	"time"

	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/lessons/course"
	"github.com/amqplay/amqplay/sim/scenario"
)

func openLessons(t *testing.T, each func(*course.Lesson, *session.Session)) {
	t.Helper()
	all, err := course.Load(course.Builtin)
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range all {
		file, _ := l.Scenario.Marshal()
		s, err := session.Open(session.Page{Scenario: file, Challenge: &l.Challenge.Challenge})
		if err != nil {
			t.Fatal(err)
		}
		each(l, s)
	}
}

// playOn gives the player frames for as long as it wants them, as the page does.
func playOn(s *session.Session) {
	for s.Active() {
		s.Frame(70 * time.Millisecond)
		s.Follow()
	}
}

func TestTheFirstRunPausesAtEachNote(t *testing.T) {
	openLessons(t, func(l *course.Lesson, s *session.Session) {
		s.Predict()
		for _, note := range l.Watch {
			playOn(s)
			if s.Lesson.Phase != session.Watching || s.Now() != scenario.Millis(note.AtMs+1) || s.Selected != note.Point || s.Draft != nil {
				t.Errorf("%s: for the note at %d ms, it is in %s at %s, with %s selected", l.Slug, note.AtMs, s.Lesson.Phase, s.Now(), s.Selected)
			}
			s.Proceed()
		}
		if playOn(s); s.Lesson.Phase != session.Reviewing {
			t.Errorf("%s: the run ends in %s at %s", l.Slug, s.Lesson.Phase, s.Now())
		}
	})
}

func TestSkippingAheadMissesNoNote(t *testing.T) {
	openLessons(t, func(l *course.Lesson, s *session.Session) {
		// The run gets to its pause just before the press, and the page has not followed yet.
		for s.Predict(); s.Playing; {
			s.Frame(70 * time.Millisecond)
		}
		if s.Proceed(); s.Playing || s.Lesson.Cue != 1 {
			t.Errorf("%s: it is at note %d, and playing is %t", l.Slug, s.Lesson.Cue, s.Playing)
		}
	})
}

func TestGoalsTickAsTheRunReachesThem(t *testing.T) {
	openLessons(t, func(l *course.Lesson, s *session.Session) {
		if l.Slug != "priority-is-ignored" {
			return
		}
		for s.Predict(); s.Lesson.Phase < session.Fixing; {
			s.Proceed()
		}
		worker := l.Challenge.Edit[0].Node
		if s.Lesson.Ticks() != 1 || s.Built(worker) != "" {
			t.Fatalf("before any change, %d goals are ticked, and the learner has built %q", s.Lesson.Ticks(), s.Built(worker))
		}
		s.Select(worker, "")
		s.Draft.Set("prefetch_count", "1")
		s.Apply()
		for ticks, at := range []time.Duration{time.Second, 2 * time.Second, 6 * time.Second} {
			s.JumpTo(at)
			if s.Follow(); s.Lesson.Ticks() != ticks {
				t.Errorf("at %s, %d goals are ticked", at, s.Lesson.Ticks())
			}
		}
		if s.Lesson.Phase != session.Solved || !strings.Contains(s.Built(worker), "ch.Qos(") {
			t.Errorf("it ends in %s, with the code %q", s.Lesson.Phase, s.Built(worker))
		}
		s.Reset()
		if s.Follow(); s.Lesson.Phase != session.Fixing || s.Built(worker) != "" {
			t.Errorf("after a reset it is in %s, with the code %q", s.Lesson.Phase, s.Built(worker))
		}
	})
}
