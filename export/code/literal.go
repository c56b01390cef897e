package code

import (
	"fmt"
	"strings"

	"github.com/amqplay/amqplay/sim"
)

// Literals are how one language writes the values of an AMQP table.
type Literals struct {
	Quote             func(string) string
	Null, True, False string
	Integer           string // a format for a 64-bit integer
	List              string // a format for the elements, which have commas between them
	Pair              string // a format for a key and its value
	Table             func(t sim.Table, pairs []string) string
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
		return l.Quote(v)
	case int, int64:
		return fmt.Sprintf(l.Integer, v)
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
	return sim.FormatValue(v) // a float, which every language writes as JSON does
}
