package app

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/scene"
	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
)

func (w *workbench) panelControls() (actions, inputs) {
	publish := func(string) {
		if w.published = w.Publish(); w.Refusal != nil {
			w.Tab = session.PublishTab
		}
	}
	return actions{
			"tab":          func(tab string) { w.Tab, w.Refusal = session.Tab(tab), nil },
			"select":       func(node string) { w.choose(parseNode(node), "") },
			"select-route": func(route string) { w.choose(scene.ParseRoute(route).Owner(), "") },
			"start": func(node string) {
				if i := w.Scenario().Find(parseNode(node)); i >= 0 {
					w.Take(w.Scenario().Steps[i])
				}
			},
			"select-copy": func(arg string) {
				id, queue := scene.ParseCopy(arg)
				w.choose(scenario.Node{Kind: scenario.MessageNode, Name: id}, queue)
			},
			"select-nth": func(arg string) {
				n, _ := strconv.Atoi(arg)
				w.SelectNth(n)
			},
			"publish": publish,
			"publish-from": func(sender string) {
				w.ChooseSender(sender)
				publish("")
			},
			"get":     w.Get,
			"purge":   func(queue string) { w.Take(scenario.Step{Op: scenario.QueuePurge, Client: session.You, Queue: queue}) },
			"kill":    func(client string) { w.Take(scenario.Step{Op: scenario.Close, Client: client}) },
			"ack":     plain(func() { w.Settle(scenario.Ack, false) }),
			"requeue": plain(func() { w.Settle(scenario.Nack, true) }),
			"reject":  plain(func() { w.Settle(scenario.Reject, false) }),

			"delete":        plain(w.Delete),
			"add-dlq":       plain(w.AddDeadLetterQueue),
			"add-alternate": plain(w.AddAlternateExchange),
			"add-retry": plain(func() {
				w.AddRetry()
				w.notice.text = fmt.Sprintf("Publish a message with %q in its body, and the worker will retry it twice and then park it.", session.FailWord)
			}),
			"connect": plain(func() {
				w.complain(w.Connect(w.Selected, parseNode(unquote(byID("target").Get("value").String()))))
			}),
			"retitle": plain(func() { w.Retitle(byID("title").Get("value").String(), byID("description").Get("value").String()) }),
		}, inputs{
			"sender":    func(_, sender string) { w.ChooseSender(sender) },
			"trial-key": func(_, key string) { w.Trial.Key = key },
			"search":    func(_, text string) { w.search = text },
		}
}

// choose selects something, and scrolls to it on the stage and in the panel.
func (w *workbench) choose(n scenario.Node, queue string) {
	if w.Unapplied() && n != w.Selected {
		w.notice = notice{text: "What you typed for " + title(w.Selected) + " has a fault, so none of it is applied yet. It is still in its form.", bad: true}
	}
	w.Select(n, queue)
	w.Reveal(n)
	w.ctx.Defer(func(app.Context) {
		find(".panel .scroll").Set("scrollTop", 0)
		find(".panel .tabs").Call("scrollIntoView", map[string]any{"block": "nearest"})
		w.scrollToPointed()
	})
}

func (w *workbench) panel() app.UI {
	tab := func(t session.Tab, label string) app.UI {
		return button(label, "tab", string(t)).Aria("pressed", fmt.Sprint(w.Tab == t))
	}
	checks := "Checks"
	if n := len(w.Findings()); n > 0 {
		checks += fmt.Sprintf(" (%d)", n)
	}
	var content app.UI
	switch w.Tab {
	case session.SelectionTab:
		content = w.selection()
	case session.PublishTab:
		content = remember(key(w.edits), w.publishForm).as(identity(w.Outbox()))
	case session.CodeTab:
		content = remember(key(w.edits, w.pointed), w.script).as("code")
	case session.ChecksTab:
		content = remember(key(w.edits, len(w.Findings())), w.checks).as("checks")
	}
	return app.Aside().Class("panel").Aria("label", "Inspector").Body(
		app.H2().Class("unseen").Text("Inspector"),
		app.Div().Class("tabs").Body(
			tab(session.SelectionTab, title(w.Selected)), tab(session.PublishTab, "Publish"),
			tab(session.CodeTab, "Code"), tab(session.ChecksTab, checks)),
		app.Div().Class("scroll").TabIndex(0).Role("group").Aria("label", "Details").Body(content),
		remember(key(w.edits, w.pointed), w.snippet),
	)
}

func title(n scenario.Node) string {
	switch {
	case n.Kind == "":
		return "Scenario"
	case n.Kind == scenario.MessageNode:
		return "Message " + explain.Shorten(n.Name, 12)
	case n.Kind == scenario.BindingNode:
		return "Binding"
	case n.Name == "":
		return "(default)"
	}
	return explain.Shorten(n.Name, 24)
}

func (w *workbench) publishForm() app.UI {
	senders := w.Senders()
	sent := nothing()
	if w.published != "" {
		sent = link("Follow "+w.published, scenario.Node{Kind: scenario.MessageNode, Name: w.published})
	}
	return app.Form().DataSet("action", "publish").DataSet("draft", identity(w.Outbox())).NoValidate(true).Body(
		app.Div().Class("submit").Body(
			app.Button().Type("submit").Class("primary").Text("Publish"),
			app.Label().Body(app.Text("as "), app.Select().DataSet("input", "sender").Body(
				app.Range(senders).Slice(func(i int) app.UI { return option(senders[i], senders[i], senders[i] == w.Sender) }),
			)),
			w.refusal(),
			sent,
		),
		w.fields(w.Outbox()),
	)
}

// link is a button that selects a node.
func link(label string, n scenario.Node) app.UI {
	return button(label, "select", n.String()).Class("link")
}

func (w *workbench) checks() app.UI {
	const shown = 100
	findings := w.Findings()
	if len(findings) == 0 {
		return section("Checks", app.P().Text("Nothing looks wrong. The checks look at priorities, prefetch, limits, TTLs, dead-letter routes, durability and spelling."))
	}
	return app.Section().Body(app.Range(findings[:min(len(findings), shown)]).Slice(func(i int) app.UI {
		f := findings[i]
		return app.Div().Class("finding").Body(
			app.H3().Text(strings.ReplaceAll(f.Check, "-", " ")),
			app.P().Text(f.Problem),
			app.P().Body(app.B().Text("Fix: "), app.Text(f.Fix)),
			link("Go to "+title(f.Node), f.Node),
		)
	}))
}
