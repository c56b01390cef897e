package session_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/app/scene"
	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/bench"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

var (
	jobs   = scenario.Node{Kind: scenario.QueueNode, Name: "jobs"}
	worker = scenario.Node{Kind: scenario.ConsumerNode, Name: "worker"}
	kinds  = []string{scenario.ProducerNode, scenario.ExchangeNode, scenario.QueueNode, scenario.ConsumerNode}
)

// pipeline builds api, events, jobs and worker from nothing.
func pipeline(t *testing.T) *session.Session {
	t.Helper()
	s, err := session.Open(session.Page{Scenario: []byte(`{"version": 1, "steps": []}`)})
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range kinds {
		s.Add(kind)
	}
	return s
}

func playOut(s *session.Session) {
	s.Playing = true
	for frames := 0; s.Active() && frames < 1000; frames++ {
		s.Frame(50 * time.Millisecond)
	}
}

func edit(s *session.Session, n scenario.Node, field, text string) {
	s.Select(n, "")
	s.Draft.Set(field, text)
	s.Apply()
}

func file(t *testing.T, s *session.Session) string {
	t.Helper()
	text, err := s.Scenario().Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestRetryWithBackoffFromNothing(t *testing.T) {
	s := pipeline(t)
	s.Select(jobs, "")
	s.AddRetry()
	s.Outbox().Set("body", "this will "+session.FailWord)
	id := s.Publish()
	playOut(s)
	// Three attempts of 1 s, with 1 s and 3 s between them.
	if parked := s.State().Queue("jobs.parked").Find(id); parked == nil || parked.At != 7*time.Second || len(s.Findings()) > 0 {
		t.Errorf("parked: %+v; findings: %v", parked, s.Findings())
	}
	if done := s.State().Done.Count; done != 0 || !s.Retries() {
		t.Errorf("%d done, though the work never succeeded; retries: %v", done, s.Retries())
	}

	s.Select(scenario.Node{Kind: scenario.QueueNode, Name: "jobs.retry.1s"}, "")
	if s.Delete(); strings.Contains(file(t, s), "jobs.retry.1s") {
		t.Errorf("a rule still names the deleted queue:\n%s", file(t, s))
	}
}

func TestAFormWithAFaultKeepsItsOtherFields(t *testing.T) {
	s := pipeline(t)
	edit(s, jobs, sim.MessageTTLArg, "soon")
	s.Draft.Set(sim.MaxLengthArg, "3")
	s.Apply()
	s.Select(worker, "")
	edit(s, jobs, sim.MessageTTLArg, "2s")
	if got := s.Definition().Arguments; got[sim.MaxLengthArg] != int64(3) || s.Unapplied() {
		t.Error(got)
	}
}

func TestAChangeReplaysTheSameTrafficAndListsWhatDiffers(t *testing.T) {
	s := pipeline(t)
	for _, priority := range []string{"", "", "5"} {
		s.Outbox().Set("priority", priority)
		s.Publish()
		s.JumpTo(s.Now())
	}
	playOut(s)
	edit(s, jobs, sim.MaxPriorityArg, "5")
	changes := s.Effect().Changes
	if len(changes) != 2 || changes[1].ID != "C" || changes[1].Now != "acked by worker at 2.0 s" || changes[1].Before != "acked by worker at 3.0 s" {
		t.Errorf("%+v", changes)
	}
}

func TestARefusedDeclarationLeavesTheScenarioAndTheForm(t *testing.T) {
	s := pipeline(t)
	before := file(t, s)
	edit(s, jobs, sim.MaxPriorityArg, "300")
	if s.Refusal == nil || !strings.Contains(s.Refusal.Error(), "{max_value_exceeded,300}") || file(t, s) != before || s.Draft.Text(sim.MaxPriorityArg) != "300" {
		t.Errorf("%v\n%s", s.Refusal, file(t, s))
	}
}

func TestAFormGoesOnWorkingAfterARename(t *testing.T) {
	s := pipeline(t)
	edit(s, jobs, form.Rename, "tasks")
	s.Draft.Set(sim.MaxLengthArg, "3")
	s.Apply()
	s.Publish()
	playOut(s)
	if got := file(t, s); strings.Contains(got, `"jobs"`) || s.State().Queue("tasks").Settings[sim.MaxLengthArg] != int64(3) || s.State().Done.Count != 1 {
		t.Error(got)
	}
}

func TestTheUserSettlesByID(t *testing.T) {
	s := pipeline(t)
	edit(s, worker, "manual", "true")
	id := s.Publish()
	for _, op := range []scenario.Op{scenario.Nack, scenario.Ack} {
		playOut(s)
		s.Select(scenario.Node{Kind: scenario.MessageNode, Name: id}, "")
		s.Settle(op, op == scenario.Nack)
	}
	playOut(s)
	if !strings.Contains(file(t, s), `"message":"A","attempt":2`) || s.State().Done.Count != 1 {
		t.Error(file(t, s))
	}
}

// Whatever a user does, nothing panics, the scenario stays valid, and undo takes it all back.
func TestRandomUse(t *testing.T) {
	for seed := range uint64(40) {
		s, random := pipeline(t), rand.New(rand.NewPCG(seed, 0))
		start, changed := file(t, s), 0
		node := func() scenario.Node {
			if nodes := s.Layout().Nodes; len(nodes) > 0 {
				return nodes[random.IntN(len(nodes))].Node
			}
			return scenario.Node{}
		}
		onQueue := func(do func()) func() {
			return func() {
				if step := s.Definition(); step != nil && step.Op == scenario.QueueDeclare {
					do()
				}
			}
		}
		moves := []func(){
			func() { s.Add(append(kinds, scenario.PolicyNode)[random.IntN(5)]) },
			func() { s.Select(node(), "") },
			func() { _ = s.Connect(node(), node()) },
			func() { s.Publish() },
			func() { s.Get(node().Name) },
			func() { s.Take(scenario.Step{Op: scenario.Restart}) },
			func() { s.JumpTo(time.Duration(random.IntN(5000)) * time.Millisecond) },
			func() {
				s.Grab(node(), random.IntN(2) == 0, scene.Point{})
				s.Drag(scene.Point{X: random.Float64() * 700, Y: random.Float64() * 300})
				s.Layout().Draw(s.Stage())
				_ = s.Drop()
			},
			func() {
				if s.Draft != nil {
					s.Draft.Set(s.Draft.Fields[random.IntN(len(s.Draft.Fields))].Name, []string{"", "1", "50", "true", "jobs", "x y"}[random.IntN(6)])
					s.Apply()
				}
			},
			onQueue(s.AddDeadLetterQueue), onQueue(s.AddRetry), s.Delete, s.Arrange,
			func() { s.Forward() }, func() { s.Back() }, func() { s.NextDeadline() },
		}
		for range 120 {
			before := s.Scenario()
			moves[random.IntN(len(moves))]()
			s.Frame(time.Second)
			s.Layout().Draw(s.Stage())
			s.Findings()
			s.Effect()
			s.Subject()
			s.Stats(s.Selected.Name, 10)
			if _, err := scenario.Parse([]byte(file(t, s))); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			if s.Scenario() != before {
				changed++
			}
		}
		var versions []string
		for range changed {
			s.Undo()
			versions = append(versions, file(t, s))
		}
		if !slices.Contains(versions, start) {
			t.Fatalf("seed %d: undo never came back to the start", seed)
		}
	}
}

func TestANewNodeComesIntoView(t *testing.T) {
	s := pipeline(t)
	for range 20 {
		if s.Add(scenario.QueueNode); !s.Layout().Node(s.Selected).Overlaps(s.Framed()) {
			t.Fatal(s.Selected, "is out of view")
		}
	}
}

func TestTheEffectOnALongRunHasItsTotals(t *testing.T) {
	s := session.New(t.Context(), bench.Traffic(10, 1000))
	arrive := func() {
		for s.Seeking() {
			s.Frame(0)
		}
	}
	s.JumpTo(time.Minute)
	arrive()
	worker := s.Scenario().Steps[2]
	worker.WorkMs = 2
	s.Change(s.Scenario().Replace(2, worker))
	arrive()
	if e := s.Effect(); e == nil || !e.Partial || e.Before.Done != 60_000 || e.Now.Done != 30_000 {
		t.Errorf("the effect is %+v", e)
	}
}
