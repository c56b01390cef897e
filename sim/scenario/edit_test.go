package scenario_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

func TestInsertKeepsLaterStepsAtTheirTimes(t *testing.T) {
	s := parse(t, queue, publish, `{"op": "wait", "ms": 1000}`, publish)
	step := scenario.Step{Op: scenario.Publish, RoutingKey: "q"}
	for at, want := range map[time.Duration][]string{
		0:                      {"0 publish A", "0 publish C", "1000 publish B"},
		300 * time.Millisecond: {"0 publish A", "300 publish C", "1000 publish B"},
		time.Second:            {"0 publish A", "1000 publish B", "1000 publish C"},
		3 * time.Second:        {"0 publish A", "1000 publish B", "3000 publish C"},
	} {
		edited, i := s.Insert(at, step)
		expect(t, story(t, edited, sim.Published), want...)
		if edited.Steps[i].ID != "C" || len(s.Steps) != 4 {
			t.Errorf("at %v: step %d is %+v, and the original has %d steps", at, i, edited.Steps[i], len(s.Steps))
		}
		if got := scenario.Divergence(s, edited); got != at {
			t.Errorf("at %v: they diverge at %v", at, got)
		}
	}
}

func TestInsertBeforeChoosesOnlyAmongTheStepsOfItsTime(t *testing.T) {
	s := parse(t, queue, publish, `{"op": "wait", "ms": 1000}`, publish, publish, `{"op": "wait", "ms": 1000}`)
	for index, want := range map[int]string{0: "ADBC", 3: "ADBC", 4: "ABDC", 5: "ABCD", 6: "ABCD"} {
		edited, _ := s.InsertBefore(index, time.Second, scenario.Step{Op: scenario.Publish})
		var got string
		for _, step := range edited.Steps {
			got += step.ID
		}
		if got != want || edited.Duration() != s.Duration() || scenario.Divergence(s, edited) != time.Second {
			t.Errorf("before %d: %s, in %v", index, got, edited.Duration())
		}
	}
}

func TestAPolicyStaysOnWhatItAppliedTo(t *testing.T) {
	for _, c := range []struct{ applyTo, renamed, want string }{
		{"queues", scenario.ExchangeNode, "^orders$"},
		{"queues", scenario.QueueNode, "^new$"},
		{"exchanges", scenario.QueueNode, "^orders$"},
		{"exchanges", scenario.ExchangeNode, "^new$"},
		{"all", scenario.ExchangeNode, "^orders$|^new$"},
	} {
		s := parse(t, `{"op": "exchange.declare", "exchange": "orders", "type": "fanout"}`, `{"op": "queue.declare", "queue": "orders"}`,
			`{"op": "policy.set", "name": "p", "pattern": "^orders$", "apply_to": "`+c.applyTo+`", "definition": {"max-length": 1}}`)
		if renamed, err := s.Rename(scenario.Node{Kind: c.renamed, Name: "orders"}, "new"); err != nil || renamed.Steps[2].Pattern != c.want {
			t.Errorf("%+v: %v, %+v", c, err, renamed)
		}
	}
}

func TestRenameRewritesEveryReference(t *testing.T) {
	source, err := os.ReadFile("testdata/v1/everything.json")
	if err != nil {
		t.Fatal(err)
	}
	s, _ := scenario.Parse(source)
	original := transcript(t, s)
	for _, n := range []scenario.Node{
		{Kind: scenario.QueueNode, Name: "jobs"}, {Kind: scenario.QueueNode, Name: "retry"}, {Kind: scenario.QueueNode, Name: "parked"},
		{Kind: scenario.QueueNode, Name: "replies"}, {Kind: scenario.ConsumerNode, Name: "worker"},
	} {
		renamed, err := s.Rename(n, n.Name+"2")
		if err != nil {
			t.Fatal(err)
		}
		if got, want := transcript(t, renamed), strings.ReplaceAll(original, `"`+n.Name+`"`, `"`+n.Name+`2"`); got != want {
			t.Errorf("renaming %s changes the run:\n%s", n, got)
		}
	}
	if transcript(t, s) != original {
		t.Error("renaming changed the original")
	}
	if _, err := s.Rename(scenario.Node{Kind: scenario.QueueNode, Name: "jobs"}, "retry"); err == nil {
		t.Error("a name that is taken was accepted")
	}
}

func TestRemoveLeavesNothingThatIsRefused(t *testing.T) {
	s := parse(t,
		`{"op": "exchange.declare", "exchange": "x", "type": "fanout"}`,
		`{"op": "queue.declare", "queue": "q", "arguments": {"x-dead-letter-exchange": "x", "x-dead-letter-routing-key": "k"}}`,
		`{"op": "queue.bind", "queue": "q", "exchange": "x"}`,
		worker(`"work_ms": 1`),
		`{"op": "basic.publish", "exchange": "x"}`,
	)
	for _, n := range []scenario.Node{{Kind: scenario.ExchangeNode, Name: "x"}, {Kind: scenario.QueueNode, Name: "q"}} {
		without, _ := s.Remove(n)
		expect(t, story(t, without, sim.Refused, sim.Unroutable), "0 unroutable A")
		if without.Find(n) >= 0 {
			t.Errorf("%s is still there", n)
		}
	}
}

func TestAWriterAndACheckFollowEdits(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(r *rapid.T) {
		s, writer := parse(t, queue, publish, `{"op": "wait", "ms": 1000}`, publish), new(scenario.Writer)
		for range 8 {
			step := scenario.Step{Op: scenario.Publish, ID: rapid.SampledFrom([]string{"", "A", "no#"}).Draw(r, "id"), Body: rapid.String().Draw(r, "body")}
			edited, _ := s.Insert(scenario.Millis(rapid.Uint64Range(0, 1200).Draw(r, "at")), step)
			if i := rapid.IntRange(-len(s.Steps), len(s.Steps)).Draw(r, "step"); i < 0 {
				edited = s.RemoveSteps(func(index int, _ *scenario.Step) bool { return index == -i-1 })
			} else if i < len(s.Steps)/2 {
				edited = s.Replace(i, step)
			}
			fault := edited.Validate()
			if quick := edited.ValidateEdit(s); fmt.Sprint(quick) != fmt.Sprint(fault) {
				r.Fatalf("the edit's fault is %v, but the whole's %v", quick, fault)
			}
			want, _ := edited.Marshal()
			if got, err := writer.Marshal(edited); err != nil || string(got) != string(want) {
				r.Fatalf("the writer gives\n%s\nfor\n%s%v", got, want, err)
			}
			if fault == nil {
				s = edited
			}
		}
	})
}
