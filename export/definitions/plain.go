package definitions

import (
	"time"
	"unicode/utf8"

	"github.com/amqplay/amqplay/sim"
)

// fit says how well a table's value goes into JSON.
type fit int

const (
	exact   fit = iota
	retyped     // it has another type there
	unfit
)

// plainTable returns a table with only the types of JSON. It lists the keys whose values
// have changed by that, and those that it has left out.
func plainTable(t sim.Table) (plain table, changed, lost []string) {
	plain = table{}
	for _, key := range t.Keys() {
		value, f := plainValue(t[key])
		if f == unfit {
			lost = append(lost, key)
			continue
		}
		plain[key] = value
		// The broker takes all integers to be alike, but not those inside an array or a table.
		if _, integer := sim.Int(t[key]); f == retyped && !integer {
			changed = append(changed, key)
		}
	}
	return plain, changed, lost
}

// plainValue returns the value that the broker compares, where it ignores types.
func plainValue(value any) (any, fit) {
	switch v := value.(type) {
	case bool, int, int64, float64:
		return v, exact
	case string:
		if utf8.ValidString(v) {
			return v, exact
		}
	case []byte:
		if utf8.Valid(v) {
			return string(v), retyped
		}
	case float32:
		return float64(v), retyped
	case time.Time:
		return v.Unix(), retyped
	case []any:
		list, worst := make([]any, len(v)), exact
		for i := range v {
			item, f := plainValue(v[i])
			list[i], worst = item, max(worst, f)
		}
		return list, worst
	case sim.Table:
		t, worst := sim.Table{}, exact
		for key := range v {
			item, f := plainValue(v[key])
			t[key], worst = item, max(worst, f)
		}
		return t, worst
	}
	if n, integer := sim.Int(value); integer {
		return n, retyped
	}
	return nil, unfit
}
