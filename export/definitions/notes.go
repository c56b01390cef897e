package definitions

import (
	"fmt"

	"github.com/amqplay/amqplay/export/code"
)

// notes collects what an import has changed or left out.
type notes struct {
	list   []*note
	byText map[string]*note // those that may be true of many entries
}

type note struct {
	text        string
	first, last string // of the entries that it is true of
	more        int
}

func (n *notes) note(format string, args ...any) {
	n.list = append(n.list, &note{text: fmt.Sprintf(format, args...)})
}

// noteIn says something of an entry. Where the same holds for thousands, it is said once.
func (n *notes) noteIn(entry, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	switch known := n.byText[text]; {
	case known == nil:
		n.byText[text] = &note{text: text, first: entry, last: entry}
		n.list = append(n.list, n.byText[text])
	case known.last != entry:
		known.last = entry
		known.more++
	}
}

func (n *notes) noteIgnored(entry string, keys []ignoredKey) {
	for _, k := range keys {
		switch {
		case k.repeated:
			n.noteIn(entry, "a second %q is ignored, as RabbitMQ takes the first", k.key)
		case k.meant != "":
			n.noteIn(entry, "%q is ignored, as it is by RabbitMQ, which reads %q", k.key, k.meant)
		default:
			n.noteIn(entry, "%q is ignored, as it is by RabbitMQ", k.key)
		}
	}
}

func (n *notes) sentences() (all []string) {
	for _, note := range n.list {
		text := note.text
		switch {
		case note.more > 0:
			text = fmt.Sprintf("In the %s and %d more, %s.", note.first, note.more, text)
		case note.first != "":
			text = fmt.Sprintf("In the %s, %s.", note.first, text)
		}
		all = append(all, code.OneLine(text))
	}
	return all
}
