package sim_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/amqplay/amqplay/sim"
)

// fanOut binds so many queues to amq.fanout.
func fanOut(queues int, args sim.Table) (*sim.Broker, *sim.Channel) {
	b := sim.New(sim.Config{})
	ch := b.Connect("app").Channel()
	for i := range queues {
		name := fmt.Sprint("q", i)
		_, err := ch.QueueDeclare(sim.Queue{Name: name, Arguments: args})
		check(err)
		check(ch.QueueBind(name, "", "amq.fanout", nil))
	}
	return b, ch
}

func drain(b *sim.Broker) { b.Events()(func(sim.Event) bool { return true }) }

func TestALoopThatMultipliesStopsAndIsNamed(t *testing.T) {
	for _, cause := range []sim.Table{{sim.MaxLengthArg: 0}, {sim.MessageTTLArg: 1000}} {
		cause[sim.DeadLetterExchangeArg] = "amq.fanout"
		b, ch := fanOut(9, cause)
		_, err := ch.Publish(sim.Publishing{Exchange: "amq.fanout"})
		for i := 0; err == nil && i < 10; i++ {
			drain(b)
			err = b.Advance(time.Second)
		}
		if !errors.Is(err, sim.ErrLimit) || !strings.Contains(err.Error(), `in a loop through exchange "amq.fanout" and queues "q`) {
			t.Errorf("with %v: %v", cause, err)
		}
		if _, later := ch.QueuePurge("q0"); !errors.Is(later, sim.ErrLimit) {
			t.Errorf("a later command returns %v", later)
		}
	}
}

func TestManyDeadLettersAreNoLoop(t *testing.T) {
	b := sim.New(sim.Config{})
	ch := b.Connect("app").Channel()
	for i := range 3 {
		_, err := ch.QueueDeclare(sim.Queue{Name: fmt.Sprint(i), Arguments: sim.Table{
			sim.MessageTTLArg: 1, sim.DeadLetterExchangeArg: "", sim.DeadLetterRoutingKeyArg: fmt.Sprint(i + 1),
		}})
		check(err)
	}
	for range sim.MaxRelays + 2 {
		_, err := ch.Publish(sim.Publishing{RoutingKey: "0"})
		check(err)
		drain(b)
	}
	for range 3 {
		if err := b.Advance(time.Millisecond); err != nil {
			t.Fatal(err)
		}
		drain(b)
	}
	if b.Size() != 0 {
		t.Errorf("%d messages are left", b.Size())
	}
}

func TestTooManyMessagesStopTheRun(t *testing.T) {
	const queues = 1000
	b, ch := fanOut(queues, nil)
	for i := range sim.MaxMessages/queues + 1 {
		_, err := ch.Publish(sim.Publishing{Exchange: "amq.fanout"})
		if over := i == sim.MaxMessages/queues; errors.Is(err, sim.ErrLimit) != over {
			t.Fatalf("publish %d: %v", i+1, err)
		}
		drain(b)
	}
}
