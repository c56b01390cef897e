package app

import (
	"math"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/scene"
	"github.com/amqplay/amqplay/sim/scenario"
)

// pointer tells a click on the stage from a drag, and that from a pinch.
type pointer struct {
	since    time.Time   // of a press anywhere on the page, until it ends
	down     bool        // whether that press is on the stage
	dragged  bool        // whether the press has moved far enough; the click that ends it is ignored
	pressed  scene.Point // in pixels
	grip     scene.Point // on the stage
	node     scenario.Node
	connects bool
	fingers  []finger // that are on the stage, two at most
}

type finger struct {
	id int
	at scene.Point // in pixels
}

func fingerOf(e app.Event) finger { return finger{e.Get("pointerId").Int(), pixel(e)} }

// index returns which of the fingers an event is about, or -1.
func (p *pointer) index(e app.Event) int {
	for i, f := range p.fingers {
		if f.id == e.Get("pointerId").Int() {
			return i
		}
	}
	return -1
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
		_, onStage := closest(e, ".scene")
		if p.down && !e.Get("isPrimary").Bool() {
			if onStage && len(p.fingers) == 1 {
				p.fingers, p.dragged = append(p.fingers, fingerOf(e)), true
			}
			return
		}
		*p = pointer{since: time.Now()}
		if _, native := closest(e, "select, [type=range]"); native { // they answer at once, and may never report the release
			p.since = time.Time{}
		}
		if !onStage || e.Get("button").Int() != 0 || !e.Get("isPrimary").Bool() {
			return
		}
		*p = pointer{since: p.since, down: true, pressed: pixel(e), grip: stagePoint(pixel(e)), fingers: []finger{fingerOf(e)}}
		if port, ok := closest(e, "[data-port]"); ok {
			p.node, p.connects = parseNode(unquote(data(port, "port"))), true
		} else if body, ok := closest(e, ".node > .body"); ok {
			p.node = parseNode(unquote(data(body, "arg")))
		}
	})
	on(document(), "pointermove", func(e app.Event) {
		i := p.index(e)
		if i < 0 {
			return
		}
		if len(p.fingers) == 2 {
			held, other := stagePoint(p.fingers[i].at), stagePoint(p.fingers[1-i].at)
			p.fingers[i].at = pixel(e)
			w.Pinch([2]scene.Point{held, other}, [2]scene.Point{stagePoint(pixel(e)), other})
			w.showCamera()
			return
		}
		p.fingers[i].at = pixel(e)
		if at := pixel(e); !p.dragged && math.Hypot(at.X-p.pressed.X, at.Y-p.pressed.Y) > dragThreshold {
			p.dragged = true
			w.Grab(p.node, p.connects, p.grip)
		}
		if p.dragged {
			w.Drag(stagePoint(pixel(e)))
			w.showCamera()
		}
	})
	for _, end := range []string{"pointerup", "pointercancel"} {
		on(document(), end, func(e app.Event) {
			switch i := p.index(e); {
			case i < 0 && p.down && !e.Get("isPrimary").Bool(): // a finger that plays no part
				return
			case i >= 0 && len(p.fingers) == 2: // the other goes on, and pans
				p.fingers = p.fingers[1-i : 2-i]
				w.Grab(scenario.Node{}, false, stagePoint(p.fingers[0].at))
				return
			case p.down && p.dragged:
				p.down = false
				w.complain(w.Drop())
				w.acted()
			}
			p.down, p.since, p.fingers = false, time.Time{}, nil
			w.redraw()
		})
	}
	// A key clears what a drag that ended without a click has left.
	on(document(), "keyup", func(app.Event) { p.dragged = p.dragged && p.down })

	on(find(".stage"), "wheel", func(e app.Event) {
		switch dx, dy := e.Get("deltaX").Float(), e.Get("deltaY").Float(); {
		case e.Get("ctrlKey").Bool() || e.Get("metaKey").Bool(): // a pinch on a touchpad comes as this too
			w.Zoom(math.Exp(-max(min(dy, 40), -40)/150), stagePoint(pixel(e)))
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
	w.showPicture(w.drawn.Framing(w.Framed()))
	w.redraw()
}

func pixel(e app.Event) scene.Point {
	return scene.Point{X: e.Get("clientX").Float(), Y: e.Get("clientY").Float()}
}

// stagePoint returns what is under a pixel.
func stagePoint(p scene.Point) scene.Point {
	m := find(".scene").Call("getScreenCTM")
	return scene.Point{X: (p.X - m.Get("e").Float()) / m.Get("a").Float(), Y: (p.Y - m.Get("f").Float()) / m.Get("d").Float()}
}

func parseNode(text string) (n scenario.Node) {
	_ = n.UnmarshalText([]byte(text)) // the zero Node stands for none
	return n
}
