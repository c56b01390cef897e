package app

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// This file is what the inspector shows of queues, exchanges and clients.

// buildActions extend, act on, connect and delete the selection.
func (w *workbench) buildActions() app.UI {
	if w.Lesson != nil || w.Selected.Kind == scenario.MessageNode {
		return nothing()
	}
	var buttons []app.UI
	step := w.Definition()
	switch {
	case step == nil:
	case step.Op == scenario.QueueDeclare:
		if step.Arguments[sim.DeadLetterExchangeArg] == nil {
			buttons = append(buttons, button("Add a dead-letter queue", "add-dlq", ""))
		}
		if !w.Retries() {
			buttons = append(buttons, button("Add retry with backoff", "add-retry", ""))
		}
	case step.Op == scenario.ExchangeDeclare && step.Arguments[sim.AlternateExchangeArg] == nil:
		buttons = append(buttons, button("Catch unroutable messages", "add-alternate", ""))
	}
	switch name := w.Selected.Name; w.Selected.Kind {
	case scenario.QueueNode:
		buttons = append(buttons, button("Get a message", "get", name), button("Purge", "purge", name))
	case scenario.ConsumerNode:
		buttons = append(buttons, button("Close its connection", "kill", name))
	}
	if w.Deletable() {
		buttons = append(buttons, button("Delete", "delete", "").Class("danger"))
	}
	return app.Div().Body(app.Div().Class("actions small").Body(buttons...), remember(w.targetsKey(), w.connector), w.siblings())
}

// targetsKey changes when the connector's choices do, which can be very many.
func (w *workbench) targetsKey() string {
	var key strings.Builder
	key.WriteString(w.Selected.Kind)
	for _, to := range w.Targets(w.Selected) {
		key.WriteString("\n" + to.Kind[:1] + to.Name)
	}
	return key.String()
}

// connector is the keyboard's and the finger's way to do what dragging a wire does.
func (w *workbench) connector() app.UI {
	targets := w.Targets(w.Selected)
	if targets == nil {
		return nothing()
	}
	return app.Form().Class("connect").DataSet("action", "connect").Body(
		app.Label().For("target").Text("Connect to"),
		app.Select().ID("target").Body(app.Range(targets).Slice(func(i int) app.UI {
			to := targets[i]
			dies := w.Selected.Kind == scenario.QueueNode && to.Kind != scenario.ConsumerNode
			return app.Option().Value(strconv.Quote(to.String())).Text(to.Kind + " " + to.Name + when(dies, " (dead letters)"))
		})),
		app.Button().Type("submit").Text("Connect"),
	)
}

// siblings choose among several bindings between the same two nodes.
func (w *workbench) siblings() app.UI {
	chosen, count := w.Nth()
	if count < 2 || w.Selected.Kind != scenario.BindingNode {
		return nothing()
	}
	buttons := make([]app.UI, count)
	for i := range buttons {
		buttons[i] = button(fmt.Sprint("Binding ", i+1), "select-nth", strconv.Itoa(i)).Aria("pressed", fmt.Sprint(i == chosen))
	}
	return app.Div().Class("actions small").Body(buttons...)
}

func (w *workbench) queueDetails(q *timeline.Queue) app.UI {
	settings := explain.Settings(q)
	return app.Details().Body(
		app.Summary().Text("Settings in force, depth and waits"),
		section("In force", app.Dl().Body(app.Range(settings).Slice(func(i int) app.UI {
			s := settings[i]
			return app.Div().DataSet("about", s.Name).Body(
				app.Dt().Text(s.Name), app.Dd().Body(app.Text(s.Value+" "), app.Small().Text("("+s.Source+")")))
		}))),
		charts(w.Stats(q.Name, 60)),
	)
}

func charts(stats session.Stats) app.UI {
	const height = 40
	peak := slices.Max(stats.Depth)
	outline := fmt.Sprint("M0 ", height)
	for i, depth := range stats.Depth {
		outline += fmt.Sprintf("V%.1fH%d", height-float64(depth*height)/float64(max(peak, 1)), i+1)
	}
	summary := fmt.Sprintf("At most %d ready since %s", peak, explain.Clock(stats.Since))

	var longest float64
	for _, wait := range stats.Waits {
		longest = max(longest, wait.Mean.Seconds())
	}
	return app.Div().Body(
		section("Depth",
			svg("svg").Class("chart").Attr("viewBox", fmt.Sprint("0 0 ", len(stats.Depth), " ", height)).Attr("preserveAspectRatio", "none").
				Aria("hidden", "true").Body(svg("path").Attr("d", fmt.Sprint(outline, "V", height, "z"))),
			app.Small().Text(summary)),
		app.Section().Hidden(stats.Waits == nil).Body(app.H3().Text("Mean wait by priority"), app.Range(stats.Waits).Slice(func(i int) app.UI {
			wait := stats.Waits[i]
			return app.Label().Class("wait").Body(
				app.Span().Text(explain.Lane(wait.Lane)),
				app.Meter().Value(wait.Mean.Seconds()/max(longest, 1e-9)),
				app.Small().Text(fmt.Sprintf("%s (%d)", explain.Duration(wait.Mean), wait.Count)))
		})),
	)
}

// trial lets one try a key or headers on the selected exchange.
func (w *workbench) trial() app.UI {
	const shown = 60
	x := w.State().Exchange(w.Selected.Name)
	if w.Selected.Kind != scenario.ExchangeNode || x == nil || x.Name == "" {
		return nothing()
	}
	var control app.UI = app.Input().Value(w.Trial.Key).Placeholder("a routing key").Aria("label", "Routing key to try").
		AutoComplete(false).Spellcheck(false).DataSet("input", "trial-key")
	if x.Type == sim.Headers {
		control = rows(trialTable, w.Trial.Headers, "header")
	}
	matches, err := w.Try()
	slices.SortStableFunc(matches, func(a, b explain.Match) int { return cmp.Compare(when(b.Matches, "x"), when(a.Matches, "x")) })
	fallback := when(len(matches) == 0, "It has no bindings.")
	if err != nil {
		fallback = explain.Fault(err)
	}
	return app.Section().Class("trial").Body(
		app.H3().Text("Try its bindings"), control,
		app.Ul().Body(app.Range(matches[:min(len(matches), shown)]).Slice(func(i int) app.UI {
			m := matches[i]
			verdict := app.B().Class("bad").Text("No match ")
			if m.Matches {
				verdict = app.B().Class("good").Text("Match ")
			}
			return app.Li().Body(verdict,
				link(m.Destination, scenario.Node{Kind: scenario.BindingNode, Name: m.Source + ">" + m.Destination}), app.Small().Text(m.Why))
		})),
		app.P().Text(fallback),
	)
}

// effect sums up what the last change did, if there is something to compare.
func (w *workbench) effect() (changes []explain.Change, summary string) {
	e := w.Effect()
	switch {
	case e == nil || w.Lesson != nil:
		return nil, ""
	case e.Partial:
		totals := func(t session.Totals) string {
			return fmt.Sprintf("%d done and %d lost by %s", t.Done, t.Lost, explain.Clock(t.At))
		}
		return e.Changes, "Now: " + totals(e.Now) + ". Before: " + totals(e.Before) + ". The run is long, so only its latest messages are compared."
	case len(e.Changes) == 0:
		return nil, "Every message turns out as before."
	}
	return e.Changes, explain.Capital(explain.Count(len(e.Changes), "message")) + " turned out differently."
}

// differences lists what the last change did to the same traffic.
func (w *workbench) differences() app.UI {
	const shown = 8
	changes, summary := w.effect()
	if summary == "" {
		return nothing()
	}
	return app.Section().Class("changes").Body(
		app.H3().Text("After your change"), app.P().Text(summary),
		app.Ul().Body(app.Range(changes[:min(len(changes), shown)]).Slice(func(i int) app.UI {
			c := changes[i]
			return app.Li().Body(link(c.ID, scenario.Node{Kind: scenario.MessageNode, Name: c.ID}),
				app.Text(" is "+c.Now+". "), app.Small().Text("Before: "+c.Before+"."))
		})),
	)
}
