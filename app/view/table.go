package view

import (
	"fmt"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/sim/scenario"
)

// This file is the parts of a form that grow: typed tables, and a worker's rules.

func rows(field string, list []form.Row, noun string) app.UI {
	var common, rare []choice
	for _, t := range form.Types {
		if t.Rare() {
			rare = append(rare, choice{t.Name, t.Name})
		} else {
			common = append(common, choice{t.Name, t.Name})
		}
	}
	return app.Div().DataSet("table", field).Body(
		app.Div().Body(app.Range(list).Slice(func(i int) app.UI {
			row, label, address := list[i], fmt.Sprint(noun, " ", i+1), fmt.Sprint(field, " ", i)
			cell := func(part, text string) app.UI {
				return textInput(session.TypeCell, address+" "+part, text).Attr("placeholder", part).Aria("label", part+" of "+label)
			}
			return app.Div().Class("row").Body(
				cell("name", row.Name),
				input(app.Elem("select"), session.TypeCell, address+" type", row.Type).Aria("label", "type of "+label).Body(
					options(row.Type, common), app.OptGroup().Label("Rarely needed").Body(options(row.Type, rare))),
				cell("value", row.Value),
				iconButton("Remove "+label, session.RemoveRow, address, "close"),
			)
		})),
		button("Add "+noun, session.AddRow, field).Class("small"),
	)
}

func (v *View) rules(field string, list []form.RuleDraft) app.UI {
	return app.Div().DataSet("table", field).Body(
		app.Div().Body(app.Range(list).Slice(func(i int) app.UI {
			rule, label, address := list[i], fmt.Sprint("Rule ", i+1), fmt.Sprint(field, " ", i)
			return app.FieldSet().Class("rule").Body(
				app.Legend().Text(label),
				app.Range(form.RuleFields).Slice(func(j int) app.UI {
					f := form.RuleFields[j]
					return app.Label().Class(when(f.Control == form.Queue || f.Control == form.Choice, "wide")).Hidden(f.Name == "to" && rule["then"] != scenario.ThenMove).Body(
						app.Text(f.Help), v.widget(f, session.TypeRule, address+" "+f.Name, rule[f.Name]))
				}),
				iconButton("Try "+label+" earlier", session.RaiseRule, address, "up").Class("raise").Hidden(i == 0),
				iconButton("Remove "+label, session.RemoveRule, address, "close"),
			)
		})),
		button("Add rule", session.AddRule, field).Class("small"),
	)
}
