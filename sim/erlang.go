package sim

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The broker's error texts hold Erlang terms. This file turns values into terms,
// and layout.go breaks those into lines.

// term is a word or, with brackets, a series of terms.
type term struct {
	open, close string // a word has only open
	items       []term
	tagged      bool // a tuple that starts with an atom
	numbers     bool // a binary that is shown byte by byte
}

func word(text string) term { return term{open: text} }

func list(items ...term) term {
	if len(items) == 0 {
		return word("[]")
	}
	return term{open: "[", close: "]", items: items}
}

func tuple(items ...term) term { return term{open: "{", close: "}", items: items} }

// tagged returns {tag,detail}.
func tagged(tag string, detail term) term {
	return term{open: "{", close: "}", items: []term{word(tag), detail}, tagged: true}
}

// erlangString is a list of characters, which shows as text if all are printable up to highest.
func erlangString[C byte | rune](chars []C, highest rune) term {
	var text strings.Builder
	for _, c := range chars {
		switch r, escape := rune(c), strings.IndexRune("\"\\\n\r\t\v\b\f\x1b", rune(c)); {
		case escape >= 0:
			text.WriteString(`\` + `"\nrtvbfe`[escape:escape+1])
		case r < ' ' || r >= 0x7f && r < 0xa0 || r > highest || r == 0xfffe || r == 0xffff:
			return list(codes(chars)...)
		default:
			text.WriteRune(r)
		}
	}
	return word(`"` + text.String() + `"`)
}

func codes[C byte | rune](chars []C) (numbers []term) {
	for _, c := range chars {
		numbers = append(numbers, word(strconv.Itoa(int(c))))
	}
	return numbers
}

func erlangBinary(s string) term {
	text, suffix := erlangString([]rune(s), utf8.MaxRune), ""
	if !utf8.ValidString(s) {
		text = erlangString([]byte(s), utf8.MaxRune)
	} else if utf8.RuneCountInString(s) < len(s) {
		suffix = "/utf8"
	}
	switch {
	case s == "":
		return word("<<>>")
	case text.items != nil:
		return term{open: "<<", close: ">>", items: codes([]byte(s)), numbers: true}
	}
	return word("<<" + text.open + suffix + ">>")
}

// erlangFloat prints the shorter of the two notations.
func erlangFloat(f float64) string {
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

// erlangValue is a table value without its type.
func erlangValue(v any) term {
	var items []term
	switch v := v.(type) {
	case nil:
		return word("undefined")
	case string:
		return erlangBinary(v)
	case float64:
		return word(erlangFloat(v))
	case []any:
		for _, item := range v {
			items = append(items, tagged(TypeName(item), erlangValue(item)))
		}
	case Table:
		for _, key := range v.Keys() {
			items = append(items, tuple(erlangBinary(key), word(TypeName(v[key])), erlangValue(v[key])))
		}
	default:
		return word(FormatValue(v))
	}
	return list(items...)
}

// erlangJSON is a value that reached the broker as JSON, through the management API.
func erlangJSON(v any) term {
	var items []term
	switch v := v.(type) {
	case nil:
		return word("null")
	case []any:
		var chars []rune // Erlang cannot tell a list of numbers from a string
		for _, item := range v {
			items = append(items, erlangJSON(item))
			if n, ok := item.(int64); ok && n >= 0 && n <= utf8.MaxRune {
				chars = append(chars, rune(n))
			}
		}
		if len(v) > 0 && len(chars) == len(v) {
			return erlangString(chars, utf8.MaxRune)
		}
		return list(items...)
	case Table:
		for _, key := range v.Keys() {
			items = append(items, term{items: []term{erlangBinary(key), erlangJSON(v[key])}})
		}
		if items == nil {
			return word("#{}")
		}
		return term{open: "#{", close: "}", items: items}
	}
	return erlangValue(v)
}
