// Package librarytest stands in for a browser's storage in tests.
package librarytest

import (
	"errors"
	"maps"
	"slices"
)

// Storage is a [library.Storage] in memory.
type Storage struct {
	Items map[string]string
	Full  bool // whether it refuses every write
}

// Keys returns the keys, sorted.
func (s *Storage) Keys() []string { return slices.Sorted(maps.Keys(s.Items)) }

// Get returns a key's value, or "".
func (s *Storage) Get(key string) string { return s.Items[key] }

// Remove removes a key.
func (s *Storage) Remove(key string) { delete(s.Items, key) }

// Set sets a key's value, unless the storage is full.
func (s *Storage) Set(key, value string) error {
	if s.Full {
		return errors.New("this browser's storage is full")
	}
	if s.Items == nil {
		s.Items = map[string]string{}
	}
	s.Items[key] = value
	return nil
}
