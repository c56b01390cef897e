package app

import (
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/scene"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// logLength is how many sentences the log shows. Earlier ones are a rewind away.
const logLength = 60

func (w *workbench) log() app.UI {
	var rows []app.UI
	for _, r := range slices.Backward(w.Past()) {
		if explain.Told(&r.Event) {
			rows = append(rows, w.logRow(r))
		}
		if len(rows) == logLength {
			break
		}
	}
	slices.Reverse(rows)
	return app.Section().Class("log").Aria("label", "Event log").TabIndex(0).Body(app.Ol().Body(rows...))
}

func (w *workbench) logRow(r *timeline.Record) app.UI {
	row := app.Li().Body(
		app.Span().Class("time").Text(explain.Clock(r.At)),
		app.B().Class(toneOf(r.Kind)).Text(r.Kind),
		app.Span().Text(explain.Sentence(&r.Event)),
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
	case sim.DeadLettered, sim.Dropped, sim.Unroutable, sim.Overdue, sim.Refused, sim.PolicyRefused, sim.Nacked, sim.Returned, scenario.Skipped:
		return "bad"
	case sim.Delivered, sim.Acked:
		return "good"
	}
	return "plain"
}
