package sim

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Table is an AMQP field table, used for headers and arguments. A value is a
// string, int64, float64, bool, nil, time.Time, []any or Table. The broker also
// accepts an int as an int64, and a map[string]any as a Table.
//
// In JSON, a number written without a point or exponent is an int64, and any
// other is a float64.
type Table map[string]any

// Keys returns the table's keys in sorted order.
func (t Table) Keys() []string {
	if len(t) == 0 { // as most are
		return nil
	}
	return slices.Sorted(maps.Keys(t))
}

// TypeName returns the broker's name for the type of a table value.
func TypeName(v any) string {
	switch v.(type) {
	case string:
		return "longstr"
	case int64:
		return "long"
	case float64:
		return "double"
	case bool:
		return "bool"
	case time.Time:
		return "timestamp"
	case []any:
		return "array"
	case Table:
		return "table"
	}
	return "void"
}

// normalized returns a deep copy of t that holds only the canonical types.
func (t Table) normalized() (Table, error) {
	if len(t) == 0 {
		return nil, nil
	}
	v, err := normalize(t)
	table, _ := v.(Table)
	return table, err
}

func normalize(v any) (_ any, err error) {
	switch v := v.(type) {
	case nil, string, int64, bool, time.Time:
		return v, nil
	case int:
		return int64(v), nil
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("%v is not a finite number", v)
		}
		return v, nil
	case json.Number:
		return parseNumber(string(v))
	case []any:
		list := make([]any, len(v))
		for i := range v {
			list[i], err = normalize(v[i])
			if err != nil {
				return nil, err
			}
		}
		return list, nil
	case map[string]any:
		return normalize(Table(v))
	case Table:
		table := make(Table, len(v))
		for _, key := range v.Keys() {
			if err := CheckShort("a name in a table", key); err != nil {
				return nil, err
			}
			table[key], err = normalize(v[key])
			if err != nil {
				return nil, fmt.Errorf("%q: %w", key, err)
			}
		}
		return table, nil
	}
	return nil, fmt.Errorf("a table cannot hold a %T", v)
}

func parseNumber(text string) (v any, err error) {
	if strings.ContainsAny(text, ".eE") {
		v, err = strconv.ParseFloat(text, 64)
	} else {
		v, err = strconv.ParseInt(text, 10, 64)
	}
	if err != nil {
		return nil, fmt.Errorf("%.40s does not fit in 64 bits", text)
	}
	return v, nil
}

// fingerprint returns a text that two canonical values share only if they are equal in
// type and value. No fingerprint begins with another.
func fingerprint(v any) string { return string(appendFingerprint(make([]byte, 0, 64), v)) }

func appendFingerprint(out []byte, v any) []byte {
	switch v := v.(type) {
	case string:
		out = append(append(strconv.AppendInt(append(out, 's'), int64(len(v)), 10), ':'), v...)
	case int64:
		out = strconv.AppendInt(append(out, 'i'), v, 10)
	case float64:
		out = strconv.AppendFloat(append(out, 'd'), v+0, 'g', -1, 64) // which makes 0 of -0
	case bool:
		out = strconv.AppendBool(append(out, 'b'), v)
	case time.Time:
		out = strconv.AppendInt(append(out, 'T'), v.UnixNano(), 10)
	case []any:
		out = append(out, '[')
		for _, item := range v {
			out = appendFingerprint(out, item)
		}
	case Table:
		out = append(out, '{')
		for _, key := range v.Keys() {
			out = appendFingerprint(appendFingerprint(out, key), v[key])
		}
	default:
		out = append(out, 'v')
	}
	return append(out, ';')
}

// CheckShort fails if s is too long for an AMQP short string, which is what
// names, routing keys and most properties are.
func CheckShort(what, s string) error {
	if len(s) > 255 {
		return fmt.Errorf("%s is %d bytes long, but AMQP allows 255", what, len(s))
	}
	return nil
}

// ParseValue reads one table value from JSON.
func ParseValue(data []byte) (any, error) {
	var v any
	if !json.Valid(data) {
		return nil, json.Unmarshal(data, &v)
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if err := dec.Decode(&v); err != nil {
		return nil, err
	}
	return normalize(v)
}

// FormatValue writes one table value as JSON that [ParseValue] reads back with
// the same type. A timestamp, which JSON lacks, becomes an RFC 3339 string.
func FormatValue(v any) string {
	var parts []string
	switch v := v.(type) {
	case float64:
		text := strconv.FormatFloat(v, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	case []any:
		for _, item := range v {
			parts = append(parts, FormatValue(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Table:
		for _, key := range v.Keys() {
			parts = append(parts, FormatValue(key)+": "+FormatValue(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // the remaining canonical types always encode
	return strings.TrimSuffix(out.String(), "\n")
}

// MarshalJSON implements [json.Marshaler].
func (t Table) MarshalJSON() ([]byte, error) {
	table, err := t.normalized()
	return []byte(FormatValue(table)), err
}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Table) UnmarshalJSON(data []byte) error {
	v, err := ParseValue(data)
	if err != nil {
		return err
	}
	table, ok := v.(Table)
	if !ok && v != nil {
		return fmt.Errorf(`expected a table such as {"name": "value"}, but found %.40s`, data)
	}
	*t = table
	return nil
}
