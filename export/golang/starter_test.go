package golang_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/amqplay/amqplay/export/design"
	"github.com/amqplay/amqplay/export/golang"
	"github.com/amqplay/amqplay/sim/scenario"
)

func TestAConsumerKeepsItsTag(t *testing.T) {
	for tag, want := range map[string]string{"billing-1": `Tag: +"billing-1"`, "": `Name: +"ann"`} {
		d, err := design.New(&scenario.Scenario{Steps: []scenario.Step{
			{Op: scenario.QueueDeclare, Queue: "q"},
			{Op: scenario.Consume, Client: "ann", Queue: "q", ConsumerTag: tag},
		}})
		if err != nil {
			t.Fatal(err)
		}
		if main := fmt.Sprint(golang.Starter(d)); !regexp.MustCompile(want).MatchString(main) {
			t.Errorf("want %s in:\n%.1000s", want, main)
		}
	}
}

func TestConcurrencyKeepsAnOrderThatTheScenarioDependsOn(t *testing.T) {
	for _, test := range []struct{ queue, worker, want string }{
		{``, `"prefetch_count": 20`, "20"},
		{``, `"prefetch_count": 5000`, "100"},
		{``, `"prefetch_count": 0`, "1"},
		{`"x-max-priority": 3`, `"prefetch_count": 20`, "1"},
		{`"x-single-active-consumer": true`, `"prefetch_count": 20`, "1"},
		{``, `"prefetch_count": 20, "rules": [{"duplicate": true, "then": "skip"}]`, "1"},
	} {
		s, err := scenario.Parse(fmt.Appendf(nil, `{"version": 2, "steps": [{"op": "queue.declare", "queue": "q", "arguments": {%s}},
			{"op": "worker.start", "queue": "q", %s}]}`, test.queue, test.worker))
		if err != nil {
			t.Fatal(err)
		}
		d, err := design.New(s)
		if err != nil {
			t.Fatal(err)
		}
		if got := regexp.MustCompile(`Concurrency: +(\d+),`).FindStringSubmatch(fmt.Sprint(golang.Starter(d))); got[1] != test.want {
			t.Errorf("%+v: got %s", test, got[1])
		}
	}
}
