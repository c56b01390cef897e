package session_test

import (
	"testing"
	"time"

	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

func (u *user) publishPriorities() *user {
	u.edit("queue:jobs", sim.MaxPriorityArg, "5")
	return u.publish("priority", "1").publish("priority", "5").publish("priority", "3")
}

func TestANewConsumerFindsTheQueueAsTheStageShowsIt(t *testing.T) {
	for name, start := range map[string]func(*user) *user{
		"at once": func(u *user) *user { return u.publishPriorities().add(scenario.ConsumerNode) },
		"paused":  func(u *user) *user { return u.pause().publishPriorities().add(scenario.ConsumerNode) },
		"at rest": func(u *user) *user { return u.publishPriorities().playOut().add(scenario.ConsumerNode) },
		"by a recipe": func(u *user) *user {
			return u.publishPriorities().playOut().do(session.Select, "queue:jobs").do(session.AddRetry)
		},
		"started again": func(u *user) *user {
			return u.add(scenario.ConsumerNode).do(session.Stop, "consumer:worker").publishPriorities().playOut().do(session.Start, "consumer:worker")
		},
		"connected late": func(u *user) *user {
			u.add(scenario.ConsumerNode).edit("consumer:worker", "queue", "").publishPriorities().playOut()
			return u.do(session.Select, "queue:jobs").do(session.Connect, "", "consumer:worker")
		},
	} {
		u := start(blank(t).add(scenario.ProducerNode, scenario.QueueNode)).playOut()
		equal(t, name, u.ids(sim.Delivered), "B C A")
	}
}

func TestAConsumerCanHaveBeenThereFromTheStart(t *testing.T) {
	u := blank(t).add(scenario.ProducerNode, scenario.QueueNode).publishPriorities().add(scenario.ConsumerNode).playOut()
	u.do(session.FromTheStart).arrive()
	equal(t, "deliveries", u.ids(sim.Delivered), "A B C")
	equal(t, "differences", len(u.effect().Changes), 3)
}

func (u *user) clientControls() (labels string) {
	for _, o := range u.ClientControls() {
		labels += "[" + o.Label + "]"
	}
	return labels
}

func TestAProducerStopsAndStartsNow(t *testing.T) {
	u := pipeline(t).do(session.Select, "producer:api")
	equal(t, "one that sends only by hand", u.clientControls(), "")
	u.edit("producer:api", "every_ms", "1s")
	for u.Run().Now() < 2500*time.Millisecond {
		u.wait(100 * time.Millisecond)
	}
	equal(t, "a running one", u.clientControls(), "[Stop][Start again]")
	u.do(session.Stop, "producer:api").playOut()
	equal(t, "sent", u.ids(sim.Published), "api#1 api#2 api#3")
	equal(t, "a stopped one", u.clientControls(), "[Start]")

	// Its starts are one definition, and change together.
	u.do(session.Start, "producer:api").edit("producer:api", "count", "2").playOut()
	equal(t, "sent", u.ids(sim.Published), "api#1 api#2 api#3 api#4")
	equal(t, "definitions", len(u.Definitions()), 1)
}

func TestAConsumerWithoutADefinitionReconnects(t *testing.T) {
	u := playing(t, &scenario.Scenario{Steps: []scenario.Step{
		{Op: scenario.QueueDeclare, Queue: "q", Durable: true},
		{Op: scenario.Qos, Client: "c", PrefetchCount: 1},
		{Op: scenario.Consume, Client: "c", Queue: "q", ConsumerTag: "tag"},
		{Op: scenario.ProducerStart, Client: "p", RoutingKey: "q", Count: 2},
	}}).wait(5*time.Second).do(session.Select, "consumer:c")
	equal(t, "controls", u.clientControls(), "[Stop][Reconnect]")
	u.do(session.Start, "consumer:c").wait(5 * time.Second)
	equal(t, "deliveries", u.ids(sim.Delivered), "p#1 p#1")
}

func TestADecisionAfterAStepBackReplacesTheFirst(t *testing.T) {
	u := pipeline(t).edit("consumer:worker", "manual", "true").pause().publish().wait(time.Minute)
	u.do(session.Select, "message:A").do(session.Ack).wait(time.Minute)
	u.do(session.Back).do(session.Reject).wait(time.Minute)
	says(t, u.log(), "rejected without requeue")
	lacks(t, u.log(), "acked A", "Skipped")
	says(t, u.told(), "replaces the later basic.ack of A", "[Undo]")
	says(t, u.do(session.Undo).playOut().log(), "worker acked A")
}

func TestAnActBetweenTwoEventsComesBetweenThem(t *testing.T) {
	u := blank(t).add(scenario.ProducerNode, scenario.QueueNode).pause().publish().publish().wait(time.Minute)
	u.do(session.Back).do(session.Back).do(session.Back)
	equal(t, "shown", u.ids(sim.Published), "A")
	equal(t, "order", u.publish().wait(time.Minute).ids(sim.Published), "A C B")
}

func TestTheUserSettlesByID(t *testing.T) {
	u := pipeline(t).edit("consumer:worker", "manual", "true").publish()
	for _, verb := range []session.Verb{session.Requeue, session.Ack} {
		u.wait(10*time.Second).do(session.Select, "message:A").do(verb)
	}
	says(t, u.file(), `"message":"A","attempt":2`)
	equal(t, "done", u.playOut().Run().State().Done.Count, 1)
}
