package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
)

func (w *workbench) formControls() (actions, inputs) {
	a, i := w.tableControls()
	a["apply"] = plain(func() {
		if w.Draft != nil {
			w.Apply()
		}
	})
	i["field"] = func(name, text string) {
		w.Refusal = nil
		w.Form().Set(name, text)
	}
	i["generate"] = func(name, on string) { w.Form().Generate(name, on != "") }
	return a, i
}

func (w *workbench) fields(d *form.Draft) app.UI {
	_, faults := d.Step()
	return app.Div().Body(app.Range(d.Fields).Slice(func(i int) app.UI {
		f := d.Fields[i]
		help := app.P().ID("help-%s", f.Name).Class("help").Text(wireValue(d, f) + f.Help)
		if fault := faults[f.Name]; fault != nil {
			help = app.P().ID("help-%s", f.Name).Class("help fault").Text(fault.Error())
		}
		group := app.FieldSet().Class("field table").DataSet("about", f.Name)
		switch f.Control {
		case form.Table:
			noun := map[string]string{"headers": "header", "arguments": "argument", "definition": "setting"}[f.Name]
			return group.Body(app.Legend().Text(f.Name), rows(formTable, d.Rows, noun), help)
		case form.Rules:
			return group.Body(app.Legend().Text(f.Name), w.rules(d), help)
		}
		return app.Div().Class("field", when(f.Control == form.Flag, "flag"), when(len(f.Name) > 17, "long")).DataSet("about", f.Name).Body(
			app.Label().For("field-%s", f.Name).Text(f.Name),
			w.widget(f, d.Text(f.Name)).DataSet("input", "field").Attr("disabled", d.Generated(f.Name)).Attr("id", "field-"+f.Name).DataSet("field", f.Name).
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

func (w *workbench) widget(f form.Field, text string) app.HTMLElem {
	switch f.Control {
	case form.Text:
		return app.Elem("textarea").Attr("rows", 1).Attr("value", text).Spellcheck(false)
	case form.Flag:
		return app.Elem("input").Attr("type", "checkbox").Attr("checked", text != "")
	case form.Choice, form.Exchange, form.Queue:
		choices := w.choices(f)
		if !slices.Contains(choices, text) {
			choices = append(choices, text)
		}
		return app.Elem("select").Body(app.Range(choices).Slice(func(i int) app.UI {
			return option(choiceLabel(f, choices[i]), choices[i], choices[i] == text)
		}))
	}
	return app.Elem("input").Attr("value", text).Attr("autocomplete", "off").Attr("autocapitalize", "off").Spellcheck(false).
		Attr("placeholder", when(f.Control == form.Duration, "such as 2s or 500"))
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
		app.Input().Type("checkbox").Checked(d.Generated(name)).DataSet("input", "generate").DataSet("field", name),
		app.Text(label),
	)
}

// refusal says why the form's step was not taken.
func (w *workbench) refusal() app.UI {
	var text string
	if refusal, ok := errors.AsType[*sim.Error](w.Refusal); ok {
		text = "The broker refuses this: " + explain.Refusal(refusal)
	} else if w.Refusal != nil {
		text = explain.Fault(w.Refusal)
	}
	return app.P().Class("fault").Role("alert").Text(text)
}

// identity tells drafts apart, so that each gets inputs of its own.
func identity(d *form.Draft) string { return fmt.Sprintf("%p", d) }
