package timeline_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/amqplay/amqplay/conformance"
	"github.com/amqplay/amqplay/patterns"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/scenario/scenariotest"
	"github.com/amqplay/amqplay/sim/timeline"
)

// picture writes down where every message is.
func picture(s *timeline.State) string {
	var out strings.Builder
	ids := func(records []*timeline.Record) {
		for _, r := range records {
			fmt.Fprint(&out, " ", r.Message.ID, "@", r.Index)
		}
	}
	for _, q := range s.Queues {
		for _, lane := range q.Lanes {
			fmt.Fprint(&out, "\n", q.Name, " ", q.Ready, q.Unacked, lane.ID, ":")
			ids(lane.Copies)
		}
	}
	for _, c := range s.Clients {
		fmt.Fprint(&out, "\n", c.Name, ":")
		ids(c.Held)
		if c.Working != nil {
			ids([]*timeline.Record{c.Working})
		}
	}
	ids(s.Done.Latest)
	ids(s.Lost.Latest)
	return fmt.Sprint(out.String(), "\n", s.Done.Count, s.Lost.Count)
}

// The state is built from events alone, so it must agree with what the broker
// reports of itself: its counts, and which message it hands out next.
func TestStateAgreesWithTheBroker(t *testing.T) {
	cases, err := conformance.Cases()
	if err != nil {
		t.Fatal(err)
	}
	all := scenariotest.Generated(t, 25)
	for _, c := range cases {
		all = append(all, c.Scenario)
	}
	for _, s := range all {
		tl := timeline.New(s)
		for r, end := tl.Peek(), scenariotest.End(s); r != nil && r.At <= end; r = tl.Peek() {
			q := tl.State().Queue(r.Queue)
			// A quorum queue sends the shares of one channel's consumers in batches, out of turn.
			client := tl.State().Client(r.Client)
			batched := q != nil && q.Traits.Replicated && client != nil && len(client.Subscriptions) > 1
			if r.Kind == sim.Delivered && r.Reason != sim.Restored && !batched && q.Head().Copy.Number != r.Copy.Number {
				t.Errorf("%s: %s is delivered, but %s is shown as next", s.Title, r.Message.ID, q.Head().Message.ID)
			}
			tl.Step()
			if r.Kind == sim.QueueInspected && q != nil && q.Ready != r.Ready {
				t.Errorf("%s: %s shows %d ready, and the broker counts %d", s.Title, q.Name, q.Ready, r.Ready)
			}
		}
	}
}

func busy(t *testing.T) *scenario.Scenario {
	t.Helper()
	all, err := patterns.All()
	if err != nil {
		t.Fatal(err)
	}
	s := all[slices.IndexFunc(all, func(p patterns.Pattern) bool { return p.Slug == "busy-system" })].Scenario
	i := s.Find(scenario.Node{Kind: scenario.QueueNode, Name: "orders.asia"})
	asia := s.Steps[i]
	asia.CopyField(&scenario.Step{Arguments: sim.Table{sim.MessageTTLArg: int64(2000)}}, sim.MessageTTLArg) // so that many expire
	return s.Replace(i, asia)
}

func TestSeekingGivesWhatSteppingDoes(t *testing.T) {
	s := busy(t)
	stepped, want := timeline.New(s), map[int]string{}
	var positions []int
	for stepped.Step() != nil {
		if p := stepped.Position(); p%4001 == 0 {
			want[p], positions = picture(stepped.State()), append(positions, p)
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(positions), func(i, j int) { positions[i], positions[j] = positions[j], positions[i] })
	for _, p := range positions {
		stepped.SeekPosition(p)
		if picture(stepped.State()) != want[p] {
			t.Fatalf("the state at %d differs", p)
		}
	}
	if len(positions) < 10 {
		t.Fatalf("only %d positions were compared", len(positions))
	}
}

func TestACheckpointPlusReplayEqualsTheFullRun(t *testing.T) {
	edited := timeline.New(busy(t))
	random := rand.New(rand.NewPCG(2, 2))
	for range 6 {
		at := time.Duration(3000+random.IntN(15000)) * time.Millisecond
		edited.Seek(at, math.MaxInt32)
		step := []scenario.Step{
			{Op: scenario.Publish, RoutingKey: "orders.asia", Properties: sim.Properties{Priority: 1}},
			{Op: scenario.Get, Queue: "orders.asia"},
			{Op: scenario.Restart},
		}[random.IntN(3)]
		next, _ := edited.Scenario().Insert(at, step)
		edited.Edit(next)
		if edited.Position() == 0 {
			t.Errorf("an edit at %v went back to the start", at)
		}
		fresh := timeline.New(next)
		for _, tl := range []*timeline.Timeline{edited, fresh} {
			tl.Seek(at+2*time.Second, math.MaxInt32)
		}
		same := func(a, b *timeline.Record) bool {
			return a.Kind == b.Kind && a.At == b.At && a.Copy == b.Copy && a.Client == b.Client && a.DeliveryTag == b.DeliveryTag
		}
		if !slices.EqualFunc(edited.Past(), fresh.Past(), same) || picture(edited.State()) != picture(fresh.State()) {
			t.Fatalf("after a %s at %v, the edited run differs from a fresh one", step.Op, at)
		}
	}
}

func TestALongRunKeepsAWindow(t *testing.T) {
	tl := timeline.New(&scenario.Scenario{Steps: []scenario.Step{
		{Op: scenario.QueueDeclare, Queue: "q"},
		{Op: scenario.QueueDeclare, Queue: "idle"},
		{Op: scenario.Publish, RoutingKey: "idle"},
		{Op: scenario.WorkerStart, Client: "w", Queue: "q"},
		{Op: scenario.ProducerStart, RoutingKey: "q", EveryMs: 1},
	}})
	for tl.Now() < 30*time.Second {
		tl.Step()
	}
	if tl.Begins() == 0 || len(tl.Past()) > timeline.Window*11/10 {
		t.Errorf("it keeps %d records from %v", len(tl.Past()), tl.Begins())
	}
	if tl.Seek(5*time.Minute, 1000) || tl.Now() != 30*time.Second {
		t.Errorf("a seek went past its budget, to %v", tl.Now())
	}
	tl.Seek(5*time.Minute, math.MaxInt32)
	if tl.State().Done.Count != 300_001 || len(tl.Past()) < 1000 {
		t.Errorf("far ahead, %d are done, and the past has %d records", tl.State().Done.Count, len(tl.Past()))
	}
	if r := tl.Locate("A", "idle"); r == nil || r.Queue != "idle" {
		t.Errorf("a message that has waited all along is at %+v", r)
	}
	tl.Seek(time.Second, math.MaxInt32)
	if tl.State().Done.Count != 1001 || tl.Length() != 5*time.Minute {
		t.Errorf("back before the window, %d are done, and the run is known up to %v", tl.State().Done.Count, tl.Length())
	}
	// A checkpoint is near, so the way there takes a fraction of the run's two million events.
	if !tl.Seek(4*time.Minute, 100_000) || tl.State().Done.Count != 240_001 {
		t.Errorf("forward again, it has come to %v, with %d done", tl.Sought(), tl.State().Done.Count)
	}
}

// Far seeks go through replays that make no records, and use their memory again.
func TestFarSeeksAndEditsGiveWhatAPlainRunDoes(t *testing.T) {
	s := busy(t)
	for i := range s.Steps {
		if s.Steps[i].Op == scenario.ProducerStart && s.Steps[i].EveryMs > 0 {
			s.Steps[i].Count = 0 // without end
		}
	}
	tl, random, far := timeline.New(s), rand.New(rand.NewPCG(3, 3)), 0
	for round := range 8 {
		if round%3 == 2 {
			edited, _ := tl.Scenario().Insert(tl.Now()/2, scenario.Step{Op: scenario.QueuePurge, Queue: "orders.asia"})
			tl.Edit(edited)
		}
		at := time.Duration(random.IntN(150_000)) * time.Millisecond
		for arrived := false; !arrived; {
			arrived = tl.Seek(at, 3000)
		}
		marked, i := tl.Scenario().Insert(at, scenario.Step{Op: scenario.Wait})
		marked.Steps = marked.Steps[:i]
		last := timeline.Record{Index: -1}
		want, err := timeline.Follow(marked, func(e *scenario.Event) { last = timeline.Record{Event: *e, Index: last.Index + 1} })
		if err != nil {
			t.Fatal(err)
		}
		if picture(tl.State()) != picture(want) || tl.Position() != last.Index+1 || tl.Past()[len(tl.Past())-1].Kind != last.Kind {
			t.Fatalf("round %d, at %v: the state after %d records differs from that after %d", round, at, tl.Position(), last.Index+1)
		}
		if tl.Begins() > 0 {
			far++
		}
	}
	if far < 4 {
		t.Errorf("only %d seeks were far", far)
	}
}

func TestLocateFollowsOneCopyThroughDeadLettering(t *testing.T) {
	tl := timeline.New(&scenario.Scenario{Steps: []scenario.Step{
		{Op: scenario.QueueDeclare, Queue: "dead"},
		{Op: scenario.QueueDeclare, Queue: "brief", Arguments: sim.Table{
			sim.MessageTTLArg: 10, sim.DeadLetterExchangeArg: "", sim.DeadLetterRoutingKeyArg: "dead",
		}},
		{Op: scenario.QueueDeclare, Queue: "lasting"},
		{Op: scenario.QueueBind, Queue: "brief", Exchange: "amq.fanout"},
		{Op: scenario.QueueBind, Queue: "lasting", Exchange: "amq.fanout"},
		{Op: scenario.Publish, Exchange: "amq.fanout"},
	}})
	tl.Seek(time.Second, math.MaxInt32)
	for was, is := range map[string]string{"brief": "dead", "lasting": "lasting"} {
		if got := tl.Locate("A", was).Queue; got != is {
			t.Errorf("the copy from %s is in %s", was, got)
		}
	}
}
