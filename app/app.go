// Package app is the page's user interface, in go-app. Its views draw a
// [session.Session] and call its methods; they never decide what the broker does.
package app

import (
	"encoding/json"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/library"
	"github.com/amqplay/amqplay/app/scene"
	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/export"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Run starts the interface on the present page, and does not return.
func Run() {
	app.RouteWithRegexp(".*", func() app.Composer { return &workbench{} })
	app.RunWhenOnBrowser()
}

// workbench is the root component: the stage, the transport, the log and the side panel.
type workbench struct {
	app.Compo
	*session.Session
	ctx app.Context

	actions actions
	inputs  inputs
	control app.Value // the one that the present action comes from
	edits   int       // rises with each action, to redraw what only actions change

	embedded, presenting bool
	whole                bool // whether a narrow screen shows the whole stage, however small
	notice               notice
	dialog               dialog
	drawn                *scene.Shape // the stage as it was last drawn
	followed             string       // what on the stage has the focus
	pointer              pointer
	animation            animation

	pointed   pointed
	language  export.Language
	scripted  scripted
	search    string // among the scenario's contents
	published string // the id of the last message sent by hand
	exported  exported
	exporter  exporter
	exporting job
	shared    shared

	library   library.Library
	saved     *scenario.Scenario // the version that needs no saving
	writer    scenario.Writer
	loading   job    // of the file or link that is being read
	opened    int    // counts the scenarios that have been opened
	doomed    string // the stored scenario whose deletion awaits a second press
	rewriting rewriting
	importing importing
}

func (w *workbench) OnInit() {
	var page session.Page
	err := json.Unmarshal([]byte(byID("page").Get("textContent").String()), &page)
	if err == nil {
		w.Session, err = session.Open(page)
	}
	w.language = export.Languages[0]
	w.embedded = document().Get("documentElement").Call("hasAttribute", "data-embed").Bool()
	if err != nil {
		panic(err) // the site's build has checked the page, and boot.js reports this
	}
}

func (w *workbench) OnMount(ctx app.Context) {
	w.ctx = ctx
	// go-app mounts at the start of the body and routes links itself. This page is
	// mostly static HTML, with ordinary links.
	byID("placeholder").Call("replaceWith", w.JSValue())
	app.Window().Set("onclick", nil)
	app.Window().Set("onpopstate", nil)

	w.Still = app.Window().Call("matchMedia", "(prefers-reduced-motion: reduce)").Get("matches").Bool()
	w.listen()
	w.connectLibrary()
	w.connectLesson()
	w.drawn = &scene.Shape{Tag: "svg"}
	w.drawStage()
	each("button[data-action]:disabled:not(.workbench *)", func(_ int, button app.Value) { button.Set("disabled", false) })
	w.acted()
}

// acted follows every action of the user's.
func (w *workbench) acted() {
	w.edits++
	w.autosave()
	w.redraw()
	w.animate()
}

func (w *workbench) redraw() {
	w.showLesson()
	if !w.pointer.clicking() {
		w.animation.drawn = time.Now()
		w.ctx.Dispatch(nil)
	}
}

func (w *workbench) Render() app.UI {
	awaitCallback()
	return app.Div().Class("workbench").Body(
		remember(key(w.CanUndo(), w.CanRedo()), w.toolbar),
		w.stage(),
		w.transport(),
		remember(key(w.Position(), w.edits, w.Busy()), w.log),
		w.panel(),
		w.dialogView(),
		app.Input().ID("file").Type("file").Accept(".json,application/json").Hidden(true),
	)
}
