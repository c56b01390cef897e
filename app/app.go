// Package app is the page's user interface, in go-app. Its views draw a
// [session.Session] and call its methods; they never decide what the broker does.
package app

import (
	"encoding/json"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/export"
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

	edits     int    // rises with each action, to redraw what only actions change
	pointed   string // the field whose lines of code are marked
	published string // the id of the last message sent by hand
	export    *export.Project
	exportErr error
	exports   int // rises with each action in the export dialog

	animation animation
}

func (w *workbench) OnInit() {
	var page session.Page
	err := json.Unmarshal([]byte(byID("page").Get("textContent").String()), &page)
	if err == nil {
		w.Session, err = session.Open(page)
	}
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
	w.connectLesson()
	w.acted()
}

// acted follows every action of the user's.
func (w *workbench) acted() {
	w.edits++
	w.showVerdicts()
	w.keepForRescue()
	w.redraw()
	w.animate()
}

// keepForRescue leaves the scenario where boot.js can offer it if the program dies.
func (w *workbench) keepForRescue() {
	if sc := w.Scenario(); sc != w.animation.rescued {
		w.animation.rescued = sc
		if file, err := sc.Marshal(); err == nil {
			bridge().Set("scenario", string(file))
		}
	}
}

func (w *workbench) redraw() {
	w.animation.drawn = time.Now()
	w.ctx.Dispatch(nil)
}

func (w *workbench) Render() app.UI {
	return app.Div().Class("workbench").Body(
		w.stage(),
		w.transport(),
		remember(key(w.Position(), w.edits), w.log),
		w.panel(),
		remember(key(w.exports), w.exportDialog),
	)
}
