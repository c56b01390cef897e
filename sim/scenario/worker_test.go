package scenario_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

func TestAWorkerKeepsWhatItCannotPassOn(t *testing.T) {
	const (
		full  = `{"op": "queue.declare", "queue": "to", "arguments": {"x-max-length": 1, "x-overflow": "reject-publish"}}, {"op": "basic.publish", "id": "X", "routing_key": "to"},`
		purge = `{"op": "queue.purge", "queue": "to"}`
		move  = `{"then": "move", "to": "to"}`
	)
	for name, c := range map[string]struct{ before, rule, cure string }{
		"a nacked copy":   {full, move, purge},
		"a nacked reply":  {full, `{"then": "reply"}`, purge},
		"a returned copy": {"", move, `{"op": "queue.declare", "queue": "to"}`},
	} {
		t.Run(name, func(t *testing.T) {
			s := parse(t, c.before+`{"op": "queue.declare", "queue": "q", "durable": true, "arguments": {"x-queue-type": "quorum", "x-delivery-limit": 1}},
				{"op": "worker.start", "client": "w", "queue": "q", "rules": [`+c.rule+`]},
				{"op": "basic.publish", "id": "A", "routing_key": "q", "properties": {"reply_to": "to"}},
				{"op": "wait", "ms": 70000}, `+c.cure+`, `+minute)
			got := story(t, s, sim.Delivered, scenario.Kept, sim.Acked, sim.Requeued, sim.Unroutable)
			expect(t, got, "0 deliver A", "0 keep A", "1000 keep A", "3000 keep A", "7000 keep A", "15000 keep A", "31000 keep A", "61000 keep A", "91000 ack A")
			if lost := story(t, s, sim.Dropped); slices.Contains(lost, "0 drop A") {
				t.Errorf("the story tells of a loss: %s", lost)
			}
		})
	}
}

func TestAReplyToNobodyEndsTheJob(t *testing.T) {
	s := parse(t, queue+`, {"op": "worker.start", "client": "w", "queue": "q", "rules": [{"then": "reply"}]},
		{"op": "basic.publish", "routing_key": "q", "properties": {"reply_to": "gone"}}, `+minute)
	expect(t, story(t, s, scenario.Kept, sim.Unroutable, sim.Acked), "0 unroutable A'", "0 ack A")
}

func TestAMovedCopyNeitherExpiresNorSpreads(t *testing.T) {
	s := parse(t, queue+`, {"op": "queue.declare", "queue": "parked"},
		{"op": "worker.start", "client": "w", "queue": "q", "rules": [{"then": "move", "to": "parked"}]},
		{"op": "basic.publish", "routing_key": "q", "properties": {"expiration": "500", "user_id": "guest", "priority": 2, "headers": {"CC": ["q"], "own": 1}}},
		`+minute+`, {"op": "basic.get", "queue": "parked"}`)
	lines := strings.Split(strings.TrimSpace(transcript(t, s)), "\n")
	expect(t, lines[1:],
		`{"step":6,"client":"main","event":"get-ok","queue":"parked","delivery_tag":1,"routing_key":"parked","properties":{"priority":2,"headers":{"own":1}}}`)
}
