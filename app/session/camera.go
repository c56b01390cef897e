package session

import (
	"math"

	"github.com/amqplay/amqplay/app/scene"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Camera is the part of the stage in view, and the drag that is under way on it.
type Camera struct {
	frame scene.Rect // the zero Rect follows the layout
	drag  *drag
}

type drag struct {
	node     scenario.Node // the zero Node pans
	connects bool
	grip     scene.Point // where the pointer took hold, within the node or on the stage
	at       scene.Point
	before   *scenario.Scenario
}

// The widths that the camera can be zoomed between. A wider view would take too long to draw.
const narrowest, widest = 150, 12000

// Framed returns the part of the stage in view.
func (s *Session) Framed() scene.Rect {
	if s.frame != (scene.Rect{}) {
		return s.frame
	}
	return s.Layout().Opening
}

// Roaming reports whether the user has moved the camera.
func (s *Session) Roaming() bool { return s.frame != scene.Rect{} }

// Fit lets the camera follow the layout again.
func (s *Session) Fit() { s.frame = scene.Rect{} }

// ShowAll is Fit, but takes in a vast layout too, of which that shows a corner.
func (s *Session) ShowAll() {
	s.Fit()
	if all := s.Layout().Bounds; all != s.Framed() {
		all.W, all.H = min(all.W, widest), min(all.H, widest)
		s.frame = all
	}
}

// Zoom magnifies by a factor, keeping a point in place.
func (s *Session) Zoom(factor float64, around scene.Point) {
	r := s.Framed()
	scale := min(max(r.W/factor, narrowest), widest) / r.W
	s.frame = scene.Rect{X: around.X - (around.X-r.X)*scale, Y: around.Y - (around.Y-r.Y)*scale, W: r.W * scale, H: r.H * scale}
}

// Pinch follows two fingers that move from some points of the stage to others. It
// takes back a drag that the first finger has begun.
func (s *Session) Pinch(from, to [2]scene.Point) {
	s.takeBack()
	span := func(p [2]scene.Point) (middle scene.Point, length float64) {
		return scene.Point{X: (p[0].X + p[1].X) / 2, Y: (p[0].Y + p[1].Y) / 2}, max(math.Hypot(p[0].X-p[1].X, p[0].Y-p[1].Y), 1)
	}
	held, before := span(from)
	reached, after := span(to)
	s.Pan(held.X-reached.X, held.Y-reached.Y)
	s.Zoom(after/before, held)
}

// Pan moves the camera.
func (s *Session) Pan(dx, dy float64) {
	s.frame = s.Framed()
	s.frame.X, s.frame.Y = s.frame.X+dx, s.frame.Y+dy
}

// Reveal brings a node into view, if it is not.
func (s *Session) Reveal(id scenario.Node) {
	if n, r := s.Layout().Node(id), s.Framed(); n != nil && !n.Overlaps(r.Grow(-40, -40)) {
		s.Pan(n.Center().X-r.Center().X, n.Center().Y-r.Center().Y)
	}
}

// Stage returns the present moment with all that the user does to it.
func (s *Session) Stage() scene.View {
	v := s.View()
	v.Camera, v.Selected, v.Building = s.Framed(), s.Selected, s.Lesson == nil
	if d := s.drag; d != nil && d.connects {
		v.Wire = &scene.Wire{From: d.node, To: d.at, Accepts: func(to scenario.Node) bool { return s.Connectable(d.node, to) }}
	}
	return v
}

// Grab starts a drag at a point: of a node, of a wire from it, or else of the stage.
func (s *Session) Grab(id scenario.Node, connects bool, at scene.Point) {
	s.takeBack()
	s.drag = &drag{grip: at, at: at, before: s.Scenario()}
	if n := s.Layout().Node(id); n != nil && s.Lesson == nil {
		s.drag.node, s.drag.connects, s.drag.grip = id, connects, scene.Point{X: at.X - n.X, Y: at.Y - n.Y}
	}
	if !connects {
		s.frame = s.Framed() // or the stage would rescale under the pointer
	}
}

// Drag moves the pointer of a drag.
func (s *Session) Drag(to scene.Point) {
	switch d := s.drag; {
	case d == nil:
	case d.connects:
		d.at = to
	case d.node.Kind == "":
		s.Pan(d.grip.X-to.X, d.grip.Y-to.Y)
	default:
		s.Relabel(s.Scenario().Place(d.node, scene.Point{X: math.Round(to.X - d.grip.X), Y: math.Round(to.Y - d.grip.Y)}))
	}
}

// Drop ends a drag. The error says why a wire cannot end where it does.
func (s *Session) Drop() error {
	d := s.drag
	if s.drag = nil; d == nil {
		return nil
	}
	if d.before != s.Scenario() {
		moved := s.Scenario()
		s.Relabel(d.before)
		s.remember()
		s.Relabel(moved)
	}
	if to := s.Layout().NodeAt(d.at); d.connects && to != nil && to.Node != d.node {
		return s.Connect(d.node, to.Node)
	}
	return nil
}

// takeBack ends a drag as if it had not begun.
func (s *Session) takeBack() {
	if d := s.drag; d != nil && d.node.Kind != "" && !d.connects {
		s.Relabel(d.before)
	}
	s.drag = nil
}

// Nudge moves the selected node, or with none the camera.
func (s *Session) Nudge(dx, dy float64) {
	n := s.Layout().Node(s.Selected)
	if n == nil || s.Lesson != nil {
		s.Pan(4*dx, 4*dy)
		return
	}
	s.remember()
	s.Relabel(s.Scenario().Place(n.Node, scene.Point{X: n.X + dx, Y: n.Y + dy}))
}

// Arrange gives every node back to the automatic layout.
func (s *Session) Arrange() {
	if edited := *s.Scenario(); len(edited.Positions) > 0 {
		edited.Positions = nil
		s.remember()
		s.Relabel(&edited)
	}
	s.Fit()
}
