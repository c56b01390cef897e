package app

import (
	"math"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/scene"
	"github.com/amqplay/amqplay/sim/scenario"
)

// pointer tells a click on the stage from a drag.
type pointer struct {
	since    time.Time   // of a press anywhere on the page, until it ends
	down     bool        // whether that press is on the stage
	dragged  bool        // whether the press has moved far enough; the click that ends it is ignored
	pressed  scene.Point // in pixels
	grip     scene.Point // on the stage
	node     scenario.Node
	connects bool
}

const dragThreshold = 5 // pixels

// clicking reports whether a click is under way. The page holds still meanwhile:
// pressing leaves a field, which can move what is under the pointer.
func (p *pointer) clicking() bool {
	const longestClick = 300 * time.Millisecond
	return !p.dragged && time.Since(p.since) < longestClick
}

func (w *workbench) listenToPointer() {
	p := &w.pointer
	on(document(), "pointerdown", func(e app.Event) {
		*p = pointer{since: time.Now()}
		if _, native := closest(e, "select, [type=range]"); native { // they answer at once, and may never report the release
			p.since = time.Time{}
		}
		if _, onStage := closest(e, ".scene"); !onStage || e.Get("button").Int() != 0 || !e.Get("isPrimary").Bool() {
			return
		}
		*p = pointer{since: p.since, down: true, pressed: pixel(e), grip: stagePoint(e)}
		if port, ok := closest(e, "[data-port]"); ok {
			p.node, p.connects = parseNode(unquote(data(port, "port"))), true
		} else if body, ok := closest(e, ".node > .body"); ok {
			p.node = parseNode(unquote(data(body, "arg")))
		}
	})
	on(document(), "pointermove", func(e app.Event) {
		if !p.down {
			return
		}
		if at := pixel(e); !p.dragged && math.Hypot(at.X-p.pressed.X, at.Y-p.pressed.Y) > dragThreshold {
			p.dragged = true
			w.Grab(p.node, p.connects, p.grip)
		}
		if p.dragged {
			w.Drag(stagePoint(e))
			w.showCamera()
		}
	})
	for _, end := range []string{"pointerup", "pointercancel"} {
		on(document(), end, func(app.Event) {
			if p.down && p.dragged {
				p.down = false
				w.complain(w.Drop())
				w.acted()
			}
			p.down, p.since = false, time.Time{}
			w.redraw()
		})
	}
	// A key clears what a drag that ended without a click has left.
	on(document(), "keyup", func(app.Event) { p.dragged = p.dragged && p.down })

	on(find(".stage"), "wheel", func(e app.Event) {
		switch dx, dy := e.Get("deltaX").Float(), e.Get("deltaY").Float(); {
		case e.Get("ctrlKey").Bool() || e.Get("metaKey").Bool(): // a pinch on a touchpad comes as this too
			w.Zoom(math.Exp(-max(min(dy, 40), -40)/150), stagePoint(e))
		case w.Roaming() || w.Framed() != w.Layout().Bounds:
			w.Pan(dx, dy)
		default:
			return // all is in view, so the page may scroll
		}
		e.PreventDefault()
		w.showCamera()
	})
}

// showCamera moves the picture at once, so that the next pointer event is read against it.
func (w *workbench) showCamera() {
	find(".scene").Call("setAttribute", "viewBox", w.Framed().ViewBox())
	w.redraw()
}

func pixel(e app.Event) scene.Point {
	return scene.Point{X: e.Get("clientX").Float(), Y: e.Get("clientY").Float()}
}

func stagePoint(e app.Event) scene.Point {
	m, p := find(".scene").Call("getScreenCTM"), pixel(e)
	return scene.Point{X: (p.X - m.Get("e").Float()) / m.Get("a").Float(), Y: (p.Y - m.Get("f").Float()) / m.Get("d").Float()}
}

func parseNode(text string) (n scenario.Node) {
	_ = n.UnmarshalText([]byte(text)) // the zero Node stands for none
	return n
}
