package app

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/sim/scenario"
)

// This file is the parts of a form that grow: typed tables, and a worker's rules.

// The tables that can be on the page at once.
const (
	formTable  = "form"
	trialTable = "trial"
)

func (w *workbench) tableControls() (actions, inputs) {
	table := func(name string) *[]form.Row {
		if name == trialTable {
			return &w.Trial.Headers
		}
		return &w.Form().Rows
	}
	// An address is a table's name or a rule's field, then the index of a row or a rule.
	parse := func(address string) (name string, i int) {
		name, index, _ := strings.Cut(address, " ")
		i, _ = strconv.Atoi(index)
		return name, i
	}
	cell := func(address string) *form.Row {
		name, i := parse(address)
		return &(*table(name))[i]
	}
	return actions{
			"add-row": func(name string) {
				*table(name) = append(*table(name), form.Row{Type: form.Types[0].Name})
				w.focusLast("[data-table=" + name + "] [data-input=row-name]")
			},
			"remove-row": func(address string) {
				name, i := parse(address)
				*table(name) = slices.Delete(*table(name), i, i+1)
				w.shrunk(name == formTable)
			},
			"add-rule": plain(func() {
				w.Draft.Rules = append(w.Draft.Rules, form.RuleDraft{"then": scenario.ThenReject, "body_contains": session.FailWord})
				w.Apply()
				w.focusLast(".rule > :nth-child(2) input")
			}),
			"remove-rule": func(address string) {
				_, i := parse(address)
				w.Draft.Rules = slices.Delete(w.Draft.Rules, i, i+1)
				w.shrunk(true)
			},
		}, inputs{
			"row-name":  func(address, text string) { cell(address).Name = text },
			"row-type":  func(address, text string) { cell(address).Type = text },
			"row-value": func(address, text string) { cell(address).Value = text },
			"rule": func(address, text string) {
				name, i := parse(address)
				w.Draft.Rules[i][name] = text
			},
		}
}

func (w *workbench) focusLast(selector string) {
	w.ctx.Defer(func(app.Context) { each(selector, func(_ int, e app.Value) { e.Call("focus") }) })
}

// shrunk follows the removal of a row or a rule. The ones after it move up into
// other inputs, which go-app cannot clear, so they are cleared here.
func (w *workbench) shrunk(inForm bool) {
	if inForm && w.Tab == session.SelectionTab {
		w.Apply()
	}
	w.ctx.Defer(func(app.Context) {
		each("input[data-blank=true]:not([type=checkbox])", func(_ int, e app.Value) { e.Set("value", "") })
	})
}

func rows(table string, list []form.Row, noun string) app.UI {
	return app.Div().DataSet("table", table).Body(
		app.Div().Body(app.Range(list).Slice(func(i int) app.UI {
			row, label, address := list[i], fmt.Sprint(noun, " ", i+1), fmt.Sprint(table, " ", i)
			cell := func(part, text string) app.UI {
				return app.Input().Value(text).DataSet("blank", text == "").Placeholder("%s", part).AutoComplete(false).Spellcheck(false).
					Aria("label", part+" of "+label).DataSet("input", "row-"+part).DataSet("field", address)
			}
			return app.Div().Class("row").Body(
				cell("name", row.Name),
				app.Select().Aria("label", "type of "+label).DataSet("input", "row-type").DataSet("field", address).Body(
					app.Range(form.Types).Slice(func(t int) app.UI {
						return option(form.Types[t].Name, form.Types[t].Name, form.Types[t].Name == row.Type)
					})),
				cell("value", row.Value),
				iconButton("Remove "+label, "remove-row", "close").DataSet("arg", strconv.Quote(address)),
			)
		})),
		button("Add "+noun, "add-row", table).Class("small"),
	)
}

func (w *workbench) rules(d *form.Draft) app.UI {
	return app.Div().Body(
		app.Div().Body(app.Range(d.Rules).Slice(func(i int) app.UI {
			rule, label := d.Rules[i], fmt.Sprint("Rule ", i+1)
			return app.FieldSet().Class("rule").Body(
				app.Legend().Text(label),
				app.Range(form.RuleFields).Slice(func(j int) app.UI {
					f := form.RuleFields[j]
					return app.Label().Hidden(f.Name == "to" && rule["then"] != scenario.ThenMove).Body(app.Text(f.Help),
						w.widget(f, rule[f.Name]).DataSet("blank", rule[f.Name] == "").DataSet("input", "rule").DataSet("field", fmt.Sprint(f.Name, " ", i)))
				}),
				iconButton("Remove "+label, "remove-rule", "close").DataSet("arg", strconv.Quote(fmt.Sprint("rule ", i))),
			)
		})),
		button("Add rule", "add-rule", "").Class("small"),
	)
}
