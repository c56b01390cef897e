package app

import (
	"fmt"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
)

// overview is the inspector with nothing selected: the scenario, and a way to each of its parts.
func (w *workbench) overview() app.UI {
	sc := w.Scenario()
	hint := app.Section().Class("why").Body(
		app.H3().Text("Ask why"),
		app.P().Text("Click any message, queue, exchange or consumer on the stage to see why it does what it does."))
	if w.Lesson != nil {
		return app.Div().Body(hint)
	}
	return app.Div().Body(
		hint,
		app.Form().Class("about").DataSet("action", "retitle").DataSet("eager", true).Body(
			app.Label().Body(app.Text("Title"), app.Input().ID("title").Value(sc.Title).AutoComplete(false)),
			app.Label().Body(app.Text("Description"), app.Textarea().ID("description").Attr("value", sc.Description).Rows(2)),
		),
		section("Contents",
			app.Input().Type("search").Value(w.search).Placeholder("Find by name").Aria("label", "Find by name").DataSet("input", "search"),
			w.contents(),
		),
		app.Div().Class("actions").Hidden(len(sc.Positions) == 0).Body(button("Lay out automatically", "arrange", "")),
	)
}

func (w *workbench) contents() app.UI {
	const shown = 40
	var nodes []scenario.Node
	for _, n := range w.Layout().Nodes {
		nodes = append(nodes, n.Node)
	}
	for _, step := range w.Scenario().Steps {
		if step.Op == scenario.PolicySet {
			nodes = append(nodes, step.Defines())
		}
	}
	var rows []app.UI
	found := 0
	for _, n := range nodes {
		if strings.Contains(strings.ToLower(n.Name), strings.ToLower(w.search)) {
			if found++; found <= shown {
				rows = append(rows, app.Li().Body(app.Span().Class("time").Text(n.Kind), link(title(n), n)))
			}
		}
	}
	if found > shown {
		rows = append(rows, app.Li().Text(fmt.Sprint("and ", explain.Count(found-shown, "other"))))
	}
	return app.Ul().Class("contents").Body(rows...)
}
