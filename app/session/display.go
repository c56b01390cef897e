package session

import (
	"slices"

	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/export"
	"github.com/amqplay/amqplay/sim"
)

// Display is how the user has chosen to look at the scenario.
type Display struct {
	Tab        Tab
	Language   export.Language // of snippets
	Filter     Filter          // of the log
	Search     string          // among the scenario's contents
	Trial      form.Entry      // the key or the headers to try on the selected exchange
	Pointed    Point
	Presenting bool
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

// Filter narrows the log.
type Filter struct {
	Selection bool     // only what concerns the selected message or node
	Kind      sim.Kind // only this kind, unless it is empty
}

// Display returns how the user has chosen to look at the scenario.
func (s *State) Display() Display { return s.display }

func (s *State) showTab(name string) {
	if tab := Tab(name); slices.Contains([]Tab{SelectionTab, PublishTab, CodeTab, ChecksTab}, tab) {
		s.display.Tab = tab
	}
}

func (s *State) chooseLanguage(name string) {
	if i := slices.IndexFunc(export.Languages, func(l export.Language) bool { return l.Name == name }); i >= 0 {
		s.display.Language = export.Languages[i]
	}
}

func (s *State) filterKind(kind string)    { s.display.Filter.Kind = sim.Kind(kind) }
func (s *State) filterSelection(on string) { s.display.Filter.Selection = on != "" }
func (s *State) search(text string)        { s.display.Search = text }

func (s *State) present() {
	s.display.Presenting = !s.display.Presenting
	s.camera.follow()
}

func (s *State) escape() {
	if s.display.Presenting {
		s.present()
	} else {
		s.show(Selection{})
	}
}
