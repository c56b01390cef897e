package session

import (
	"fmt"
	"slices"
	"time"

	"github.com/amqplay/amqplay/broker/feed"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
)

// This file is about the clock of the watched virtual host.

// Skip is what [SkipAhead] would do.
type Skip struct {
	Possible bool
	Label    string // how far it goes, and to what
	Outcome  string // the same and what then happens, as a sentence
}

// Skip returns where the virtual host's clock can go.
func (s *State) Skip() Skip {
	due := s.live.due
	queue, channel := explain.Name(due.Queue), fmt.Sprint("channel ", due.Channel, " of ", explain.Name(due.Client))
	var goal, then string
	switch due.Kind {
	case "":
		return Skip{Label: "Skip ahead", Outcome: "Nothing in this virtual host has a deadline to skip to."}
	case sim.MessageTTLDue:
		goal, then = "TTL", "a message's TTL ends in "+queue+", unless the message has left"
	case sim.QueueTTLDue:
		goal, then = "expires", queue+" is deleted, as it has been unused for its x-expires"
	case sim.RetryDue:
		goal, then = "retry", queue+" tries its retained dead letters again"
	case sim.AckCheckDue:
		goal, then = "check", "the broker checks "+channel+" for the consumer timeout, and finds nothing overdue yet"
	case sim.AckTimeoutDue:
		goal, then = "timeout", "the consumer timeout closes "+channel+" with a 406, and its unacked messages go back to their queues"
	default:
		goal, then = "step", "the loaded scenario takes its next step"
	}
	far := explain.Duration((due.In + time.Second - 1).Truncate(time.Second))
	return Skip{true, "Skip " + far + ": " + goal, "This virtual host's clock can skip " + far + ". Then " + then + "."}
}

func (s *State) skipAhead() {
	if s.live.due.Kind != sim.AckTimeoutDue {
		s.ask(feed.Act{Kind: feed.Skip})
		return
	}
	s.askFirst(Question{"Skip to the consumer timeout?", []string{s.Skip().Outcome}, "Skip and close the channel", feed.Act{Kind: feed.Skip, MayTimeOut: true}})
}

// TimeOfDay returns when a moment of the watched recording really was, to match a program's own log. It is "" if that is not known.
func (s *State) TimeOfDay(at time.Duration) string {
	if !s.Watching() {
		return ""
	}
	date := s.Scenario().Origin.Add(at)
	for _, lead := range slices.Backward(s.live.recording.leads) {
		if !date.Before(lead.From) {
			return date.Add(-lead.By).In(s.browser.Now().Location()).Format("15:04:05.000")
		}
	}
	return ""
}
