package scenario_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/live"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/scenario/scenariotest"
)

// happenings plays a scenario, and returns a line for each event.
func happenings(t *testing.T, s *scenario.Scenario) (lines []string) {
	t.Helper()
	err := s.Play(scenario.Options{OnEvent: func(e *scenario.Event) {
		line := fmt.Sprint(e.Kind, " ", e.Client, " ", e.Queue, " ", e.Reason)
		if e.Message != nil {
			line += " " + e.Message.ID
		}
		if e.Kind == sim.Unsimulated {
			line += e.Detail
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

// cutShort returns a recording of a scenario that has forgotten its first half, and so begins with a prelude.
func cutShort(t *testing.T, s *scenario.Scenario) *scenario.Scenario {
	t.Helper()
	h, err := live.New(live.Config{VHost: "/", Load: &scenario.Scenario{DefaultQueueType: s.DefaultQueueType}})
	if err != nil {
		t.Fatal(err)
	}
	for i, step := range s.Steps {
		if i == len(s.Steps)/2 {
			h.Forget()
		}
		if step.Op == scenario.Wait {
			h.Advance(h.Now() + scenario.Millis(step.Ms))
		} else {
			_ = h.Take(&step) // a refused policy is part of the run
		}
	}
	return h.Recording(live.Cursor{}).Scenario
}

func TestEditsKeepAPreludeWhole(t *testing.T) {
	preludes := 0
	for _, whole := range scenariotest.Generated(t, 40)[1:] {
		s := cutShort(t, whole)
		before := happenings(t, s)
		leftOut := func(line string) bool { return strings.Contains(line, "restore is left out") }
		if s.Prelude() == 0 || slices.ContainsFunc(before, leftOut) {
			continue
		}
		preludes++
		nodes := map[scenario.Node]bool{}
		for _, step := range s.Steps[:s.Prelude()] {
			nodes[step.Defines()] = true
			nodes[scenario.Node{Kind: scenario.MessageNode, Name: step.ID}] = true
			nodes[scenario.Node{Kind: scenario.ConsumerNode, Name: step.Client}] = true
		}
		for n := range nodes {
			if n.Name == "" || n.Kind == scenario.BindingNode || n.Kind == scenario.PolicyNode {
				continue
			}
			removed, _ := s.Remove(n)
			if after := happenings(t, removed); slices.ContainsFunc(after, leftOut) {
				t.Errorf("%s without %s: %s", whole.Title, n, after[slices.IndexFunc(after, leftOut)])
			}
			renamed, err := s.Rename(n, n.Name+"2")
			if err != nil {
				continue // too long
			}
			if after := happenings(t, renamed); slices.ContainsFunc(after, leftOut) {
				t.Errorf("%s with %s renamed: %s", whole.Title, n, after[slices.IndexFunc(after, leftOut)])
			}
		}
		if !slices.Equal(happenings(t, s), before) {
			t.Errorf("%s has been changed by edits to it", whole.Title)
		}
	}
	if preludes < 20 {
		t.Errorf("only %d recordings had a prelude", preludes)
	}
}

func TestEditsToTheTour(t *testing.T) {
	s := scenariotest.Tour(t)
	renamed, err := s.Rename(scenario.Node{Kind: scenario.QueueNode, Name: "orders"}, "sales")
	if want := strings.ReplaceAll(strings.Join(happenings(t, s), "\n"), "orders", "sales"); err != nil || strings.Join(happenings(t, renamed), "\n") != want {
		t.Errorf("a rename has changed the run: %v", err)
	}
	for n, want := range map[scenario.Node]string{
		{Kind: scenario.MessageNode, Name: "#1"}:       "enqueue orders restored #2\ndeliver billing orders #2", // its prefetch is free again
		{Kind: scenario.ConsumerNode, Name: "billing"}: "enqueue orders restored #1\nenqueue orders restored #2\nopen admin",
		{Kind: scenario.ProducerNode, Name: "pika 2"}:  "close pika 2\npolicy.set",
	} {
		removed, _ := s.Remove(n)
		if got := strings.Join(happenings(t, removed), "\n"); !s.Uses(n) || !strings.Contains(got, want) {
			t.Errorf("without %s, the run lacks %q:\n%s", n, want, got)
		}
	}
	if _, index := s.Declare(scenario.Step{Op: scenario.ProducerStart, RoutingKey: "orders", Count: 1}); index < s.Prelude() {
		t.Errorf("a producer starts at step %d, inside the prelude", index)
	}
}

func TestMadeUpNamesFollowARemoval(t *testing.T) {
	s := &scenario.Scenario{Recorded: true, Steps: []scenario.Step{
		{Op: scenario.QueueDeclare, Queue: "jobs"},
		{Op: scenario.Consume, Client: "java", Channel: 1, Queue: "jobs"},
		{Op: scenario.QueueDeclare, Client: "web", Channel: 1, Exclusive: true},
	}}
	lines := happenings(t, s)
	name := strings.Fields(lines[len(lines)-1])[2]
	s.Steps = append(s.Steps, scenario.Step{Op: scenario.Publish, ID: "A", RoutingKey: name}, scenario.Step{Op: scenario.Get, Client: "web", Channel: 1, Queue: name})
	removed, _ := s.Remove(scenario.Node{Kind: scenario.ConsumerNode, Name: "java"})
	if lines := happenings(t, removed); !strings.HasPrefix(lines[len(lines)-1], "deliver web amq.gen-") {
		t.Errorf("the reply queue is no longer reached: %q", lines)
	}
}
