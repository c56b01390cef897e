package app

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/scene"
	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Every control names an action in data-action, and its argument in data-arg. So
// the stage's shapes, the page's static HTML and the views share one listener, and
// no handler goes stale when go-app reuses an element for another row.

func (w *workbench) listen() {
	activate := func(control app.Value) {
		// The argument is quoted because go-app trims attributes.
		arg := unquote(data(control, "arg"))
		w.do(data(control, "action"), arg, control)
		w.acted()
	}
	on(document(), "click", func(e app.Event) {
		if control, ok := closest(e, "[data-action]:not(form)"); ok {
			activate(control)
		}
	})
	on(document(), "submit", func(e app.Event) {
		if form, ok := closest(e, "form[data-action]"); ok {
			e.PreventDefault()
			activate(form)
		}
	})
	on(document(), "keydown", func(e app.Event) {
		key := e.Get("key").String()
		if control, ok := closest(e, "g[data-action]"); ok && (key == "Enter" || key == " ") {
			e.PreventDefault()
			activate(control)
		}
	})
	on(document(), "input", func(e app.Event) {
		if control, ok := closest(e, "[data-input]"); ok {
			w.input(data(control, "input"), data(control, "field"), control)
			w.acted()
		}
	})
	for _, event := range []string{"focusin", "pointerover"} {
		on(document(), event, func(e app.Event) {
			if part, ok := closest(e, "[data-about]"); ok && data(part, "about") != w.pointed {
				w.point(data(part, "about"), part)
			}
		})
	}
}

func (w *workbench) do(action, arg string, control app.Value) {
	switch action {
	case "play":
		if w.StopAt > 0 && w.Now() == w.StopAt && !w.Playing {
			w.Restart()
		}
		w.Toggle()
	case "forward":
		w.Forward()
	case "back":
		w.Back()
	case "restart":
		w.Restart()

	case "tab":
		w.Tab, w.Refusal = session.Tab(arg), nil
	case "select":
		var n scenario.Node
		if n.UnmarshalText([]byte(arg)) == nil {
			w.Select(n, "")
			w.revealPanel()
		}
	case "select-copy":
		id, queue := scene.ParseCopy(arg)
		w.Select(scenario.Node{Kind: scenario.MessageNode, Name: id}, queue)
		w.revealPanel()

	case "publish-from":
		w.ChooseSender(arg)
		fallthrough
	case "publish":
		w.published = w.Publish()
	case "apply":
		w.Apply()
	case "add-row", "remove-row":
		w.editRows(action, arg)
	case "get":
		w.Get(arg)
	case "ack":
		w.Settle(scenario.Ack, false)
	case "reject", "requeue":
		w.Settle(scenario.Reject, action == "requeue")

	case "check":
		w.Check()
	case "reset":
		w.Reset()

	case "copy-snippet":
		copyText(w.Snippet().String(), control)
	default:
		w.doExport(action, control)
	}
}

// input takes what was typed or chosen in a control.
func (w *workbench) input(kind, field string, control app.Value) {
	value := control.Get("value").String()
	if control.Get("type").String() == "checkbox" && !control.Get("checked").Bool() {
		value = ""
	}
	switch kind {
	case "speed":
		w.Speed, _ = strconv.ParseFloat(value, 64)
	case "scrub":
		w.scrub(value)
	case "sender":
		w.ChooseSender(unquote(value))
	default:
		w.editForm(kind, field, value)
	}
}

func unquote(quoted string) string {
	text, _ := strconv.Unquote(quoted)
	return text
}

// revealPanel scrolls to the panel where it is not beside the stage.
func (w *workbench) revealPanel() {
	w.ctx.Defer(func(app.Context) {
		each(".panel .scroll", func(_ int, e app.Value) { e.Set("scrollTop", 0) })
		each(".panel .tabs", func(_ int, e app.Value) { e.Call("scrollIntoView", map[string]any{"block": "nearest"}) })
	})
}
