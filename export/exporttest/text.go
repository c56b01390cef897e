package exporttest

import (
	"slices"
	"strings"
	"unicode"

	"github.com/amqplay/amqplay/sim"
)

// text is lines of code without what languages spell differently: case, and the gaps between words.
type text []string

// sign is the pieces that one line must have.
type sign []string

var gaps = strings.NewReplacer(" ", "", "_", "", "-", "")

func plain(s string) string { return gaps.Replace(strings.ToLower(s)) }

func read(source string) text { return strings.Split(plain(source), "\n") }

// words returns the start of a value, less all that a literal might escape. A name
// that the broker makes up has none, as no code can spell it.
func words(value string) sign {
	if strings.HasPrefix(value, "amq.gen-") || strings.HasPrefix(value, sim.DirectReplyTo) {
		return nil
	}
	return strings.FieldsFunc(plain(value[:min(len(value), 60)]), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

func (t text) has(s sign) bool {
	return slices.ContainsFunc(t, func(line string) bool {
		return !slices.ContainsFunc(s, func(piece string) bool { return !strings.Contains(line, piece) })
	})
}
