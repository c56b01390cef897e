package code

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Literals are how one language writes the values of an AMQP table.
type Literals struct {
	Quote             func(string) string
	Null, True, False string
	List              string // a format for the elements, which have commas between them
	Pair              string // a format for a key and its value
	Table             func(t sim.Table, pairs []string) string
	// Typed writes an integer, a float32, a decimal, a timestamp, bytes, or a string that is not UTF-8.
	Typed func(v any) string
}

// Write returns the expression for a value of a [sim.Table], on one line.
func (l *Literals) Write(v any) string {
	var parts []string
	switch v := v.(type) {
	case nil:
		return l.Null
	case bool:
		if v {
			return l.True
		}
		return l.False
	case string:
		if utf8.ValidString(v) {
			return l.Quote(v)
		}
	case int:
		return l.Typed(int64(v))
	case float64:
		return sim.FormatValue(v) // which every language writes as JSON does
	case []any:
		for _, element := range v {
			parts = append(parts, l.Write(element))
		}
		return fmt.Sprintf(l.List, strings.Join(parts, ", "))
	case map[string]any:
		return l.Write(sim.Table(v))
	case sim.Table:
		for _, key := range v.Keys() {
			parts = append(parts, fmt.Sprintf(l.Pair, l.Quote(key), l.Write(v[key])))
		}
		return l.Table(v, parts)
	}
	return l.Typed(v)
}

// Retyped lists the types in a step's tables that a client cannot send as they are. changes
// is given each value that is neither an array nor a table.
func Retyped(s *scenario.Step, changes func(v any) bool) []string {
	names := map[string]bool{}
	var visit func(any)
	visit = func(value any) {
		switch v := value.(type) {
		case []any:
			for _, element := range v {
				visit(element)
			}
		case sim.Table:
			for _, element := range v {
				visit(element)
			}
		default:
			if changes(v) {
				names[typeName(v)] = true
			}
		}
	}
	visit(s.Arguments)
	visit(s.Properties.Headers)
	return slices.Sorted(maps.Keys(names))
}

// typeName is the name of a type as a scenario's file has it.
func typeName(v any) string {
	switch v.(type) {
	case string:
		return "string that is not UTF-8"
	case time.Time:
		return "timestamp"
	}
	return fmt.Sprintf("%T", v)
}
