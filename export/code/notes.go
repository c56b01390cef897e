package code

import (
	"fmt"
	"strings"
)

// Notes collects what an export's user should know, each thing once.
type Notes struct {
	heads []string
	items map[string][]string
	seen  map[[2]string]bool
}

// Add notes a sentence.
func (n *Notes) Add(format string, args ...any) { n.List(fmt.Sprintf(format, args...)) }

// List adds items to the note that begins with head.
func (n *Notes) List(head string, items ...string) {
	if n.items == nil {
		n.items, n.seen = map[string][]string{}, map[[2]string]bool{}
	}
	if _, begun := n.items[head]; !begun {
		n.heads, n.items[head] = append(n.heads, head), nil
	}
	for _, item := range items {
		if key := [2]string{head, item}; !n.seen[key] {
			n.seen[key], n.items[head] = true, append(n.items[head], item)
		}
	}
}

// Sentences returns the notes in the order in which they began.
func (n *Notes) Sentences() (sentences []string) {
	for _, head := range n.heads {
		if items := n.items[head]; items != nil {
			head += ": " + strings.Join(items, ", ") + "."
		}
		sentences = append(sentences, head)
	}
	return sentences
}
