package session_test

import (
	"strings"
	"testing"
	"time"

	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/broker/feed"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

func TestARestartFirstSaysWhatItWillLose(t *testing.T) {
	w := watching(t).connect("/").take(
		scenario.Step{Op: scenario.QueueDeclare, Queue: "classic", Durable: true},
		scenario.Step{Op: scenario.QueueDeclare, Queue: "quorum", Durable: true, Arguments: sim.Table{"x-queue-type": "quorum"}},
		scenario.Step{Op: scenario.QueueDeclare, Queue: "auto", Durable: true, AutoDelete: true},
		scenario.Step{Op: scenario.Consume, Queue: "auto", ConsumerTag: "c"})
	for _, queue := range []string{"jobs", "classic", "quorum", "auto"} {
		w.take(scenario.Step{Op: scenario.Publish, RoutingKey: queue}, scenario.Step{Op: scenario.Publish, RoutingKey: queue, Properties: sim.Properties{DeliveryMode: 2}})
	}
	w.see().do(session.RestartBroker)
	says(t, w.html(), "every virtual host", "5 messages and 2 queues: jobs and auto")
	w.do(session.CloseDialog).do(session.Confirm)
	equal(t, "acts without a yes", len(w.acts()), 0)

	w.do(session.RestartBroker).do(session.Confirm)
	w.must(w.host("/").Take(&w.acts()[0].Step))
	equal(t, "what it does lose", w.see().Run().State().Lost.Count, 5)
}

func TestSkipSaysWhereItGoesAndAsksBeforeItClosesAChannel(t *testing.T) {
	w := watching(t).connect("/").see()
	equal(t, "possible without a deadline", w.Skip().Possible, false)
	equal(t, "the label", w.send(1).pass(15*time.Second).see().Skip().Label, "Skip 45 s: TTL")
	says(t, w.do(session.Deadline).told(), "no later expiry", "TTL ends in jobs", "[Skip 45 s: TTL]")

	w.take(scenario.Step{Op: scenario.Get, Queue: "jobs"}).pass(time.Minute).see()
	says(t, w.html(), " min: timeout")
	w.do(session.SkipAhead)
	equal(t, "acts without a yes", len(w.acts()), 0)
	says(t, strings.Join(w.Dialog().Question.Costs, ""), "closes channel 1 of api")
	w.do(session.Confirm)
	equal(t, "leave to time out", w.acts()[0].MayTimeOut, true)
	says(t, w.pass(w.host("/").Due().In).see().log(), "timed out")
}

func TestTheLogHasTheTimeOfDayDespiteSkips(t *testing.T) {
	w := watching(t).connect("/").see()
	origin := w.Scenario().Origin
	w.outlook.Leads = []feed.Lead{{}, {From: origin.Add(time.Hour), By: time.Hour - time.Second}}
	w.pass(2 * time.Hour).see()
	day := func(d time.Duration) string { return origin.Add(d).Local().Format("15:04:05.000") }
	says(t, w.html(), day(0))
	equal(t, "after the skip", w.TimeOfDay(time.Hour+time.Second), day(2*time.Second))
}

func TestTheCodeFollowsTheProgramUntilTheUserChooses(t *testing.T) {
	w := watching(t)
	w.outlook.Platform = "Python 3.13.1"
	equal(t, "the language", w.connect("/").see().Display().Language.Name, "pika")
	w.do(session.Language, "", "spring")
	equal(t, "the chosen one", w.see().Display().Language.Name, "spring")
}
