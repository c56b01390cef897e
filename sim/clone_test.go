package sim_test

import (
	"slices"
	"testing"
	"time"

	"github.com/amqplay/amqplay/sim"
)

func TestCloneRunsOnItsOwn(t *testing.T) {
	b := sim.New(sim.Config{})
	ch := b.Connect("main").Channel()
	if _, err := ch.QueueDeclare(sim.Queue{Name: "q", Arguments: sim.Table{sim.MessageTTLArg: 1000}}); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if _, err := ch.Publish(sim.Publishing{RoutingKey: "q"}); err != nil {
			t.Fatal(err)
		}
	}
	if _, ok, err := ch.Get("q", false); !ok {
		t.Fatal(err)
	}
	clone := b.Clone()
	finish := func(b *sim.Broker) (kinds []sim.Kind) {
		if b.Size() != 2 {
			t.Fatalf("holds %d copies, want 2", b.Size())
		}
		if err := b.Connection("main").Channels()[0].Reject(1, true); err != nil {
			t.Fatal(err)
		}
		if err := b.Advance(time.Second); err != nil || b.Size() != 0 {
			t.Fatalf("holds %d copies after their TTL: %v", b.Size(), err)
		}
		for e := range b.Events() {
			kinds = append(kinds, e.Kind)
		}
		return kinds
	}
	if original, cloned := finish(b), finish(clone); !slices.Equal(original, cloned) {
		t.Errorf("the original reports %v, but its clone %v", original, cloned)
	}
}
