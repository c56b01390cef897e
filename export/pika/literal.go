// Package pika writes scenarios as Python for the pika client.
package pika

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/export/design"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

const margin = "    "

func lines(texts ...string) code.Code { return code.Lines(texts...) }

// suite writes a compound statement.
func suite(head string, body ...code.Code) code.Code {
	return code.Join(lines(head), code.Join(body...).Indent(margin))
}

// brackets writes one item a line.
func brackets(open string, items code.Code, end string) code.Code {
	return append(suite(open, items), code.Line{Text: end})
}

// quote relies on Python reading every escape that Go writes for valid UTF-8.
func quote(text string) string { return strconv.Quote(text) }

func bytesLiteral(data string) string {
	if utf8.ValidString(data) && utf8.RuneCountInString(data) < len(data) {
		return quote(data) + ".encode()"
	}
	var out strings.Builder
	for _, b := range []byte(data) {
		text := quote(string([]byte{b}))
		out.WriteString(text[1 : len(text)-1])
	}
	return `b"` + out.String() + `"`
}

func body(s *scenario.Step) string {
	dots := code.When(s.Padding > 0, fmt.Sprintf(` + b"." * %d`, s.Padding))
	if !design.Counts(s) {
		return bytesLiteral(s.Payload()) + dots
	}
	return "f" + strings.NewReplacer(scenario.Counter, "{n}", "{", "{{", "}", "}}").Replace(quote(s.Body)) + ".encode()" + dots
}

var literals = code.Literals{
	Quote: quote, Null: "None", True: "True", False: "False",
	Typed: typed,
	List:  "[%s]",
	Pair:  "%s: %s",
	Table: func(_ sim.Table, pairs []string) string { return "{" + strings.Join(pairs, ", ") + "}" },
}

// typed writes a value, or one that the broker takes to be equal: see [Retyped].
func typed(value any) string {
	switch v := value.(type) {
	case string:
		return bytesLiteral(v)
	case []byte:
		return bytesLiteral(string(v))
	case float32:
		return sim.FormatValue(float64(v))
	case sim.Decimal: // whose value pika takes to have a sign
		if n := int64(int32(v.Value)); n < 0 {
			return `decimal.Decimal("-` + sim.FormatValue(sim.Decimal{Scale: v.Scale, Value: uint32(-n)}) + `")`
		}
		return `decimal.Decimal("` + sim.FormatValue(v) + `")`
	case time.Time:
		if !isDatetime(v) {
			return fmt.Sprint(v.Unix())
		}
		return fmt.Sprintf("datetime.datetime.fromtimestamp(%d, datetime.timezone.utc)", v.Unix())
	}
	return fmt.Sprint(value)
}

func isDatetime(t time.Time) bool {
	const year10000 = 253_402_300_800
	return t.Unix() >= 0 && t.Unix() < year10000
}

// Retyped lists the types in a step's tables that pika does not have.
func Retyped(s *scenario.Step) []string {
	return code.Retyped(s, func(value any) bool {
		switch v := value.(type) {
		case int8, uint8, int16, uint16, uint32, float32:
			return true
		case string:
			return !utf8.ValidString(v)
		case time.Time:
			return !isDatetime(v)
		}
		return false
	})
}

// table writes the keyword argument for a step's arguments or headers, if it has any.
func table(field string, t sim.Table) code.Code {
	var entries code.Code
	for _, key := range t.Keys() {
		entry := code.Line{Text: quote(key) + ": " + literals.Write(t[key]) + ","}
		if field == "arguments" {
			entry.Text, entry.Field = entry.Text+code.When(design.Why(key) != "", "  # "+design.Why(key)), key
		}
		entries = append(entries, entry)
	}
	return brackets(field+"={", entries, "},").From(field).If(entries != nil)
}

func seconds(ms uint64) string {
	return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%d.%03d", ms/1000, ms%1000), "0"), ".")
}
