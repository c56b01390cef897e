package player_test

import (
	"slices"
	"testing"
	"time"

	"github.com/amqplay/amqplay/app/player"
	"github.com/amqplay/amqplay/bench"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

const frame = 16 * time.Millisecond

func traffic(count uint32) *scenario.Scenario {
	return &scenario.Scenario{Steps: []scenario.Step{
		{Op: scenario.QueueDeclare, Queue: "q"},
		{Op: scenario.WorkerStart, Client: "w", Queue: "q", PrefetchCount: 1, WorkMs: 1000 / uint64(count)},
		{Op: scenario.ProducerStart, RoutingKey: "q", Count: count},
	}}
}

func TestTheClockHoldsWhileFewHopsPlayInOrder(t *testing.T) {
	p := player.New(t.Context(), traffic(2))
	p.Playing = true
	var hops []sim.Kind
	for p.Now() == 0 {
		if p.Frame(frame) && p.View().Flying != nil {
			hops = append(hops, p.View().Flying.Kind)
			if len(p.Paint(nil)) != 9*4 {
				t.Errorf("the painter gets %d bytes for one message", len(p.Paint(nil)))
			}
		}
	}
	if want := []sim.Kind{sim.Published, sim.Enqueued, sim.Delivered, sim.Published, sim.Enqueued}; !slices.Equal(hops, want) {
		t.Errorf("the hops at time zero are %v", hops)
	}
}

func TestUnderLoadTheClockRunsOnAndThenRests(t *testing.T) {
	p := player.New(t.Context(), traffic(500))
	p.Playing = true
	for range 30 {
		p.Frame(frame)
	}
	if p.Now() != 30*frame || len(p.Paint(nil)) == 0 {
		t.Errorf("after 30 frames it is %v, with %d bytes to paint", p.Now(), len(p.Paint(nil)))
	}
	for frames := 0; p.Active(); frames++ {
		p.Frame(frame)
		if frames > 1000 {
			t.Fatal("it never comes to rest")
		}
	}
	if p.State().Done.Count != 500 {
		t.Errorf("%d are done", p.State().Done.Count)
	}
}

func TestBackUndoesForward(t *testing.T) {
	p := player.New(t.Context(), traffic(2))
	var positions []int
	for range 9 {
		positions = append(positions, p.Position())
		p.Forward()
	}
	for _, want := range slices.Backward(positions) {
		p.Back()
		if p.Position() != want {
			t.Fatalf("back at %d, not %d", p.Position(), want)
		}
	}
}

// arrive plays frames until a replay is over.
func arrive(p *player.Player) {
	for p.Seeking() {
		p.Frame(frame)
	}
}

func TestEveryMomentCanBeReachedAgain(t *testing.T) {
	// One instant of this has more events than a timeline keeps.
	s := traffic(2).Replace(2, scenario.Step{Op: scenario.ProducerStart, RoutingKey: "q", Count: 40_000})
	p, other := player.New(t.Context(), s), player.New(t.Context(), s)
	for _, position := range []int{p.Position() + 3, 170_000} {
		for p.Position() < position {
			p.Step()
		}
		other.JumpTo(time.Second)
		arrive(other)
		other.GoTo(p.Present())
		arrive(other)
		if other.Position() != position || other.Now() != p.Now() {
			t.Errorf("for %+v, it went to event %d at %v", p.Present(), other.Position(), other.Now())
		}
	}
}

func TestSteppingBackGoesOnPastTheRecordsThatAreKept(t *testing.T) {
	p := player.New(t.Context(), bench.Traffic(10, 1000))
	p.JumpTo(time.Minute)
	arrive(p)
	p.SeekPosition(0)
	edge := p.Now()
	p.Back()
	arrive(p)
	if edge == 0 || p.Now() >= edge || edge-p.Now() > time.Second || len(p.Past()) == 0 {
		t.Errorf("from the edge at %v it went to %v, with a past of %d records", edge, p.Now(), len(p.Past()))
	}
}

func TestActingDuringAReplayHappensAtItsEnd(t *testing.T) {
	p := player.New(t.Context(), bench.Traffic(10, 1000))
	p.JumpTo(time.Minute)
	edited, i := p.Scenario().Insert(p.Present().At, scenario.Step{Op: scenario.Publish, RoutingKey: "jobs"})
	p.Act(edited)
	if !p.Seeking() {
		t.Fatal("the replay is over already")
	}
	arrive(p)
	if journey := p.Journey(edited.Steps[i].ID); p.Now() != time.Minute || len(journey) == 0 || journey[0].At != time.Minute {
		t.Errorf("at %v, the message has a journey of %d records", p.Now(), len(journey))
	}
}

func TestAnEditsReplayKeepsThePictureAndCanBeCutShort(t *testing.T) {
	p := player.New(t.Context(), bench.Traffic(10, 1000))
	p.JumpTo(time.Minute)
	arrive(p)
	layout, done := p.Layout(), p.State().Done.Count
	worker := p.Scenario().Steps[2]
	worker.WorkMs = 2
	p.Revise(p.Scenario().Replace(2, worker))
	p.Toggle()
	p.Frame(frame)
	if !p.Seeking() || p.Layout() != layout || p.View().State.Done.Count != done || p.Present().At != time.Minute {
		t.Fatalf("on its way to %v it shows %d done, not %d", p.Present().At, p.View().State.Done.Count, done)
	}
	reached := p.Sought()
	p.Forward()
	arrive(p)
	if reached == 0 || p.Now() != reached || p.Playing || p.View().State != p.State() {
		t.Errorf("cut short at %v, it stands at %v", reached, p.Now())
	}
}
