package sim_test

import (
	"testing"
	"time"

	"github.com/amqplay/amqplay/sim"
)

// BenchmarkPublishDeliverAck takes messages with a priority and a TTL through an
// exchange and a backlog of 1,000 to a consumer, and reads every event.
func BenchmarkPublishDeliverAck(b *testing.B) {
	broker := sim.New(sim.Config{})
	ch := broker.Connect("app").Channel()
	_, err := ch.QueueDeclare(sim.Queue{Name: "jobs", Arguments: sim.Table{sim.MaxPriorityArg: 5}})
	check(err)
	check(ch.QueueBind("jobs", "job", "amq.direct", nil))
	check(ch.Qos(10))
	_, err = ch.Consume(sim.Consumer{Queue: "jobs"})
	check(err)

	sent, acked := 0, 0
	publish := func() {
		sent++
		_, err := ch.Publish(sim.Publishing{
			Exchange: "amq.direct", RoutingKey: "job", Body: "work",
			Properties: sim.Properties{Priority: uint8(sent % 6), Expiration: "86400000"},
		})
		check(err)
	}
	for range 1000 {
		publish()
	}
	b.ReportAllocs()
	for b.Loop() {
		publish()
		check(ch.Ack(uint64(acked+1), false))
		check(broker.Advance(time.Microsecond))
		for e := range broker.Events() {
			if e.Kind == sim.Acked {
				acked++
			}
		}
	}
	if acked != b.N {
		b.Fatalf("%d of %d messages were acked", acked, b.N)
	}
	b.ReportMetric(float64(acked)/b.Elapsed().Seconds(), "msgs/s")
}
