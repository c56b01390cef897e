// Package golang writes scenarios as Go for amqp091-go.
//
// It lays out the code itself, as gofmt would, because go/format would add a
// sixth to the size of the page's download. The tests hold it to gofmt.
package golang

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/sim"
)

// The types of package code, for those who deal only in Go.
type (
	Line = code.Line
	Code = code.Code
)

func lines(texts ...string) Code { return code.Lines(texts...) }

func block(open string, body Code, end string) Code {
	return code.Join(lines(open), body.Indent("\t"), lines(end))
}

// item is an argument of a call or an element of a literal.
type item struct {
	key   string // in a literal
	value Code
	label string // a comment after it
	why   string // a comment above it
	field string
}

// items lays out one item a line, aligning the values after keys and the labels
// within each run of lines that have them.
func items(list []item) (c Code) {
	width := func(it item) int {
		switch {
		case len(it.value) > 1:
			return 0
		case it.key != "":
			return utf8.RuneCountInString(it.key)
		case it.label != "":
			return utf8.RuneCountInString(it.value[0].Text)
		}
		return 0
	}
	for start := 0; start < len(list); {
		end, widest := start+1, width(list[start])
		for widest > 0 && end < len(list) && width(list[end]) > 0 && list[end].why == "" {
			end, widest = end+1, max(widest, width(list[end]))
		}
		for _, it := range list[start:end] {
			padding := strings.Repeat(" ", widest-width(it)+1)
			value := it.value.Wrap("", ",")
			if it.key != "" {
				value = value.Wrap(it.key+":"+padding, "")
			} else if it.label != "" {
				value = value.Wrap("", padding+"// "+it.label)
			}
			if it.why != "" {
				value = append(lines("// "+it.why), value...)
			}
			c = append(c, value.From(it.field)...)
		}
		start = end
	}
	return c
}

func quote(s string) string { return strconv.Quote(s) }

// literal writes a table value with the Go type that gives its AMQP type. An int
// would not do for a number: amqp091-go cuts it to 32 bits.
func literal(v any) string {
	var parts []string
	switch v := v.(type) {
	case nil:
		return "nil"
	case string:
		return quote(v)
	case int, int64:
		return fmt.Sprintf("int64(%d)", v)
	case []any:
		for _, element := range v {
			parts = append(parts, literal(element))
		}
		return "[]any{" + strings.Join(parts, ", ") + "}"
	case map[string]any:
		return literal(sim.Table(v))
	case sim.Table:
		for _, key := range v.Keys() {
			parts = append(parts, quote(key)+": "+literal(v[key]))
		}
		return "amqp.Table{" + strings.Join(parts, ", ") + "}"
	}
	return sim.FormatValue(v)
}

// table writes a table with one entry a line, each described by entry.
func table(t sim.Table, entry func(key string) item) Code {
	var entries []item
	for _, key := range t.Keys() {
		// gofmt aligns long keys by rules of its own, but leaves a single line alone.
		if entries = append(entries, entry(key)); len(quote(key)) > 40 {
			return lines(literal(t))
		}
	}
	if entries == nil {
		return lines("nil")
	}
	return block("amqp.Table{", items(entries), "}")
}

func plainTable(t sim.Table) Code {
	return table(t, func(key string) item { return item{key: quote(key), value: lines(literal(t[key]))} })
}

// comment makes text safe inside a // comment, where gofmt would curl doubled quotes.
func comment(text string) string {
	text = code.OneLine(text)
	for _, pair := range []string{"``", "``", "''", "''"} { // twice, for runs of three
		text = strings.ReplaceAll(text, pair, pair[:1]+" "+pair[1:])
	}
	return text
}
