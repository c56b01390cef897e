package sim

import (
	"fmt"
	"strconv"
	"strings"
)

// The broker's error texts hold Erlang terms. This file prints them as Erlang does.

// withTuple appends {tag,detail} to text, or tag alone if there is no detail.
// Erlang's pretty printer breaks a tuple that would pass column 80, and indents
// the rest less when the tuple starts far to the right.
func withTuple(text, tag, detail string) string {
	if detail == "" {
		return text + tag
	}
	column, line := len([]rune(text)), text+"{"+tag+","+detail+"}"
	if len([]rune(line)) < 79 {
		return line
	}
	indent := column + len(tag) + 2
	if indent >= 40 {
		indent = column + 4
	}
	if column+4 >= 40 {
		indent = column + 1
	}
	return text + "{" + tag + ",\n" + strings.Repeat(" ", indent) + detail + "}"
}

// erlangString prints the bytes of s as a list, which shows as text if all of
// them are printable in Latin-1.
func erlangString(s string) string {
	var text strings.Builder
	var numbers []string
	printable := true
	for _, c := range []byte(s) {
		numbers = append(numbers, strconv.Itoa(int(c)))
		if i := strings.IndexByte("\"\\\n\r\t\v\b\f\x1b", c); i >= 0 {
			text.WriteString(`\` + `"\nrtvbfe`[i:i+1])
			continue
		}
		text.WriteRune(rune(c))
		printable = printable && (c >= ' ' && c < 0x7f || c >= 0xa0)
	}
	if !printable {
		return "[" + strings.Join(numbers, ",") + "]"
	}
	return `"` + text.String() + `"`
}

// erlangValue prints a table value without its type.
func erlangValue(v any) string {
	var items []string
	switch v := v.(type) {
	case nil:
		return "undefined"
	case string:
		if v == "" {
			return "<<>>"
		}
		return "<<" + erlangString(v) + ">>"
	case []any:
		for _, item := range v {
			items = append(items, fmt.Sprintf("{%s,%s}", TypeName(item), erlangValue(item)))
		}
	case Table:
		for _, key := range v.Keys() {
			items = append(items, fmt.Sprintf("{%s,%s,%s}", erlangValue(key), TypeName(v[key]), erlangValue(v[key])))
		}
	default:
		return FormatValue(v)
	}
	return "[" + strings.Join(items, ",") + "]"
}

// erlangJSON prints a value that reached the broker as JSON, through the management API.
func erlangJSON(v any) string {
	var items []string
	switch v := v.(type) {
	case nil:
		return "null"
	case []any:
		for _, item := range v {
			items = append(items, erlangJSON(item))
		}
		return "[" + strings.Join(items, ",") + "]"
	case Table:
		for _, key := range v.Keys() {
			items = append(items, erlangJSON(key)+" => "+erlangJSON(v[key]))
		}
		return "#{" + strings.Join(items, ",") + "}"
	}
	return erlangValue(v)
}
