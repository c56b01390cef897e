package app

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// selection answers "why?" for what is selected, and lets one change it.
func (w *workbench) selection() app.UI {
	if w.Selected.Kind == "" {
		return remember(key(w.edits), w.overview).as(key("overview", w.opened))
	}
	heading, why := w.why()
	editor := remember(key(w.edits, w.Seeking()), w.editor).as(identity(w.Draft))
	details := remember(key(w.edits, w.Position(), w.Now()/time.Second), w.details)
	// In a lesson, changing it is the task.
	first, second := details, editor
	if w.Lesson != nil {
		first, second = editor, details
	}
	return app.Div().Body(
		app.Section().Class("why").Body(app.H3().Text(heading), app.P().Text(why)),
		w.settleActions(),
		remember(key(w.edits), w.buildActions),
		remember(key(w.edits, w.Seeking()), w.differences),
		remember(key(w.edits, w.State().Revision), w.trial).as(w.Selected.String()),
		first, second,
	)
}

func (w *workbench) why() (heading, text string) {
	state, name := w.State(), w.Selected.Name
	absent := explain.Exchange(name) + " does not exist at this moment."
	if w.Seeking() {
		return "Replaying", "The run is on its way to " + explain.Clock(w.Present()) + ". Step forward or back to stop it where it is."
	}
	switch w.Selected.Kind {
	case scenario.MessageNode:
		if r := w.Message(); r != nil {
			return "Why is it here?", explain.Why(w.Timeline, r)
		}
		return "Where is it?", "It has not been published yet at this moment."
	case scenario.QueueNode:
		if q := state.Queue(name); q != nil {
			return "Queue", explain.Queue(state, q)
		}
		return "Queue", absent
	case scenario.ExchangeNode:
		if x := state.Exchange(name); x != nil && !x.Deleted {
			return "Exchange", explain.Routing(x)
		}
		return "Exchange", absent
	case scenario.ConsumerNode:
		if c := state.Client(name); c != nil {
			return "Consumer", explain.Consumer(c)
		}
		return "Consumer", "It has not connected yet."
	case scenario.ProducerNode:
		if c := state.Client(name); c != nil {
			return "Producer", explain.Producer(c)
		}
		return "Producer", "It has not published yet."
	case scenario.PolicyNode:
		return "Policy", explain.Policy(state, name)
	}
	if bind := w.Definition(); bind != nil {
		if x := state.Exchange(bind.Exchange + bind.Source); x != nil {
			return "Binding", fmt.Sprintf("It leads from %s to %s. %s", explain.Name(x.Name), explain.Name(bind.Queue+bind.Destination), explain.Routing(x))
		}
	}
	return "Binding", "It does not exist at this moment."
}

// settleActions let the user be the consumer of the selected message.
func (w *workbench) settleActions() app.UI {
	if !w.Settleable(w.Message()) {
		return nothing()
	}
	return app.Div().Class("actions").Body(button("Ack", "ack", ""), button("Nack and requeue", "requeue", ""), button("Reject", "reject", ""))
}

func (w *workbench) editor() app.UI {
	if w.Draft == nil {
		return nothing()
	}
	changes, effect := w.effect()
	form := app.Form().DataSet("action", "apply").DataSet("eager", true).DataSet("draft", identity(w.Draft)).NoValidate(true).Body(
		app.Div().Class("submit").Body(app.Button().Type("submit").Class(when(w.Lesson != nil, "primary")).Text("Apply and replay"),
			app.Small().Text(when(len(changes) > 0 && !w.Effect().Partial, effect)), w.refusal()),
		w.fields(w.Draft),
	)
	if w.Selected.Kind == scenario.MessageNode && w.Lesson == nil {
		return app.Details().Body(app.Summary().Text("What if it had been published differently?"), form,
			app.Div().Class("actions small").Body(button("Delete this message", "delete", "").Class("danger")))
	}
	return form
}

func (w *workbench) details() app.UI {
	if r := w.Message(); r != nil {
		return app.Div().Body(deaths(r.Message), properties(r.Message), w.journey())
	}
	if q := w.State().Queue(w.Selected.Name); q != nil && w.Selected.Kind == scenario.QueueNode {
		return w.queueDetails(q)
	}
	return nothing()
}

// fact is a row of a two-column list.
type fact struct{ name, value string }

func facts(list []fact) app.UI {
	return app.Dl().Body(app.Range(list).Slice(func(i int) app.UI {
		return app.Div().DataSet("about", list[i].name).Body(app.Dt().Text(list[i].name), app.Dd().Text(list[i].value))
	}))
}

func tableFacts(t sim.Table) (list []fact) {
	for _, name := range t.Keys() {
		list = append(list, fact{name, explain.Shorten(sim.FormatValue(t[name]), 300)})
	}
	return list
}

func deaths(m *sim.Message) app.UI {
	if len(m.Deaths) == 0 {
		return nothing()
	}
	return section("x-death", app.Range(m.Deaths).Slice(func(i int) app.UI {
		entry := m.Deaths[i].Table()
		delete(entry, "time")
		return app.Div().Class("death").Body(facts(append(tableFacts(entry), fact{"time", m.Deaths[i].Time.Format(time.DateTime)})))
	}))
}

func properties(m *sim.Message) app.UI {
	list := []fact{{"body", strconv.Quote(explain.Shorten(m.Body, 300))}, {"exchange", strconv.Quote(m.Exchange)}, {"routing_key", strconv.Quote(m.RoutingKey)}}
	step := scenario.Step{Op: scenario.Publish, Properties: m.Properties}
	for _, name := range scenario.PropertyNames() {
		switch text := step.Text(name); {
		case text == "", name == "headers":
		case name == "expiration":
			list = append(list, fact{name, strconv.Quote(text)})
		case name == "delivery_mode":
			list = append(list, fact{name, deliveryMode(text)})
		default:
			list = append(list, fact{name, text})
		}
	}
	var headers []fact
	for _, header := range tableFacts(m.Headers) {
		if header.name != "x-death" || len(m.Deaths) == 0 {
			headers = append(headers, header)
		}
	}
	if headers == nil {
		return app.Div().Body(section("Properties", facts(list)))
	}
	return app.Div().Body(section("Properties", facts(list)), section("Headers", facts(headers)))
}

func deliveryMode(mode string) string {
	return strings.TrimSpace(mode + " " + map[string]string{"1": "(transient)", "2": "(persistent)"}[mode])
}

func (w *workbench) journey() app.UI {
	const longest = 40
	var told []*timeline.Record
	for _, r := range w.Journey(w.Selected.Name) {
		if explain.Told(&r.Event) {
			told = append(told, r)
		}
	}
	told = told[max(len(told)-longest, 0):]
	whole := len(told) > 0 && (told[0].Kind == sim.Published || told[0].Kind == sim.Refused)
	legs := app.Range(told).Slice(func(i int) app.UI {
		return app.Li().Class(toneOf(told[i].Kind)).Body(
			app.Span().Class("time").Text(explain.Clock(told[i].At)), app.Span().Text(explain.Leg(&told[i].Event)))
	})
	return section("Journey",
		app.Small().Hidden(whole).Text("Its beginning lies further back than this shows. Rewind to see it."),
		app.Ol().Class("journey").Body(legs))
}
