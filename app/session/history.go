package session

import (
	"slices"
	"time"

	"github.com/amqplay/amqplay/sim/check"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// undoDepth bounds the memory that old versions of a scenario take.
const undoDepth = 200

// history is the scenario's earlier versions, and what is derived from the present one.
type history struct {
	undo, redo []*scenario.Scenario

	before   []*timeline.Record // the run that the last change replaced, until it is compared
	totals   Totals             // of that run
	changes  *Effect
	checked  *scenario.Scenario
	findings []check.Finding
}

func (s *Session) remember() {
	s.undo, s.redo = append(s.undo[max(len(s.undo)-undoDepth+1, 0):], s.Scenario()), nil
}

// Change switches to a scenario with another past, as one step of undo.
func (s *Session) Change(edited *scenario.Scenario) {
	s.remember()
	s.revise(edited)
}

func (s *Session) revise(edited *scenario.Scenario) {
	old := s.Scenario()
	if s.changes = nil; !s.Seeking() { // or else the last run that the user saw is the one before
		s.before, s.totals = slices.Concat(s.Past(), s.Future()), s.total()
	}
	s.Revise(edited)
	// A publish form starts from its producer's defaults, so it follows when they change.
	for sender := range s.outbox {
		n := scenario.Node{Kind: scenario.ProducerNode, Name: sender}
		if i, j := old.Find(n), edited.Find(n); i < 0 || j < 0 || !sameStep(old.Steps[i], edited.Steps[j]) {
			delete(s.outbox, sender)
		}
	}
	if senders := s.Senders(); !slices.Contains(senders, s.Sender) {
		s.Sender = senders[0]
	}
}

// CanUndo reports whether there is a change to take back.
func (s *Session) CanUndo() bool { return len(s.undo) > 0 }

// CanRedo reports whether a change has been taken back.
func (s *Session) CanRedo() bool { return len(s.redo) > 0 }

// Undo takes back the last change to the scenario, of whatever kind.
func (s *Session) Undo() { s.travel(&s.undo, &s.redo) }

// Redo makes the change again that Undo took back.
func (s *Session) Redo() { s.travel(&s.redo, &s.undo) }

func (s *Session) travel(from, to *[]*scenario.Scenario) {
	n := len(*from)
	if n == 0 || s.Lesson != nil {
		return
	}
	target := (*from)[n-1]
	*from, *to = (*from)[:n-1], append(*to, s.Scenario())
	s.revise(target)
	if s.Selected.Kind != scenario.MessageNode && s.Layout().Node(s.Selected) == nil && target.Find(s.Selected) < 0 {
		s.Selected = scenario.Node{}
	}
	s.SelectNth(0)
}

// Effect is what turned out differently after a change.
type Effect struct {
	Changes []explain.Change

	// Of a long run only the latest messages are compared, so there the totals say more.
	Partial     bool
	Now, Before Totals
}

// Totals count the messages that have ended by a time.
type Totals struct {
	At         time.Duration
	Done, Lost int
}

func (s *Session) total() Totals { return Totals{s.Now(), s.State().Done.Count, s.State().Lost.Count} }

// Effect returns that of the last change, or nil if there is nothing to compare.
func (s *Session) Effect() *Effect {
	if s.before != nil && !s.Seeking() {
		after := slices.Concat(s.Past(), s.Future())
		if slices.ContainsFunc(s.before, (*timeline.Record).Places) && len(after) > 0 {
			// A run that goes on is known only so far, and the two are compared up to there.
			until := max(s.before[len(s.before)-1].At, after[len(after)-1].At)
			if !s.Finished() {
				until = min(s.before[len(s.before)-1].At, after[len(after)-1].At) - 1
			}
			s.changes = &Effect{explain.Changes(s.before, after, until), s.before[0].Index+after[0].Index > 0, s.total(), s.totals}
		}
		s.before = nil
	}
	return s.changes
}

// Findings returns what the checks say of the scenario.
func (s *Session) Findings() []check.Finding {
	if s.checked != s.Scenario() && !s.Seeking() {
		s.checked, s.findings = s.Scenario(), check.Timeline(s.Timeline)
	}
	return s.findings
}
