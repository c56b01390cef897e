package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/scene"
	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
)

func (w *workbench) stageControls() (actions, inputs) {
	return actions{
		"add":            w.Add,
		"undo":           plain(w.Undo),
		"redo":           plain(w.Redo),
		"restart-broker": plain(func() { w.Take(scenario.Step{Op: scenario.Restart}) }),
		"fit": plain(func() {
			w.ShowAll()
			w.whole = true
		}),
		"arrange": plain(w.Arrange),
		"zoom": func(way string) {
			w.Zoom(map[string]float64{"in": 1.25, "out": 0.8}[way], w.Framed().Center())
		},
		"nudge": func(by string) {
			step := map[string]scene.Point{"left": {X: -10}, "right": {X: 10}, "up": {Y: -10}, "down": {Y: 10}}[by]
			w.Nudge(step.X, step.Y)
		},
		"present": plain(func() { w.present(!w.presenting) }),
		"escape": plain(func() {
			if w.presenting {
				w.present(false)
			} else {
				w.Select(scenario.Node{}, "")
			}
		}),
		"dismiss": func(string) {}, // as every action does
	}, nil
}

// builds reports whether the page lets one change the topology.
func (w *workbench) builds() bool { return w.Lesson == nil && !w.presenting && !w.embedded }

func (w *workbench) present(on bool) {
	w.presenting = on
	document().Get("documentElement").Call("toggleAttribute", "data-present", on)
	w.Fit()
	// With the focus on a button, a clicker's Space would press that.
	document().Get("activeElement").Call("blur")
}

func (w *workbench) toolbar() app.UI {
	add := func(label, kind string) app.UI { return button("+ "+label, "add", kind).Aria("label", "Add "+kind) }
	return app.Div().Class("toolbar").Role("group").Aria("label", "Build").Hidden(w.Lesson != nil).Body(
		add("Producer", scenario.ProducerNode), add("Exchange", scenario.ExchangeNode), add("Queue", scenario.QueueNode),
		add("Consumer", scenario.ConsumerNode), add("Policy", scenario.PolicyNode),
		iconButton("Undo", "undo", "undo").Disabled(!w.CanUndo()).Class("apart"),
		iconButton("Redo", "redo", "redo").Disabled(!w.CanRedo()),
		button("Restart broker", "restart-broker", ""),
	)
}

// drawStage draws all that rests as SVG. What moves goes on the canvas above it.
func (w *workbench) drawStage() {
	view := w.Stage()
	view.Building = w.builds()
	if w.Tab == session.CodeTab {
		view.Pointed = w.pointed.node
	}
	w.showPicture(w.Layout().Draw(view).Reuse(w.drawn))
}

func (w *workbench) stage() app.UI {
	if w.drawn != nil { // it is mounted
		w.drawStage()
	}
	return app.Div().Class("stage", when(w.Roaming(), "roaming"), when(w.whole, "whole"), when(w.Seeking(), "seeking")).Body(
		app.Div().Class("viewport").TabIndex(-1).Body(
			app.Div().Class("canvas").Body(svg("svg"), app.Canvas().Aria("hidden", "true"))),
		app.P().Class("empty").Hidden(len(w.Layout().Nodes) > 0).
			Text("Add a producer, a queue and a consumer. Then drag from the dot on one node to the next."),
		remember(key(w.presenting), w.cameraButtons),
		w.noticeView(),
	)
}

func (w *workbench) cameraButtons() app.UI {
	return app.Div().Class("camera").Body(
		button("Stop presenting", "present", "").Class("small").Hidden(!w.presenting),
		iconButton("Zoom out", "zoom", "minus").DataSet("arg", `"out"`),
		iconButton("Zoom in", "zoom", "plus").DataSet("arg", `"in"`),
		iconButton("Fit", "fit", "fit"),
	)
}

// notice is a message below the picture. It stays until the next action.
type notice struct {
	text    string
	bad     bool
	passing bool // whether it goes by itself in a moment
	rescues bool // whether it offers the scenario as a download
}

func (w *workbench) complain(err error) {
	if err != nil {
		w.notice = notice{text: explain.Fault(err), bad: true}
	}
}

func (w *workbench) noticeView() app.UI {
	n := w.notice
	switch {
	case n.text != "":
	case w.loading.running():
		n = notice{text: "Opening…", passing: true}
	case w.Seeking():
		n = notice{text: "Replaying…", passing: true}
	case w.AtRest() && w.Err() != nil:
		n = notice{text: "The run stops here, at " + w.Err().Error() + ". Your scenario is kept.", bad: true}
	}
	return app.Div().Role("status").Body(app.Div().Class("notice", when(n.bad, "alarm"), when(n.passing, "passing")).Hidden(n.text == "").Body(
		app.P().Text(n.text),
		button("Download it", "save-file", "").Class("small").Hidden(!n.rescues),
		iconButton("Dismiss", "dismiss", "close").Hidden(w.notice.text == ""),
	))
}
