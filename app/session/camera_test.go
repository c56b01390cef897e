package session_test

import (
	"math"
	"testing"

	"github.com/amqplay/amqplay/app/scene"
	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/bench"
	"github.com/amqplay/amqplay/sim/scenario"
)

func TestAVastLayoutOpensOnACornerAndCanBeSeenWhole(t *testing.T) {
	s := pipeline(t)
	if s.ShowAll(); s.Roaming() {
		t.Error("the camera no longer follows a small layout")
	}
	s = session.New(t.Context(), bench.Wide(bench.Size{Messages: 1, Queues: 500, Bindings: 500}))
	inView := func(kind, name string) bool {
		return s.Layout().Node(scenario.Node{Kind: kind, Name: name}).Overlaps(s.Framed())
	}
	if !inView(scenario.ProducerNode, "api") || !inView(scenario.QueueNode, "q0") || s.Framed().W > 1500 {
		t.Errorf("it opens on %v", s.Framed())
	}
	for _, n := range s.Layout().Nodes {
		if s.Reveal(n.Node); !inView(n.Kind, n.Name) {
			t.Fatal(n.Node, "is not revealed")
		}
	}
	if s.ShowAll(); s.Framed() != s.Layout().Bounds {
		t.Errorf("it shows %v of %v", s.Framed(), s.Layout().Bounds)
	}
}

func TestAPinchKeepsTheStageUnderTheFingers(t *testing.T) {
	s := pipeline(t)
	onScreen := func(p scene.Point) scene.Point {
		r := s.Framed()
		return scene.Point{X: (p.X - r.X) / r.W, Y: (p.Y - r.Y) / r.H}
	}
	from, to := [2]scene.Point{{X: 100, Y: 50}, {X: 200, Y: 50}}, [2]scene.Point{{X: 90, Y: 80}, {X: 290, Y: 80}}
	want := [2]scene.Point{onScreen(to[0]), onScreen(to[1])}
	s.Pinch(from, to)
	for i, p := range from {
		if got := onScreen(p); math.Hypot(got.X-want[i].X, got.Y-want[i].Y) > 1e-9 {
			t.Errorf("finger %d is at %v, and what it held at %v", i, want[i], got)
		}
	}
	if s.Pinch([2]scene.Point{}, [2]scene.Point{}); math.IsNaN(s.Framed().W) {
		t.Error("two fingers on one spot lose the camera")
	}
}

func TestAPinchTakesBackTheFirstFingersDrag(t *testing.T) {
	s := pipeline(t)
	before, n := s.Scenario(), s.Layout().Nodes[0]
	s.Grab(n.Node, false, n.Center())
	s.Drag(scene.Point{X: 400, Y: 400})
	s.Pinch([2]scene.Point{{}, {X: 10}}, [2]scene.Point{{}, {X: 20}})
	if err := s.Drop(); err != nil || s.Scenario() != before {
		t.Errorf("%v; the positions are %v", err, s.Scenario().Positions)
	}
}
