//go:build !wasm

package bench_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A shape is a kind of scenario that can be made at any size. Each line of steps is
// the inside of a JSON object, or several with ; between. Its first word may repeat it:
//
//	each      for @ from 0 to n-1; @+ is the number after that
//	back      the same, backwards
//	shuffled  the same, in no order
//
// $N stands for n, $BODY for a megabyte, and $HEADERS for a table of 40 KB, and fifty times that in memory.
type shape struct {
	name  string
	n     int // the smaller size: as large as leaves ten times that within the limits, and the benchmark short
	steps string
}

// Parts that many shapes have.
const (
	queue   = `"op":"queue.declare","queue":"q","durable":true`
	queues  = `"op":"queue.declare","queue":"q@","durable":true`
	quorum  = queue + `,"arguments":{"x-queue-type":"quorum"}`
	publish = `"op":"basic.publish","id":"m@","routing_key":"q","body":"x"`
	produce = `"op":"producer.start","client":"p","routing_key":"q","body":"{n}","count":$N`
	consume = `"op":"basic.consume","queue":"q","consumer_tag":"c"`
	limit   = `"definition":{"max-length":5}`
	second  = `"op":"wait","ms":1000`
)

var shapes = []shape{
	{"messages", 9000, queue + `
		"op":"worker.start","client":"w","queue":"q","prefetch_count":1
		` + produce},
	{"steps", 10_000, queue + `
		each ` + publish},
	{"queues", 8000, `each ` + queues},
	{"exchanges", 5000, `each "op":"exchange.declare","exchange":"x@","type":"topic"
		shuffled "op":"exchange.delete","exchange":"x@"`},

	{"policies", 4000, `each ` + queues + `
		each "op":"policy.set","name":"p@","pattern":"^q@$",` + limit},
	{"policies-first", 4000, `each "op":"policy.set","name":"p@","pattern":"^q@$",` + limit + `
		each ` + queues},
	{"policies-cleared", 3000, `each ` + queues + `; "op":"policy.set","name":"p@","pattern":"^q@$","operator":true,` + limit + `
		shuffled "op":"policy.clear","name":"p@","operator":true`},
	{"policies-unanchored", 4000, `each "op":"queue.declare","queue":"orders.eu.@.retry","durable":true
		each "op":"policy.set","name":"p@","pattern":"orders\\.\\w+\\.(@\\.retry|@\\.parked)",` + limit},
	{"policies-clients", 3000, `each ` + queues + `,"client":"c@"
		each "op":"policy.set","name":"p@","pattern":"^q@$","definition":{"consumer-timeout":60000}`},

	{"headers", 8000, queue + `
		each "op":"queue.bind","queue":"q","exchange":"amq.headers","arguments":{"k":@}`},
	{"headers-all", 3000, `each ` + queues + `; "op":"queue.bind","queue":"q@","exchange":"amq.headers","arguments":{"a":"same","k":@}
		each "op":"basic.publish","exchange":"amq.headers","properties":{"headers":{"a":"same","k":@}}`},
	{"headers-any", 3000, queue + `
		each "op":"queue.bind","queue":"q","exchange":"amq.headers","arguments":{"x-match":"any","k":@,"h@":null}
		each "op":"basic.publish","exchange":"amq.headers","properties":{"headers":{"k":@}}`},
	{"topics", 1200, `each ` + queues + `; "op":"queue.bind","queue":"q@","exchange":"amq.topic","routing_key":"*.k@.#"` +
		strings.Repeat("\n"+`each "op":"basic.publish","exchange":"amq.topic","routing_key":"a.k@.b","body":"x"`, 10)},
	{"topics-hashes", 5000, queue + `
		each "op":"queue.bind","queue":"q","exchange":"amq.topic","routing_key":"#.k@.#.*"
		each "op":"basic.publish","exchange":"amq.topic","routing_key":"a.b.k@.c"`},
	{"unbinds", 5000, queue + `
		each "op":"queue.bind","queue":"q","exchange":"amq.direct","arguments":{"k":@}
		shuffled "op":"queue.unbind","queue":"q","exchange":"amq.direct","arguments":{"k":@}`},
	{"exchange-bindings", 4000, `each "op":"exchange.declare","exchange":"x@","type":"fanout"; "op":"exchange.bind","destination":"x@","source":"amq.direct","routing_key":"k@"
		each "op":"basic.publish","exchange":"amq.direct","routing_key":"k@"; "op":"basic.publish","exchange":"x@"`},
	{"deletes", 4000, `each ` + queues + `; "op":"queue.bind","queue":"q@","exchange":"amq.fanout"; "op":"basic.consume","queue":"q@"
		shuffled "op":"queue.delete","queue":"q@"`},
	{"fanout", 30, `each ` + queues + `; "op":"queue.bind","queue":"q@","exchange":"amq.fanout"; "op":"basic.consume","queue":"q@","consumer_tag":"c@","auto_ack":true
		"op":"basic.publish","exchange":"amq.fanout","body":"$BODY"`},
	{"fanout-wide", 4000, `each ` + queues + `; "op":"queue.bind","queue":"q@","exchange":"amq.fanout"; "op":"basic.consume","queue":"q@","auto_ack":true
		"op":"producer.start","exchange":"amq.fanout","count":3`},
	{"bodies", 30, queue + `
		"op":"producer.start","client":"p","routing_key":"q","body":"{n}$BODY","count":$N`},

	{"acks", 5000, queue + `;` + consume + `
		each ` + publish + `
		back "op":"basic.ack","message":"m@"`},
	{"acks-shuffled", 5000, quorum + `; "op":"basic.qos","prefetch_count":65535;` + consume + `
		each ` + publish + `
		shuffled "op":"basic.ack","message":"m@"`},
	{"acks-by-tag", 8000, queue + `;` + consume + `;` + produce + `
		shuffled "op":"basic.ack","delivery_tag":@+`},
	{"acks-by-queue", 3000, `each ` + queues + `; "op":"queue.bind","queue":"q@","exchange":"amq.fanout"; "op":"basic.consume","queue":"q@"
		"op":"basic.publish","id":"m","exchange":"amq.fanout"
		shuffled "op":"basic.ack","message":"m","queue":"q@"`},
	{"acks-of-deleted", 5000, queue + `;` + consume + `;` + produce + `
		"op":"queue.delete","queue":"q";` + queue + `
		shuffled "op":"basic.ack","delivery_tag":@+`},
	{"requeues", 6000, queue + `;` + produce + `; "op":"basic.get","queue":"q","count":$N
		shuffled "op":"basic.nack","delivery_tag":@+,"requeue":true`},
	{"requeues-backlog", 5000, queue + `;` + produce + `
		"op":"worker.start","client":"w","queue":"q","prefetch_count":1,"rules":[{"first_attempts":1,"then":"requeue"}]`},
	{"rejects", 4000, queue + `,"arguments":{"x-dead-letter-exchange":"amq.fanout"};` + consume + `;` + produce + `
		shuffled "op":"basic.reject","delivery_tag":@+`},
	{"gets", 4000, quorum + `; "op":"basic.qos","prefetch_count":1
		each "op":"basic.consume","queue":"q"
		` + produce + `;` + produce + `
		each "op":"basic.get","queue":"q"`},

	{"consumers", 5000, queue + `
		each "op":"basic.consume","queue":"q","consumer_tag":"c@"
		` + produce + `
		shuffled "op":"basic.cancel","consumer_tag":"c@"`},
	{"consumers-after-backlog", 5000, queue + `;` + produce + `; "op":"basic.qos","prefetch_count":1
		each "op":"basic.consume","queue":"q","arguments":{"x-priority":@}
		"op":"connection.close"`},
	{"consumers-quorum", 3000, quorum + `; "op":"basic.qos","prefetch_count":65535;` + consume + `;` + produce + `;` + produce + `
		each "op":"basic.consume","queue":"q","client":"c@"; "op":"basic.consume","queue":"q","client":"c@"
		"op":"connection.close"
		shuffled "op":"basic.ack","multiple":true,"client":"c@"; "op":"connection.close","client":"c@"`},
	{"consumers-single-active", 6000, queue + `,"arguments":{"x-queue-type":"quorum","x-single-active-consumer":true}
		each "op":"basic.consume","queue":"q","consumer_tag":"c@"
		each "op":"basic.cancel","consumer_tag":"c@"`},
	{"clients", 4000, `each "op":"queue.declare","queue":"q@","exclusive":true,"client":"c@"
		` + second + `
		shuffled "op":"connection.close","client":"c@"`},
	{"publishers", 6000, queue + `,"arguments":{"x-queue-type":"quorum","x-max-length":1,"x-overflow":"reject-publish"}
		each ` + publish + `,"client":"c@"`},
	{"workers", 4000, queue + `
		each "op":"worker.start","client":"w@","queue":"q","prefetch_count":1,"work_ms":500
		` + produce + `;` + second},
	{"producers", 4000, queue + `
		each "op":"producer.start","client":"p@","routing_key":"q","every_ms":600
		` + second},

	{"ttls", 6000, queue + `
		shuffled ` + publish + `,"properties":{"expiration":"@+"}
		"op":"wait","ms":$N`},
	{"ttls-dead-lettered", 5000, queue + `,"arguments":{"x-message-ttl":500,"x-dead-letter-exchange":"","x-dead-letter-routing-key":"dead"}
		"op":"queue.declare","queue":"dead","durable":true;` + produce + `;` + second},
	{"dead-letter-routes", 4000, `each ` + queues + `,"arguments":{"x-message-ttl":500,"x-dead-letter-exchange":"amq.direct","x-dead-letter-routing-key":"k@+"}
		each "op":"queue.bind","queue":"q@","exchange":"amq.direct","routing_key":"k@"`},
	{"restarts", 4000, queue + `
		each ` + publish + `; "op":"basic.consume","queue":"q"; "op":"broker.restart"`},
	{"restart-of-many", 3000, queue + `
		each ` + queues + `,"client":"c@";` + publish + `,"properties":{"delivery_mode":2}; "op":"basic.publish","routing_key":"q"
		"op":"broker.restart"`},
}

// write makes the scenario file for a size.
func (s shape) write(t testing.TB, n int) (path string) {
	t.Helper()
	constants := strings.NewReplacer("$N", strconv.Itoa(n), "$BODY", strings.Repeat("x", 1_000_000),
		"$HEADERS", `{"h":[`+strings.Repeat(`{"":0},`, 6000)+`0]}`, ";", "},\n{")
	var steps []string
	for line := range strings.Lines(s.steps) {
		start := strings.Index(line, `"`)
		step := "{" + constants.Replace(strings.TrimSpace(line[start:])) + "}"
		for _, i := range numbers(strings.TrimSpace(line[:start]), n) {
			steps = append(steps, strings.ReplaceAll(strings.ReplaceAll(step, "@+", strconv.Itoa(i+1)), "@", strconv.Itoa(i)))
		}
	}
	path = filepath.Join(t.TempDir(), "scenario.json")
	if err := os.WriteFile(path, fmt.Appendf(nil, `{"version":1,"steps":[%s]}`, strings.Join(steps, ",\n")), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func numbers(order string, n int) []int {
	if order == "" {
		return []int{0}
	}
	all := rand.New(rand.NewPCG(1, 1)).Perm(n)
	if order != "shuffled" {
		slices.Sort(all)
	}
	if order == "back" {
		slices.Reverse(all)
	}
	return all
}
