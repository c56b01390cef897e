package app

import (
	"fmt"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
)

func (w *workbench) panel() app.UI {
	tab := func(t session.Tab, label string) app.UI {
		return button(label, "tab", string(t)).Aria("pressed", fmt.Sprint(w.Tab == t))
	}
	content := w.selection
	if w.Tab == session.PublishTab {
		content = w.publishTab
	}
	return app.Aside().Class("panel").Aria("label", "Inspector").Body(
		app.Div().Class("tabs").Body(tab(session.SelectionTab, title(w.Selected)), tab(session.PublishTab, "Publish")),
		app.Div().Class("scroll").TabIndex(0).Role("group").Aria("label", "Details").Body(content()),
		remember(key(w.edits, w.pointed), w.snippet),
	)
}

func title(n scenario.Node) string {
	switch n.Kind {
	case "":
		return "Inspect"
	case scenario.MessageNode:
		return "Message " + explain.Shorten(n.Name, 12)
	case scenario.ExchangeNode:
		if n.Name == "" {
			return "(default)"
		}
	}
	return explain.Shorten(n.Name, 16)
}

func (w *workbench) publishTab() app.UI {
	return app.Div().Body(
		remember(key(w.edits), w.publishForm).as(fmt.Sprintf("%p", w.Outbox())),
	)
}

func (w *workbench) publishForm() app.UI {
	senders := w.Senders()
	return app.Form().DataSet("action", "publish").NoValidate(true).Body(
		app.Div().Class("submit").Body(
			app.Button().Type("submit").Class("primary").Text("Publish"),
			app.Label().Body(app.Text("as "), app.Select().DataSet("input", "sender").Body(
				app.Range(senders).Slice(func(i int) app.UI { return option(senders[i], senders[i], senders[i] == w.Sender) }),
			)),
			w.refusal(),
			w.sent(),
		),
		w.fields(w.Outbox()),
	)
}

// sent links to the last message that was published by hand.
func (w *workbench) sent() app.UI {
	if w.published == "" {
		return nothing()
	}
	return button("Follow "+w.published, "select", scenario.Node{Kind: scenario.MessageNode, Name: w.published}.String()).Class("link")
}
