package app

import (
	"fmt"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/scene"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// logLength is how many sentences the log shows. Earlier ones are a rewind away.
const logLength = 50

var logKinds = []sim.Kind{
	sim.Published, sim.Routed, sim.Unroutable, sim.Enqueued, sim.Overdue, sim.Delivered,
	sim.Acked, sim.Requeued, sim.DeadLettered, sim.Dropped, sim.Refused,
}

func (w *workbench) logControls() (actions, inputs) {
	return nil, inputs{
		"log-kind":      func(_, kind string) { w.Filter.Kind = sim.Kind(kind) },
		"log-selection": func(_, on string) { w.Filter.Selection = on != "" },
	}
}

func (w *workbench) log() app.UI {
	length := logLength
	if w.Busy() { // nobody can read it, and it costs frames
		length = 8
	}
	records := w.Log(length)
	var latest string
	if n := len(records); n > 0 && !w.Busy() {
		latest = explain.Sentence(&records[n-1].Event)
	}
	return app.Section().Class("log").Aria("label", "Event log").Body(
		remember(key(w.edits), w.logFilter),
		app.Div().Class("lines").TabIndex(0).Role("group").Aria("label", "Events").Body(
			app.Ol().Body(app.Range(records).Slice(func(i int) app.UI { return w.logRow(records[i]) }))),
		// Screen readers hear this, and a presenter's audience reads it.
		app.P().Class("caption").Aria("live", "polite").Text(latest),
		app.P().Class("caption why").Hidden(!w.compact() || w.Selected.Kind == "").Text(w.captionWhy()),
	)
}

// compact reports whether the page has no side panel.
func (w *workbench) compact() bool { return w.presenting || w.embedded }

func (w *workbench) captionWhy() string {
	if !w.compact() {
		return ""
	}
	_, why := w.why()
	return title(w.Selected) + ": " + why
}

func (w *workbench) logFilter() app.UI {
	return app.Div().Class("filter").Body(
		app.Select().DataSet("input", "log-kind").Aria("label", "Kind of event").Body(
			option("All events", "", w.Filter.Kind == ""),
			app.Range(logKinds).Slice(func(i int) app.UI {
				return option(string(logKinds[i]), string(logKinds[i]), w.Filter.Kind == logKinds[i])
			})),
		app.Label().Hidden(w.Selected.Kind == "").Body(
			app.Input().Type("checkbox").Checked(w.Filter.Selection).DataSet("input", "log-selection"),
			app.Text(fmt.Sprint("Only ", title(w.Selected)))),
	)
}

func (w *workbench) logRow(r *timeline.Record) app.UI {
	sentence := explain.Advised(&r.Event)
	row := app.Li().Body(
		app.Span().Class("time").Text(explain.Clock(r.At)),
		app.B().Class(toneOf(r.Kind)).Text(r.Kind),
		app.Span().Text(sentence),
	)
	if r.Message == nil {
		return row
	}
	selected := w.Selected == scenario.Node{Kind: scenario.MessageNode, Name: r.Message.ID}
	return row.Class(when(selected, "selected")).DataSet("action", "select-copy").DataSet("arg", strconv.Quote(scene.CopyArg(r)))
}

// toneOf returns the class that colours a kind of event.
func toneOf(kind sim.Kind) string {
	switch kind {
	case sim.DeadLettered, sim.Dropped, sim.Unroutable, sim.Overdue, sim.Refused, sim.PolicyRefused, sim.Nacked, sim.Returned,
		scenario.Skipped, scenario.Crashed:
		return "bad"
	case sim.Delivered, sim.Acked:
		return "good"
	}
	return "plain"
}
