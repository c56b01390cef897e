package form

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/amqplay/amqplay/sim"
)

// Row is one entry of a table, as typed.
type Row struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Value string `json:"value"`
}

// Types are the choices for a row, under the broker's names, with what they take.
var Types = []struct{ Name, Takes string }{
	{"longstr", "text"},
	{"long", "a whole number"},
	{"double", "a number"},
	{"bool", "true or false"},
	{"void", "nothing"},
	{"array", `JSON such as ["a", 1]`},
	{"table", `JSON such as {"a": 1}`},
}

func rowsOf(t sim.Table) (rows []Row) {
	for _, name := range t.Keys() {
		value, isText := t[name].(string)
		if !isText && t[name] != nil {
			value = sim.FormatValue(t[name])
		}
		rows = append(rows, Row{name, sim.TypeName(t[name]), value})
	}
	return rows
}

// TableOf returns the table that some rows make, leaving out blank ones.
func TableOf(rows []Row) (t sim.Table, err error) {
	for _, row := range rows {
		_, twice := t[row.Name]
		switch v, ok := row.value(); {
		case row.Name == "" && row.Value == "":
		case row.Name == "":
			err = errors.New("a value needs a name")
		case twice:
			err = fmt.Errorf("%q appears twice", row.Name)
		case !ok:
			err = fmt.Errorf("%q has no type", row.Name)
			for _, kind := range Types {
				if kind.Name == row.Type {
					err = fmt.Errorf("%q is of type %s, which takes %s", row.Name, row.Type, kind.Takes)
				}
			}
		case t == nil:
			t = sim.Table{row.Name: v}
		default:
			t[row.Name] = v
		}
	}
	return t, err
}

func (r Row) value() (v any, ok bool) {
	text := strings.TrimSpace(r.Value)
	switch r.Type {
	case "longstr":
		return r.Value, true
	case "void":
		return nil, text == ""
	case "double":
		if n, err := strconv.ParseFloat(text, 64); err == nil {
			text = sim.FormatValue(n)
		}
	}
	v, err := sim.ParseValue([]byte(text))
	return v, err == nil && sim.TypeName(v) == r.Type
}
