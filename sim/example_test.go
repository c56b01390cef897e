package sim_test

import (
	"fmt"
	"log"
	"time"

	"github.com/amqplay/amqplay/sim"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// An urgent message overtakes one that was there first.
func Example_priority() {
	ch := sim.New(sim.Config{}).Connect("app").Channel()
	_, err := ch.QueueDeclare(sim.Queue{Name: "backups", Arguments: sim.Table{sim.MaxPriorityArg: 5}})
	check(err)
	_, err = ch.Publish(sim.Publishing{RoutingKey: "backups", Body: "nightly"})
	check(err)
	_, err = ch.Publish(sim.Publishing{RoutingKey: "backups", Body: "on demand", Properties: sim.Properties{Priority: 5}})
	check(err)

	for range 2 {
		d, _, err := ch.Get("backups", true)
		check(err)
		fmt.Println(d.Body)
	}
	// Output:
	// on demand
	// nightly
}

// A message that waits too long moves to another queue, with the reason attached.
func Example_deadLetter() {
	b := sim.New(sim.Config{})
	ch := b.Connect("app").Channel()
	_, err := ch.QueueDeclare(sim.Queue{Name: "late"})
	check(err)
	_, err = ch.QueueDeclare(sim.Queue{Name: "orders", Arguments: sim.Table{
		sim.MessageTTLArg: 5000, sim.DeadLetterExchangeArg: "", sim.DeadLetterRoutingKeyArg: "late",
	}})
	check(err)
	_, err = ch.Publish(sim.Publishing{RoutingKey: "orders", Body: "order 1"})
	check(err)
	check(b.Advance(time.Minute))

	d, _, err := ch.Get("late", true)
	check(err)
	death := d.Deaths[0]
	fmt.Println(d.Body, death.Reason, "in", death.Queue, "at", death.Time.Format(time.TimeOnly))
	// Output: order 1 expired in orders at 00:00:05
}

// Events say why: here, which bindings matched.
func Example_routing() {
	b := sim.New(sim.Config{})
	ch := b.Connect("app").Channel()
	for _, n := range []struct{ queue, key string }{{"errors", "*.error"}, {"billing", "billing.#"}, {"search", "search.#"}} {
		_, err := ch.QueueDeclare(sim.Queue{Name: n.queue})
		check(err)
		check(ch.QueueBind(n.queue, n.key, "amq.topic", nil))
	}
	_, err := ch.Publish(sim.Publishing{Exchange: "amq.topic", RoutingKey: "billing.error"})
	check(err)

	for e := range b.Events() {
		if e.Kind == sim.Routed {
			fmt.Println(e.Binding.Key, "leads to", e.Binding.Destination)
		}
	}
	// Output:
	// *.error leads to errors
	// billing.# leads to billing
}

// A refusal has the real broker's code and text, and closes the channel.
func Example_refusal() {
	ch := sim.New(sim.Config{}).Connect("app").Channel()
	_, err := ch.QueueDeclare(sim.Queue{Name: "jobs"})
	check(err)

	_, err = ch.QueueDeclare(sim.Queue{Name: "jobs", Durable: true})
	fmt.Println(err)
	fmt.Println(ch.IsClosed())
	// Output:
	// 406 PRECONDITION_FAILED - inequivalent arg 'durable' for queue 'jobs' in vhost '/': received 'true' but current is 'false'
	// true
}
