package view

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
)

// changes lists what the last what-if has done to the settings in force, and to the same traffic.
// It stands beside the log, where it stays in sight and moves no form.
func (v *View) changes() app.UI {
	heading := app.Div().Class("heading").Body(app.H2().Text("After your change"), iconButton("Close the list of differences", session.CloseChanges, "", "close"))
	result, shown := v.Effect()
	switch {
	case result == nil:
		return app.Section().Class("changes").Hidden(!v.Comparing() || v.Run().Now() == 0).Body(heading, app.Div().Text("Comparing the two runs…"))
	case result.Messages == 0 && result.Whole() && len(result.Settings) == 0:
		return app.Section().Class("changes").Hidden(true)
	}
	var rows []app.UI
	for _, s := range result.Settings[:min(len(result.Settings), shown)] {
		rows = append(rows, app.Li().Body(app.Text(explain.Capital(s.Node.Kind)+" "), link(s.Node.Name, s.Node), app.Text(": "+s.Text)))
	}
	for _, c := range result.Changes[:min(len(result.Changes), shown-len(rows))] {
		rows = append(rows, app.Li().Body(link(c.ID, scenario.Node{Kind: scenario.MessageNode, Name: c.ID}),
			app.Text(": "+c.Now()), app.Small().Text("Before: "+c.Before())))
	}
	if left := len(result.Settings) + len(result.Changes) - len(rows); left > 0 {
		rows = append(rows, app.Li().Body(button("Show more ("+explain.Thousands(left)+" left)", session.MoreChanges, "").Class("small")))
	}
	return app.Section().Class("changes").Body(heading,
		app.Div().TabIndex(0).Role("group").Aria("label", "Differences").Body(app.P().Text(result.Summary()), app.Ul().Body(rows...)))
}
