// Package session is the state of one open page: the scenario being played, what
// is selected, and what is being typed. Views draw it and call its methods. It
// knows nothing of the browser, so it is tested natively.
package session

import (
	"encoding/json"
	"time"

	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/app/player"
	"github.com/amqplay/amqplay/lessons"
	"github.com/amqplay/amqplay/sim"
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
)

// Session is the state of one open page.
type Session struct {
	*player.Player
	Lesson *Lesson // nil in the playground
	Tab    Tab

	Selected scenario.Node
	Draft    *form.Draft // of the selection's definition; nil if there is nothing to edit
	inQueue  string      // which copy of a selected message is meant

	Sender  string // the client that publishes
	outbox  map[string]*form.Draft
	Refusal error // why the visible form's step was not taken
}

// Open starts the session for a page.
func Open(page Page) (*Session, error) {
	sc, err := scenario.Parse(page.Scenario)
	if err != nil {
		return nil, err
	}
	s := &Session{Player: player.New(sc), Tab: PublishTab, outbox: map[string]*form.Draft{}}
	s.Sender = s.Senders()[0]
	if page.Challenge == nil {
		s.Playing = true
		return s, nil
	}
	s.Lesson = &Lesson{Challenge: page.Challenge, original: s.Scenario()}
	s.Tab, s.StopAt = SelectionTab, sc.Duration()
	return s, s.judge()
}

// Select shows a node or a message in the side panel. queue tells the copies of
// a message apart.
func (s *Session) Select(n scenario.Node, queue string) {
	s.Selected, s.inQueue, s.Tab, s.Draft, s.Refusal = n, queue, SelectionTab, nil, nil
	step := s.Definition()
	switch {
	case step == nil:
	case s.Lesson == nil:
		s.Draft = form.New(*step, nil)
	case s.Lesson.Editable(n) != nil:
		s.Draft = form.New(*step, s.Lesson.Editable(n))
	}
}

// Definition returns the step that defines the selection, or nil.
func (s *Session) Definition() *scenario.Step {
	if i := s.Scenario().Find(s.Selected); i >= 0 && s.Selected.Kind != "" {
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

// Apply writes the draft into the selection's definition, and replays: what if it
// had been so from the start? A declaration that the broker would refuse is not
// written, as its node would vanish with it.
func (s *Session) Apply() {
	step, faults := s.Draft.Step()
	if s.Refusal = firstFault(s.Draft, faults); s.Refusal != nil {
		return
	}
	i := s.Scenario().Find(s.Selected)
	edited := s.Scenario().Replace(i, step)
	if step.Op != scenario.Publish {
		if s.Refusal = refusalOf(edited, i); s.Refusal != nil {
			return
		}
	}
	if s.Lesson == nil {
		s.Revise(edited)
		return
	}
	s.replay(edited)
	s.Refusal = s.judge()
}

func firstFault(d *form.Draft, faults map[string]error) error {
	for _, f := range d.Fields {
		if faults[f.Name] != nil {
			return faults[f.Name]
		}
	}
	return faults[""]
}

// refusalOf returns why the step at index i fails, if it does.
func refusalOf(sc *scenario.Scenario, i int) (refusal error) {
	start := *sc
	start.Steps = sc.Steps[:i+1]
	if err := start.Play(scenario.Options{OnEvent: func(e *scenario.Event) {
		if e.Err != nil && e.Step == i+1 {
			refusal = e.Err
		}
	}}); err != nil {
		return err
	}
	return refusal
}

// Take adds a step at the present moment.
func (s *Session) Take(step scenario.Step) scenario.Step {
	edited, i := s.Scenario().Insert(s.Now(), step)
	if s.Refusal = edited.Validate(); s.Refusal == nil {
		s.Act(edited)
	}
	return edited.Steps[i]
}

// You is the client that gets messages by hand.
const You = "you"

// Get takes the head of a queue by hand, to be settled by hand.
func (s *Session) Get(queue string) {
	s.Take(scenario.Step{Op: scenario.Get, Client: You, Queue: queue})
}

// Settleable reports whether r is a delivery that waits for the user's decision.
func (s *Session) Settleable(r *timeline.Record) bool {
	return r != nil && r.Kind == sim.Delivered && !r.AutoAck && s.State().Client(r.Client).Worker == nil
}

// Settle acks or rejects the selected message, by its id so that the step
// survives edits to earlier ones.
func (s *Session) Settle(op scenario.Op, requeue bool) {
	if r := s.Message(); s.Settleable(r) {
		s.Take(scenario.Step{Op: op, Client: r.Client, Message: r.Message.ID, Attempt: uint32(r.Copy.Attempt), Queue: r.Queue, Requeue: requeue})
	}
}

// Recording returns the scenario as a file or an export should have it. In the
// playground the clock runs on after the last step, so this adds the wait that
// lets the story finish.
func (s *Session) Recording() *scenario.Scenario {
	if s.Lesson != nil {
		return s.Scenario()
	}
	s.LookAhead()
	records := s.Future()
	if len(records) == 0 {
		records = s.Past()
	}
	if len(records) == 0 || records[len(records)-1].At < s.Scenario().Duration() {
		return s.Scenario()
	}
	// The extra second keeps the end clear of the last deadline.
	return s.Scenario().Until(records[len(records)-1].At + time.Second)
}
