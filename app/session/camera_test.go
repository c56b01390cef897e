package session_test

import (
	"testing"

	"github.com/amqplay/amqplay/bench"
	"github.com/amqplay/amqplay/sim/scenario"
)

func TestAVastLayoutOpensOnACornerAndCanBeSeenWhole(t *testing.T) {
	s := pipeline(t)
	if s.ShowAll(); s.Roaming() {
		t.Error("the camera no longer follows a small layout")
	}
	s.Load(bench.Wide(bench.Size{Messages: 1, Queues: 500, Bindings: 500}))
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
