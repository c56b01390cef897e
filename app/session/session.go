// Package session is the state of one open page: the scenario being played, what
// is selected, and what is being typed. Views draw it and call its methods. It
// knows nothing of the browser, so it is tested natively.
package session

import (
	"context"
	"encoding/json"

	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/app/player"
	"github.com/amqplay/amqplay/lessons"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// Page is what a page's HTML hands to its session.
type Page struct {
	Scenario  json.RawMessage    `json:"scenario"`
	Challenge *lessons.Challenge `json:"challenge,omitempty"` // on a lesson's page
}

// Tab is a page of the side panel.
type Tab string

// The tabs.
const (
	SelectionTab Tab = "selection"
	PublishTab   Tab = "publish"
	CodeTab      Tab = "code"
	ChecksTab    Tab = "checks"
)

// Session is the state of one open page.
type Session struct {
	*player.Player
	Lesson *Lesson // nil in the playground
	Tab    Tab

	Selected  scenario.Node
	Draft     *form.Draft // of the selection's definition; nil if there is nothing to edit
	inQueue   string      // which copy of a selected message is meant
	ordinal   int         // which of several bindings between the same two nodes
	unapplied map[scenario.Node]unapplied
	Trial     Trial // for a selected exchange

	Sender  string // the client that publishes
	outbox  map[string]*form.Draft
	Refusal error  // why the visible form's step was not taken
	Filter  Filter // of the log
	Camera

	history
}

// Open starts the session for a page.
func Open(page Page) (*Session, error) {
	sc, err := scenario.Parse(page.Scenario)
	if err != nil {
		return nil, err
	}
	s := New(context.Background(), sc)
	if page.Challenge == nil {
		s.Playing = true
		return s, nil
	}
	s.Lesson = &Lesson{Challenge: page.Challenge, original: s.Scenario()}
	s.Tab, s.StopAt = SelectionTab, sc.Duration()
	return s, s.judge()
}

// New starts a playground's session, paused at the scenario's beginning.
func New(ctx context.Context, sc *scenario.Scenario) *Session {
	s := &Session{Player: player.New(ctx, sc), Tab: PublishTab, outbox: map[string]*form.Draft{}, unapplied: map[scenario.Node]unapplied{}}
	if s.Sender = s.Senders()[0]; len(sc.Steps) == 0 || sc.Description != "" {
		s.Tab = SelectionTab
	}
	return s
}

// Select shows a node or a message in the side panel. queue tells the copies of
// a message apart.
func (s *Session) Select(n scenario.Node, queue string) {
	if s.Tab != CodeTab { // which marks the selection's lines
		s.Tab = SelectionTab
	}
	s.Selected, s.inQueue, s.changes = n, queue, nil
	s.SelectNth(0)
}

// SelectNth chooses among the steps that define the selection, and opens its form.
func (s *Session) SelectNth(ordinal int) {
	s.ordinal, s.Draft, s.Refusal = ordinal, nil, nil
	switch step := s.Definition(); {
	case s.Unapplied():
		s.Draft, s.Refusal = s.unapplied[s.Selected].draft, s.unapplied[s.Selected].refusal
	case s.Lesson != nil:
		if only := s.Lesson.Editable(s.Selected); step != nil && only != nil {
			s.Draft = form.New(*step, only)
		}
	case step != nil:
		s.Draft = form.New(*step, nil)
	case s.Selected.Kind == scenario.ProducerNode:
		s.Draft = form.New(s.producerOf(s.Selected.Name), nil)
	}
}

// Nth returns which of how many steps that define the selection is chosen.
func (s *Session) Nth() (ordinal, count int) { return s.ordinal, len(s.Scenario().FindAll(s.Selected)) }

// DefinitionIndex returns the index of the step that defines the selection, or -1.
func (s *Session) DefinitionIndex() int {
	if all := s.Scenario().FindAll(s.Selected); s.ordinal < len(all) {
		return all[s.ordinal]
	}
	return -1
}

// Definition returns the step that defines the selection, or nil.
func (s *Session) Definition() *scenario.Step {
	if i := s.DefinitionIndex(); i >= 0 {
		return &s.Scenario().Steps[i]
	}
	return nil
}

// Message returns the record that put the selected message where it is, or nil.
func (s *Session) Message() *timeline.Record {
	if s.Selected.Kind != scenario.MessageNode {
		return nil
	}
	return s.Locate(s.Selected.Name, s.inQueue)
}

// Recording returns the scenario as a file or an export should have it. A lesson
// ends with its last step; in the playground the clock runs on.
func (s *Session) Recording() *scenario.Scenario {
	if s.Lesson != nil {
		return s.Scenario()
	}
	if s.Seeking() {
		return s.Scenario().Until(s.Present())
	}
	return s.Story()
}
