package golang

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/sim"
)

func quote(s string) string { return strconv.Quote(s) }

var literals = code.Literals{
	Quote: quote, Null: "nil", True: "true", False: "false",
	Typed: typed,
	List:  "[]any{%s}",
	Pair:  "%s: %s",
	Table: func(_ sim.Table, pairs []string) string { return "amqp.Table{" + strings.Join(pairs, ", ") + "}" },
}

// typed spells out each type, as amqp091-go sends a value by it. It would cut an int to 32 bits.
func typed(value any) string {
	switch v := value.(type) {
	case string:
		return quote(v)
	case []byte:
		return "[]byte(" + quote(string(v)) + ")"
	case sim.Decimal:
		return fmt.Sprintf("amqp.Decimal{Scale: %d, Value: %d}", v.Scale, int32(v.Value))
	case time.Time:
		return fmt.Sprintf("time.Unix(%d, 0)", v.Unix())
	}
	return fmt.Sprintf("%T(%s)", value, sim.FormatValue(value))
}

// table writes a table with one entry a line, each described by entry.
func table(t sim.Table, entry func(key string) item) code.Code {
	var entries []item
	for _, key := range t.Keys() {
		entries = append(entries, entry(key))
	}
	if entries == nil {
		return lines("nil")
	}
	return block("amqp.Table{", items(entries), "}")
}

func plainTable(t sim.Table) code.Code {
	return table(t, func(key string) item { return item{key: quote(key), value: lines(literals.Write(t[key]))} })
}

// comment makes text safe inside a // comment, where gofmt would curl doubled quotes.
func comment(text string) string {
	text = code.OneLine(text)
	for _, pair := range []string{"``", "``", "''", "''"} { // twice, for runs of three
		text = strings.ReplaceAll(text, pair, pair[:1]+" "+pair[1:])
	}
	return text
}

func duration(ms uint64) string {
	switch {
	case ms == 1000:
		return "time.Second"
	case ms%1000 == 0:
		return fmt.Sprintf("%d * time.Second", ms/1000)
	}
	return fmt.Sprintf("%d * time.Millisecond", ms)
}

func stringList(names []string) code.Code {
	if len(names) == 0 {
		return lines("nil")
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return lines("[]string{" + strings.Join(quoted, ", ") + "}")
}
