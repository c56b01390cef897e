//go:build linux

package bench_test

import (
	"slices"
	"strings"
	"testing"
)

const (
	large      = `"op":"producer.start","client":"p","routing_key":"q","body":"{n}$BODY","count":$N`
	fast       = `"op":"worker.start","client":"w","queue":"q","prefetch_count":1`
	millisLong = `"op":"wait","ms":$N`
)

// hogs are files within the limits, most of which would take gigabytes if all that they make were kept.
var hogs = []shape{
	{"bodies", 100_000, queue + `;` + large},
	{"unacked", 100_000, queue + `;` + consume + `;` + large},
	{"inbox", 100_000, queue + `; "op":"worker.start","client":"w","queue":"q","auto_ack":true,"work_ms":1000;` + large},
	{"consumed", 20_000, queue + `;` + fast + `;` + large + `,"every_ms":1;` + millisLong},
	{"purged", 8, queue + `
		each "op":"producer.start","client":"p","routing_key":"q","body":"{n}$BODY","count":300;` + second + `; "op":"queue.purge","queue":"q"`},
	{"headers", 100_000, queue + `;` + produce + `,"properties":{"headers":$HEADERS}`},
	{"headers-fanout", 2000, `each ` + queues + `; "op":"queue.bind","queue":"q@","exchange":"amq.fanout"; "op":"basic.consume","queue":"q@"
		"op":"basic.publish","exchange":"amq.fanout","properties":{"headers":$HEADERS}`},
	{"tables", 700, `each ` + publish + `,"properties":{"headers":$HEADERS}`},
	{"most-tables", 50, `each ` + publish + `,"properties":{"headers":$HEADERS}`},
	{"million", 11, queue + `
		each "op":"producer.start","client":"p","routing_key":"q","body":"{n}","count":100000`},
	{"million-copies", 1000, `each ` + queues + `; "op":"queue.bind","queue":"q@","exchange":"amq.fanout"
		"op":"producer.start","exchange":"amq.fanout","count":$N
		"op":"broker.restart"`},
	{"deaths", 5000, `each ` + queues + `,"arguments":{"x-message-ttl":0,"x-dead-letter-exchange":"","x-dead-letter-routing-key":"q@+"}
		"op":"basic.publish","routing_key":"q0"`},
	{"dead-letter-fanout", 5000, `each ` + queues + `,"arguments":{"x-max-length":0}; "op":"queue.bind","queue":"q@","exchange":"amq.fanout"
		` + queue + `,"arguments":{"x-message-ttl":1,"x-dead-letter-exchange":"amq.fanout"};` + produce + `;` + second},
	{"most-queues", 200_000, `each ` + queues},
	{"most-bindings", 199_000, queue + `
		each "op":"queue.bind","queue":"q","exchange":"amq.headers","arguments":{"k":@}`},
	{"most-steps", 199_000, queue + `;` + consume + `
		each ` + publish + `,"properties":{"expiration":"5000","headers":{"k":@}}`},
	{"lanes", 150_000, `each ` + queues + `,"arguments":{"x-max-priority":255}`},
	{"patterns", 80_000, queue + `
		each "op":"queue.bind","queue":"q","exchange":"amq.topic","routing_key":"@` + strings.Repeat(".", 240) + `"`},
}

// BenchmarkLimit gives each hog to each command, which must finish or name a limit, within a gigabyte.
func BenchmarkLimit(b *testing.B) {
	measure := build(b, "./bench/measure")
	playing, converting := jobs(b)
	exporting := slices.DeleteFunc(converting, func(j job) bool { return j.name != "go" && j.name != "go-replay" })
	for _, s := range hogs {
		b.Run(s.name, func(b *testing.B) {
			file := s.write(b, s.n)
			for _, j := range slices.Concat(playing, exporting) {
				b.Run(j.name, func(b *testing.B) {
					c, refused := run(b, measure, j.command(b, file)), 0.0
					if c.faults != "" {
						refused = 1
					}
					if c.megabytes > 1000 || refused == 1 && !strings.Contains(c.faults, "limit") && !strings.Contains(c.faults, "more than") {
						b.Errorf("it took %.0f MB: %.300s", c.megabytes, c.faults)
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(c.cpu.Seconds()*1000, "ms")
					b.ReportMetric(c.megabytes, "MB")
					b.ReportMetric(refused, "refused")
				})
			}
		})
	}
}
