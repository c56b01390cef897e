// Package library keeps scenarios without a server: in the browser's storage, and in links.
package library

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/amqplay/amqplay/sim/scenario"
)

// Storage is the browser's localStorage, which every tab of the site shares.
type Storage interface {
	Keys() []string
	Get(key string) string // "" if there is none
	Set(key, value string) error
	Remove(key string)
}

// prefix comes before a document's id in its key. The value is a stored.
const prefix = "amqplay.scenario."

type stored struct {
	Saved    time.Time       `json:"saved"`
	Scenario json.RawMessage `json:"scenario"`
}

// Library saves the one scenario that a tab is working on.
type Library struct {
	Storage Storage
	ID      string // of the open document; "" until its first change
	known   string // what this tab last read or wrote under that id
}

// Entry describes a stored document.
type Entry struct {
	ID, Title string
	Saved     time.Time
}

// List returns the stored documents, the latest first. Damaged ones are listed too.
func (l *Library) List() (entries []Entry) {
	for _, key := range l.Storage.Keys() {
		if id, ours := strings.CutPrefix(key, prefix); ours {
			var head struct {
				Saved    time.Time
				Scenario struct{ Title string }
			}
			if json.Unmarshal([]byte(l.Storage.Get(key)), &head) != nil {
				head.Scenario.Title = "(damaged)"
			}
			entries = append(entries, Entry{id, cmp.Or(head.Scenario.Title, "Untitled"), head.Saved})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(b.Saved.Compare(a.Saved), cmp.Compare(a.ID, b.ID)) })
	return entries
}

// File returns a document's scenario file or, if it is damaged, whatever is stored.
func (l *Library) File(id string) []byte {
	value := []byte(l.Storage.Get(prefix + id))
	var document stored
	if json.Unmarshal(value, &document) != nil || document.Scenario == nil {
		return value
	}
	return document.Scenario
}

// Open makes a stored document the open one. One that cannot be read is left untouched.
func (l *Library) Open(id string) (*scenario.Scenario, error) {
	value := l.Storage.Get(prefix + id)
	if value == "" {
		return nil, errors.New("that scenario is not stored in this browser; to pass one on, use Share")
	}
	s, err := scenario.Parse(l.File(id))
	if err != nil {
		return nil, fmt.Errorf("the stored scenario cannot be opened, but can still be downloaded from Scenarios: %w", err)
	}
	l.ID, l.known = id, value
	return s, nil
}

// Detach makes the next save a new document.
func (l *Library) Detach() { l.ID, l.known = "", "" }

// Save stores the open document's scenario file. If another tab has changed it
// meanwhile, this one goes on in a copy, and forked is true.
func (l *Library) Save(file []byte, now time.Time) (forked bool, err error) {
	id := l.ID
	if forked = id != "" && l.Storage.Get(prefix+id) != l.known; forked || id == "" {
		id = uuid.NewString()
	}
	value := fmt.Sprintf(`{"saved":%q,"scenario":%s}`, now.UTC().Format(time.RFC3339Nano), file)
	if err := l.Storage.Set(prefix+id, value); err != nil {
		return false, err
	}
	l.ID, l.known = id, value
	return forked, nil
}

// Delete removes a stored document.
func (l *Library) Delete(id string) {
	if l.Storage.Remove(prefix + id); id == l.ID {
		l.Detach()
	}
}
