package timeline_test

import (
	"errors"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// largeBodies sends 100 KB each millisecond, for ever. No two messages share a body.
func largeBodies(steps ...scenario.Step) *scenario.Scenario {
	return &scenario.Scenario{Steps: append([]scenario.Step{
		{Op: scenario.QueueDeclare, Queue: "q"},
		{Op: scenario.ProducerStart, Client: "p", RoutingKey: "q", Body: "{n}" + strings.Repeat("x", 100_000), EveryMs: 1},
	}, steps...)}
}

var consumer = scenario.Step{Op: scenario.WorkerStart, Client: "w", Queue: "q"}

func checkHeap(t *testing.T, when string, most uint64) {
	t.Helper()
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	if stats.HeapAlloc > most {
		t.Errorf("%s, the heap holds %d MiB", when, stats.HeapAlloc>>20)
	}
}

func TestRecordsOfLargeMessagesAreForgottenSooner(t *testing.T) {
	tl := timeline.New(largeBodies(consumer))
	if tl.Position() != 0 || tl.Begins() != 0 {
		t.Errorf("looking ahead has moved the present to %d", tl.Position())
	}
	for tl.Now() < 5*time.Second && tl.Step() != nil {
		tl.LookAhead()
	}
	checkHeap(t, "after 500 MB", 150<<20)
	for _, seconds := range []int{1, 8} {
		tl.Seek(time.Duration(seconds)*time.Second, math.MaxInt32)
		if done := tl.State().Done.Count; tl.Err() != nil || done != seconds*1000+1 {
			t.Errorf("after %d s, %d are done: %v", seconds, done, tl.Err())
		}
	}
}

func TestARunThatHoldsTooMuchStopsAndCanBeRewound(t *testing.T) {
	tl := timeline.New(largeBodies())
	tl.Seek(time.Minute, math.MaxInt32)
	end := tl.Position()
	if !errors.Is(tl.Err(), sim.ErrMemory) || !tl.Finished() {
		t.Fatalf("after %d events: %v", end, tl.Err())
	}
	for !tl.Seek(2*time.Second, 500) {
		checkHeap(t, "on the way back", sim.MaxBytes*5/4)
	}
	if ready := tl.State().Queue("q").Ready; ready != 2001 || tl.Err() != nil {
		t.Errorf("back at 2 s, %d are ready: %v", ready, tl.Err())
	}
	for tl.Step() != nil {
		continue
	}
	if tl.Position() != end || !errors.Is(tl.Err(), sim.ErrMemory) {
		t.Errorf("played again, it ends after %d events, not %d: %v", tl.Position(), end, tl.Err())
	}
}

func TestCheckpointsAreBoundedInBytes(t *testing.T) {
	s := largeBodies()
	s.Steps[0].Arguments = sim.Table{sim.MaxLengthArg: 800} // each checkpoint has 80 MB of its own
	tl := timeline.New(s)
	for tl.Now() < 8*time.Second && tl.Step() != nil {
		continue
	}
	checkHeap(t, "after 800 MB", 400<<20)
	if tl.Err() != nil {
		t.Error(tl.Err())
	}
}

func TestAWatcherThatKeepsRecordsIsStopped(t *testing.T) {
	s := largeBodies(consumer, scenario.Step{Op: scenario.Wait, Ms: 5000})
	if _, err := timeline.Watch(s, scenario.MaxEvents, func(*timeline.Record) {}); !errors.Is(err, sim.ErrMemory) {
		t.Errorf("Watch returns %v", err)
	}
	if err := s.Transcript(scenario.Options{}, func(scenario.Observation) {}); !errors.Is(err, sim.ErrMemory) {
		t.Errorf("Transcript returns %v", err)
	}
	if state, err := timeline.Follow(s, func(*scenario.Event) {}); err != nil || state.Done.Count != 5001 {
		t.Errorf("Follow counts %d: %v", state.Done.Count, err)
	}
}
