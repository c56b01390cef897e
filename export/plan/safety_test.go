package plan_test

import (
	"strings"
	"testing"

	"github.com/amqplay/amqplay/export/plan"
	"github.com/amqplay/amqplay/sim/scenario"
)

func TestEveryWayIntoASharedExchangeIsNoted(t *testing.T) {
	for step, want := range map[string]bool{
		`{"op": "basic.publish", "exchange": "amq.fanout"}`:                                                                true,
		`{"op": "exchange.bind", "source": "x", "destination": "amq.fanout"}`:                                              true,
		`{"op": "queue.declare", "queue": "q", "arguments": {"x-dead-letter-exchange": "amq.fanout"}}`:                     true,
		`{"op": "exchange.declare", "exchange": "x", "type": "direct", "arguments": {"alternate-exchange": "amq.fanout"}}`: true,
		`{"op": "policy.set", "name": "p", "definition": {"dead-letter-exchange": "amq.fanout"}}`:                          true,
		`{"op": "policy.set", "name": "p", "definition": {"alternate-exchange": "amq.fanout"}}`:                            true,
		`{"op": "queue.declare", "queue": "q", "arguments": {"x-dead-letter-exchange": "own"}}`:                            false,
	} {
		s, err := scenario.Parse([]byte(`{"version": 1, "steps": [` + step + `]}`))
		if err != nil {
			t.Fatal(err)
		}
		p, err := plan.New(s)
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(strings.Join(p.Notes, ""), "amq.* exchanges") != want {
			t.Errorf("%s has the notes %q", step, p.Notes)
		}
	}
}
