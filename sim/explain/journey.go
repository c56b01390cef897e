package explain

import (
	"fmt"
	"strconv"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Leg sums up an event in a few words, as one line of its message's journey.
func Leg(e *scenario.Event) string {
	client, queue := Name(e.Client), Name(e.Queue)
	switch e.Kind {
	case sim.Published:
		return client + " published it" + when(e.Message.RoutingKey != "", ", key "+strconv.Quote(e.Message.RoutingKey))
	case sim.Routed:
		return fmt.Sprintf("%s routed it to %s, %s", Exchange(e.Exchange), Name(e.Binding.Destination), way(e.Binding))
	case sim.Enqueued:
		return fmt.Sprintf("entered %s, position %d", queue, e.Ahead+1)
	case sim.Overdue:
		return "overdue" + when(e.Blocker != e.Message, ", behind "+Name(e.Blocker.ID))
	case sim.Delivered:
		return when(e.Copy.Redelivered, "re") + "delivered to " + client + when(e.Copy.Attempt > 1, fmt.Sprint(", attempt ", e.Copy.Attempt))
	case scenario.PassedOver:
		return "skipped by " + client
	case scenario.Crashed:
		return client + " crashed on it"
	case scenario.Kept:
		return "kept by " + client + ", to try " + Name(e.Binding.Destination) + " again"
	case sim.Acked:
		return when(e.Reason == scenario.Moved, "the original ") + "acked by " + client
	case sim.Requeued:
		return "requeued in " + queue
	case sim.DeadLettered:
		return fmt.Sprintf("died in %s: %s", queue, e.Reason)
	case sim.Dropped:
		return fmt.Sprintf("lost at %s: %s", queue, e.Reason)
	case sim.Unroutable:
		return "no route from " + Exchange(e.Exchange)
	case sim.Returned:
		return "returned to " + client
	case sim.Nacked:
		return client + " got a nack"
	}
	return Fate(e)
}

// Fate says in a word or two how a message ended, or why it last died.
func Fate(e *scenario.Event) string {
	switch {
	case e.Kind == sim.Unroutable && e.Client != "" && e.Message.Mandatory:
		return "returned"
	case e.Kind == sim.Unroutable:
		return "unroutable"
	case e.Kind == sim.Refused:
		return fmt.Sprint("refused ", e.Err.Code)
	case e.Kind == sim.Dropped:
		return string(e.Reason)
	case len(e.Message.Deaths) > 0:
		return string(e.Message.Deaths[0].Reason)
	}
	return ""
}
