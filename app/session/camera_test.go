package session_test

import (
	"math"
	"testing"

	"github.com/amqplay/amqplay/app/scene"
	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/bench"
	"github.com/amqplay/amqplay/sim/scenario"
)

func (u *user) inView(n scenario.Node) bool { return u.Run().Layout().Node(n).Overlaps(u.Framed()) }

func TestAVastLayoutOpensOnACornerAndCanBeSeenWhole(t *testing.T) {
	if pipeline(t).do(session.Fit).Roaming() {
		t.Error("the camera no longer follows a small layout")
	}
	u := playing(t, bench.Wide(bench.Size{Messages: 1, Queues: 500, Bindings: 500}))
	if !u.inView(nodeOf("producer:api")) || !u.inView(nodeOf("queue:q0")) || u.Framed().W > 1500 {
		t.Errorf("it opens on %v", u.Framed())
	}
	for _, n := range u.Run().Layout().Nodes {
		if !u.do(session.Select, n.String()).inView(n.Node) {
			t.Fatal(n.Node, "is not revealed")
		}
	}
	equal(t, "the frame", u.do(session.Fit).Framed(), u.Run().Layout().Bounds)
	equal(t, "the frame after a change", u.add(scenario.QueueNode).Framed(), u.Run().Layout().Bounds)
}

func TestANewNodeComesIntoView(t *testing.T) {
	u := pipeline(t)
	for range 20 {
		u.add(scenario.QueueNode)
		if !u.inView(u.Selection().Node) {
			t.Fatal(u.Selection().Node, "is out of view")
		}
	}
}

func TestAPinchKeepsTheStageUnderTheFingers(t *testing.T) {
	u := pipeline(t)
	onScreen := func(p scene.Point) scene.Point {
		r := u.Framed()
		return scene.Point{X: (p.X - r.X) / r.W, Y: (p.Y - r.Y) / r.H}
	}
	from, to := [2]scene.Point{{X: 100, Y: 50}, {X: 200, Y: 50}}, [2]scene.Point{{X: 90, Y: 80}, {X: 290, Y: 80}}
	want := [2]scene.Point{onScreen(to[0]), onScreen(to[1])}
	u.Update(session.Pinch{From: from, To: to})
	for i, p := range from {
		if got := onScreen(p); math.Hypot(got.X-want[i].X, got.Y-want[i].Y) > 1e-9 {
			t.Errorf("finger %d is at %v, and what it held at %v", i, want[i], got)
		}
	}
	u.Update(session.Pinch{})
	if math.IsNaN(u.Framed().W) {
		t.Error("two fingers on one spot lose the camera")
	}
}

func TestAPinchTakesBackTheFirstFingersDrag(t *testing.T) {
	u := pipeline(t)
	before, n := u.Scenario(), u.Run().Layout().Nodes[0]
	for _, a := range []session.Action{
		session.Grab{Node: n.Node, At: n.Center()}, session.Drag{To: scene.Point{X: 400, Y: 400}},
		session.Pinch{From: [2]scene.Point{{}, {X: 10}}, To: [2]scene.Point{{}, {X: 20}}}, session.Drop{},
	} {
		u.Update(a)
	}
	equal(t, "the scenario", u.Scenario(), before)
}
