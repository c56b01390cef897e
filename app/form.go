package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
)

func (w *workbench) fields(d *form.Draft) app.UI {
	_, faults := d.Step()
	return app.Div().Body(app.Range(d.Fields).Slice(func(i int) app.UI {
		f := d.Fields[i]
		help := app.P().ID("help-%s", f.Name).Class("help").Text(wireValue(d, f) + f.Help)
		if fault := faults[f.Name]; fault != nil {
			help = app.P().ID("help-%s", f.Name).Class("help fault").Text(fault.Error())
		}
		if f.Control == form.Table {
			return app.FieldSet().Class("field table").DataSet("about", f.Name).Body(app.Legend().Text(f.Name), rows(d, f.Name), help)
		}
		return app.Div().Class("field", when(f.Control == form.Flag, "flag"), when(len(f.Name) > 17, "long")).DataSet("about", f.Name).Body(
			app.Label().For("field-%s", f.Name).Text(f.Name),
			w.control(d, f).Attr("id", "field-"+f.Name).DataSet("field", f.Name).
				Aria("describedby", "help-"+f.Name).Aria("invalid", fmt.Sprint(faults[f.Name] != nil)),
			generator(d, f.Name),
			help,
		)
	}))
}

// wireValue shows what a time with a unit becomes.
func wireValue(d *form.Draft, f form.Field) string {
	text := d.Text(f.Name)
	ms, ok := form.ParseDuration(text)
	wire := strconv.FormatInt(ms, 10)
	switch {
	case f.Control != form.Duration || !ok || wire == text:
		return ""
	case f.Name == "expiration":
		return "Sent as " + strconv.Quote(wire) + ". "
	}
	return "That is " + wire + " ms. "
}

func (w *workbench) control(d *form.Draft, f form.Field) app.HTMLElem {
	text := d.Text(f.Name)
	switch f.Control {
	case form.Text:
		return app.Elem("textarea").Attr("rows", 1).Attr("value", text).Spellcheck(false).DataSet("input", "text")
	case form.Flag:
		return app.Elem("input").Attr("type", "checkbox").Attr("checked", text != "").Attr("value", "true").DataSet("input", "text")
	case form.Choice, form.Exchange, form.Queue:
		choices := w.choices(f)
		if !slices.Contains(choices, text) {
			choices = append(choices, text)
		}
		return app.Elem("select").DataSet("input", "choice").Body(app.Range(choices).Slice(func(i int) app.UI {
			return option(choiceLabel(f, choices[i]), choices[i], choices[i] == text)
		}))
	}
	return app.Elem("input").Attr("value", text).Attr("autocomplete", "off").Attr("autocapitalize", "off").Spellcheck(false).
		Attr("placeholder", when(f.Control == form.Duration, "such as 2s or 500")).Attr("disabled", d.Generated(f.Name)).DataSet("input", "text")
}

func (w *workbench) choices(f form.Field) []string {
	choices := []string{""}
	switch f.Control {
	case form.Exchange:
		if f.Name == sim.DeadLetterExchangeArg {
			choices = append(choices, form.DefaultExchange)
		}
		var builtIn []string
		for _, x := range w.Cast().Exchanges {
			if x.Declared != nil {
				choices = append(choices, x.Name)
			} else if x.Name != "" && !x.Internal {
				builtIn = append(builtIn, x.Name)
			}
		}
		return append(choices, builtIn...)
	case form.Queue:
		for _, q := range w.Cast().Queues {
			choices = append(choices, q.Name)
		}
		return choices
	}
	return slices.Clone(f.Choices)
}

func choiceLabel(f form.Field, choice string) string {
	switch {
	case choice == form.DefaultExchange, choice == "" && f.Name == "exchange":
		return "(default exchange)"
	case f.Name == "delivery_mode":
		choice = deliveryMode(choice)
	}
	return cmp.Or(choice, "(not set)")
}

// generator lets a property be filled in when the message is sent.
func generator(d *form.Draft, name string) app.UI {
	if !form.Generatable(name) {
		return nothing()
	}
	label := map[string]string{"message_id": "a new UUID each time", "timestamp": "the time of sending"}[name]
	return app.Label().Class("generate").Body(
		app.Input().Type("checkbox").Checked(d.Generated(name)).Value("true").DataSet("input", "generate").DataSet("field", name),
		app.Text(label),
	)
}

func rows(d *form.Draft, name string) app.UI {
	noun := strings.TrimSuffix(name, "s")
	return app.Div().Body(
		app.Div().Body(app.Range(d.Rows).Slice(func(i int) app.UI {
			row, label := d.Rows[i], fmt.Sprint(noun, " ", i+1)
			cell := func(part, text string) app.UI {
				return app.Input().Value(text).Placeholder("%s", part).AutoComplete(false).Spellcheck(false).
					Aria("label", part+" of "+label).DataSet("input", "row-"+part).DataSet("field", i)
			}
			return app.Div().Class("row").Body(
				cell("name", row.Name),
				app.Select().Aria("label", "type of "+label).DataSet("input", "row-type").DataSet("field", i).Body(
					app.Range(form.Types).Slice(func(t int) app.UI {
						return option(form.Types[t].Name, form.Types[t].Name, form.Types[t].Name == row.Type)
					})),
				cell("value", row.Value),
				iconButton("Remove "+label, "remove-row", "close").DataSet("arg", strconv.Quote(strconv.Itoa(i))),
			)
		})),
		button("Add "+noun, "add-row", "").Class("small"),
	)
}

func (w *workbench) editForm(kind, field, value string) {
	d := w.Form()
	row, _ := strconv.Atoi(field)
	w.Refusal = nil
	switch kind {
	case "text":
		d.Set(field, value)
	case "choice":
		d.Set(field, unquote(value))
	case "generate":
		d.Generate(field, value != "")
	case "row-name":
		d.Rows[row].Name = value
	case "row-type":
		d.Rows[row].Type = unquote(value)
	case "row-value":
		d.Rows[row].Value = value
	}
}

func (w *workbench) editRows(action, arg string) {
	d := w.Form()
	if action == "add-row" {
		d.Rows = append(d.Rows, form.Row{Type: form.Types[0].Name})
	} else if i, err := strconv.Atoi(arg); err == nil && i < len(d.Rows) {
		d.Rows = slices.Delete(d.Rows, i, i+1)
	}
	// go-app cannot clear an input, so the rows' texts are set here.
	w.ctx.Defer(func(app.Context) {
		each(".row [data-input=row-value]", func(i int, e app.Value) { e.Set("value", d.Rows[i].Value) })
		each(".row [data-input=row-name]", func(i int, e app.Value) {
			if e.Set("value", d.Rows[i].Name); action == "add-row" && i == len(d.Rows)-1 {
				e.Call("focus")
			}
		})
	})
}

// refusal says why the form's step was not taken.
func (w *workbench) refusal() app.UI {
	var text string
	if refusal, ok := errors.AsType[*sim.Error](w.Refusal); ok {
		text = "The broker refuses this: " + explain.Error(refusal)
	} else if w.Refusal != nil {
		text = w.Refusal.Error()
	}
	return app.P().Class("fault").Role("alert").Text(text)
}
