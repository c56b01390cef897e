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
	"github.com/amqplay/amqplay/sim/timeline"
)

// picture writes down where every message is.
func picture(s *timeline.State) string {
	var out strings.Builder
	ids := func(records []*timeline.Record) {
		for _, r := range records {
			out.WriteString(" " + r.Message.ID)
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
	}
	return fmt.Sprint(out.String(), "\n", s.Done.Count, s.Lost.Count)
}

// The state is built from events alone, so it must agree with what the broker
// reports of itself: its counts, and which message it hands out next.
func TestStateAgreesWithTheBroker(t *testing.T) {
	cases, err := conformance.Cases()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		tl := timeline.New(c.Scenario)
		for r := tl.Peek(); r != nil; r = tl.Peek() {
			q := tl.State().Queue(r.Queue)
			// A quorum queue sends the shares of one channel's consumers in batches, out of turn.
			client := tl.State().Client(r.Client)
			batched := q != nil && q.Quorum() && client != nil && len(client.Subscriptions) > 1
			if r.Kind == sim.Delivered && !batched && q.Head().Copy.Number != r.Copy.Number {
				t.Errorf("%s: %s is delivered, but %s is shown as next", c.Name, r.Message.ID, q.Head().Message.ID)
			}
			if tl.Step(); r.Kind == sim.QueueInspected && q != nil && q.Ready != r.Ready {
				t.Errorf("%s: %s shows %d ready, and the broker counts %d", c.Name, q.Name, q.Ready, r.Ready)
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
		if stepped.SeekPosition(p); picture(stepped.State()) != want[p] {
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
		if edited.Edit(next); edited.Position() == 0 {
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

func TestALongRunForgetsItsStart(t *testing.T) {
	tl := timeline.New(&scenario.Scenario{Steps: []scenario.Step{
		{Op: scenario.QueueDeclare, Queue: "q"},
		{Op: scenario.QueueDeclare, Queue: "idle"},
		{Op: scenario.Publish, RoutingKey: "idle"},
		{Op: scenario.WorkerStart, Client: "w", Queue: "q"},
		{Op: scenario.ProducerStart, RoutingKey: "q", EveryMs: 1},
	}})
	if tl.Seek(time.Minute, 1000) {
		t.Error("a seek went past its budget")
	}
	tl.Seek(time.Minute, math.MaxInt32)
	if from, _ := tl.Span(); from == 0 || len(tl.Past()) > timeline.Window*11/10 || tl.State().Done.Count != 60001 {
		t.Errorf("it keeps %d records from %v, with %d done", len(tl.Past()), from, tl.State().Done.Count)
	}
	if r := tl.Locate("A", "idle"); r == nil || r.Queue != "idle" {
		t.Errorf("a message that has waited all along is at %+v", r)
	}
	if tl.Seek(time.Second, math.MaxInt32); tl.State().Done.Count != 1001 {
		t.Errorf("back before what is kept, %d are done", tl.State().Done.Count)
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
