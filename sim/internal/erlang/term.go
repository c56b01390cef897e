// Package erlang prints values as Erlang does, since the broker's error texts hold them so.
package erlang

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Term is a word or, with brackets, a series of terms.
type Term struct {
	open, close string // a word has only open
	items       []Term
	tagged      bool // a tuple that starts with an atom
	numbers     bool // a binary that is shown byte by byte
}

// Word is an atom or a number, printed as it is.
func Word(text string) Term { return Term{open: text} }

// List returns [items].
func List(items ...Term) Term {
	if len(items) == 0 {
		return Word("[]")
	}
	return Term{open: "[", close: "]", items: items}
}

// Tuple returns {items}.
func Tuple(items ...Term) Term { return Term{open: "{", close: "}", items: items} }

// Map returns #{key => value}, for keys and values that alternate.
func Map(keysAndValues ...Term) Term {
	if len(keysAndValues) == 0 {
		return Word("#{}")
	}
	m := Term{open: "#{", close: "}"}
	for pair := range slices.Chunk(keysAndValues, 2) {
		m.items = append(m.items, Term{items: pair})
	}
	return m
}

// Tagged returns {tag,details}.
func Tagged(tag string, details ...Term) Term {
	return Term{open: "{", close: "}", items: append([]Term{Word(tag)}, details...), tagged: true}
}

// Text returns a binary as the format ~ts reads it: as UTF-8 if it is that, and otherwise as Latin-1.
func Text(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	chars := make([]rune, len(s))
	for i := range chars {
		chars[i] = rune(s[i])
	}
	return string(chars)
}

// String is a list of characters, which shows as text if all are printable up to highest.
func String[C byte | rune](chars []C, highest rune) Term {
	var text strings.Builder
	for _, c := range chars {
		switch r, escape := rune(c), strings.IndexRune("\"\\\n\r\t\v\b\f\x1b", rune(c)); {
		case escape >= 0:
			text.WriteString(`\` + `"\nrtvbfe`[escape:escape+1])
		case r < ' ' || r >= 0x7f && r < 0xa0 || r > highest || r == 0xfffe || r == 0xffff:
			return List(codes(chars)...)
		default:
			text.WriteRune(r)
		}
	}
	return Word(`"` + text.String() + `"`)
}

func codes[C byte | rune](chars []C) (numbers []Term) {
	for _, c := range chars {
		numbers = append(numbers, Word(strconv.Itoa(int(c))))
	}
	return numbers
}

// Binary returns <<"s">>, or its bytes if they are not printable.
func Binary(s string) Term {
	text, suffix := String([]rune(s), utf8.MaxRune), ""
	if !utf8.ValidString(s) {
		text = String([]byte(s), utf8.MaxRune)
	} else if utf8.RuneCountInString(s) < len(s) {
		suffix = "/utf8"
	}
	switch {
	case s == "":
		return Word("<<>>")
	case text.items != nil:
		return Term{open: "<<", close: ">>", items: codes([]byte(s)), numbers: true}
	}
	return Word("<<" + text.open + suffix + ">>")
}

// Float prints the shorter of the two notations.
func Float(f float64) string {
	withPoint := func(digits string) string {
		if !strings.Contains(digits, ".") {
			digits += ".0"
		}
		return digits
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	plain, scientific := withPoint(strconv.FormatFloat(f, 'f', -1, 64)), withPoint(digits)+"e"+strconv.Itoa(power)
	if len(plain) <= len(scientific) && math.Abs(f) < 1<<53 {
		return plain
	}
	return scientific
}
