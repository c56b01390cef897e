package sim

import (
	"time"
	"unicode/utf8"

	"github.com/amqplay/amqplay/sim/internal/erlang"
)

// erlangValue is a table value without its type.
func erlangValue(v any) erlang.Term {
	var items []erlang.Term
	switch v := v.(type) {
	case nil:
		return erlang.Word("undefined")
	case string:
		return erlang.Binary(v)
	case float64:
		return erlang.Word(erlang.Float(v))
	case float32, []byte, time.Time:
		return erlangValue(untyped(v))
	case Decimal:
		return erlang.Tuple(erlangValue(v.Scale), erlangValue(v.Value))
	case []any:
		for _, item := range v {
			items = append(items, erlang.Tagged(TypeName(item), erlangValue(item)))
		}
	case Table:
		for _, key := range v.Keys() {
			items = append(items, erlang.Tuple(erlang.Binary(key), erlang.Word(TypeName(v[key])), erlangValue(v[key])))
		}
	default:
		return erlang.Word(FormatValue(v))
	}
	return erlang.List(items...)
}

// erlangJSON is a value that reached the broker as JSON, through the management API.
func erlangJSON(v any) erlang.Term {
	var items []erlang.Term
	switch v := v.(type) {
	case nil:
		return erlang.Word("null")
	case []any:
		var chars []rune // Erlang cannot tell a list of numbers from a string
		for _, item := range v {
			items = append(items, erlangJSON(item))
			if n, ok := item.(int64); ok && n >= 0 && n <= utf8.MaxRune {
				chars = append(chars, rune(n))
			}
		}
		if len(v) > 0 && len(chars) == len(v) {
			return erlang.String(chars, utf8.MaxRune)
		}
		return erlang.List(items...)
	case Table:
		for _, key := range v.Keys() {
			items = append(items, erlang.Binary(key), erlangJSON(v[key]))
		}
		return erlang.Map(items...)
	}
	return erlangValue(v)
}
