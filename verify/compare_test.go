package verify

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

func parse(t *testing.T, steps string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Parse([]byte(`{"version": 1, "steps": [` + steps + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	s.Title = t.Name()
	return s
}

func TestCompareShowsExtraAndMissingLines(t *testing.T) {
	line := func(step int, body string) scenario.Observation { return scenario.Observation{Step: step, Body: body} }
	got := Compare(
		[]scenario.Observation{line(1, "a"), line(2, "b"), line(2, "extra"), line(2, "c")},
		[]scenario.Observation{line(1, "a"), line(2, "b"), line(2, "c"), line(3, "missing")},
	)
	want := []string{
		"    RabbitMQ  " + Line(line(2, "extra")) + "\n    amqplay   nothing\n",
		"    RabbitMQ  nothing\n    amqplay   " + Line(line(3, "missing")) + "\n",
	}
	if len(got) != 2 || got[0].Step != 2 || got[0].String() != want[0] || got[1].Step != 3 || got[1].String() != want[1] {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPlanKnowsTheStepOfEveryCommand(t *testing.T) {
	p, err := newPlan(parse(t, `
		{"op": "queue.declare", "queue": "q"},
		{"op": "wait", "ms": 10},
		{"op": "basic.qos"},
		{"op": "worker.start", "client": "w", "queue": "q", "work_ms": 5},
		{"op": "basic.publish", "routing_key": "q", "generate": ["message_id"]},
		{"op": "wait", "ms": 20},
		{"op": "basic.cancel", "consumer_tag": "none"}`), "v", "u")
	if err != nil {
		t.Fatal(err)
	}
	type command struct {
		Step int
		Ms   int64
		Op   scenario.Op
	}
	var got []command
	for _, m := range p.commands {
		if m.Op != scenario.Wait {
			got = append(got, command{m.Origin, m.At.Milliseconds(), m.Op})
		}
		if m.Op == scenario.Publish && m.Properties.MessageID == "" {
			t.Error("the generated message_id is not filled in")
		}
	}
	want := []command{
		{1, 0, scenario.QueueDeclare}, {3, 10, scenario.Qos}, {4, 10, scenario.Qos}, {4, 10, scenario.Consume},
		{5, 10, scenario.Publish}, {6, 15, scenario.Ack}, {7, 30, scenario.Cancel},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSlowStepsAreNoticed(t *testing.T) {
	p, err := newPlan(parse(t, `
		{"op": "queue.declare", "queue": "q"},
		{"op": "basic.publish", "routing_key": "q", "properties": {"expiration": "1000"}},
		{"op": "basic.qos"},
		{"op": "basic.get", "queue": "q"}`), "v", "u")
	if err != nil {
		t.Fatal(err)
	}
	for each, want := range map[time.Duration]int{100 * time.Millisecond: 0, 600 * time.Millisecond: 4} {
		var r run
		for i := range time.Duration(len(p.commands)) {
			r.spans = append(r.spans, span{i * each, i * each, (i + 1) * each})
		}
		if step, late := p.mistimed(&r); step != want || late != (want > 0) {
			t.Errorf("with steps of %v, step %d is mistimed (%v), want %d", each, step, late, want)
		}
	}
}

func TestANameHasOnePartner(t *testing.T) {
	var n names
	n.pair("amq.gen-sim1", "amq.gen-real1")
	n.pair("amq.gen-sim2", "amq.gen-real1")
	step := n.toReal(scenario.Step{Queue: "amq.gen-sim2", Arguments: sim.Table{"key": "amq.gen-sim1", "n": 1.0}})
	if diff := cmp.Diff(scenario.Step{Queue: "amq.gen-sim2", Arguments: sim.Table{"key": "amq.gen-real1", "n": 1.0}}, step); diff != "" {
		t.Error(diff)
	}
}
