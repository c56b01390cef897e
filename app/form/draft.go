package form

import (
	"maps"
	"slices"
)

// Draft is what has been typed into a form, by the field's name. It keeps the text as
// typed, so that nothing is lost while some of it is wrong.
type Draft map[string]Entry

// Entry is what one field holds. Its control decides which parts count.
type Entry struct {
	Text      string      `json:"text,omitempty"`      // a flag that is on holds "true"
	Generated bool        `json:"generated,omitempty"` // filled in when the message is sent
	Rows      []Row       `json:"rows,omitempty"`
	Rules     []RuleDraft `json:"rules,omitempty"`
}

// Clone returns an entry that can be changed without changing this one.
func (e Entry) Clone() Entry {
	e.Rows, e.Rules = slices.Clone(e.Rows), slices.Clone(e.Rules)
	for i, rule := range e.Rules {
		e.Rules[i] = RuleDraft{}
		maps.Copy(e.Rules[i], rule)
	}
	return e
}

// Equal reports whether two entries read the same.
func (e Entry) Equal(other Entry) bool {
	return e.Text == other.Text && e.Generated == other.Generated && slices.Equal(e.Rows, other.Rows) &&
		slices.EqualFunc(e.Rules, other.Rules, maps.Equal)
}
