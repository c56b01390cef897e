package explain

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/timeline"
)

// Queue says what a queue does with its messages.
func Queue(s *timeline.State, q *timeline.Queue) string {
	if q.Deleted {
		return Sentence(&q.Deletion.Event)
	}
	order := "It delivers in order of arrival, and ignores priorities."
	if top, ok := q.Settings[sim.MaxPriorityArg].(int64); ok {
		order = fmt.Sprintf("It delivers the highest priority first, from %d down to 0, and equals in order of arrival.", max(top, 1))
	} else if q.Quorum() {
		order = "It delivers returned messages first, then two of priority 5 and up for each of the rest."
	}
	deaths := "What expires, overflows or is rejected here is lost."
	if dlx, ok := q.Settings[sim.DeadLetterExchangeArg].(string); ok {
		deaths = "What expires, overflows or is rejected here goes to " + Exchange(dlx)
		if key, ok := q.Settings[sim.DeadLetterRoutingKeyArg].(string); ok {
			deaths += " with the key " + strconv.Quote(key)
		}
		x := s.Exchange(dlx)
		deaths += when(x == nil || x.Deleted, ", which does not exist, so it is lost") + "."
	}
	if head := q.Head(); head != nil {
		return fmt.Sprintf("%s %s %s is next out, %s.", order, deaths, Name(head.Message.ID), cmp.Or(takers(s, q), "but there is no consumer"))
	}
	return order + " " + deaths
}

// Routing says how an exchange chooses its destinations.
func Routing(x *timeline.Exchange) string {
	if x.Name == "" {
		return "The default exchange sends a message to the queue whose name is the routing key. It needs no bindings."
	}
	rule := map[string]string{
		sim.Direct:  "A direct exchange follows each binding whose key equals the routing key.",
		sim.Fanout:  "A fanout exchange follows every binding, whatever the routing key.",
		sim.Topic:   "A topic exchange follows each binding whose pattern matches the routing key: * stands for one word, # for any number.",
		sim.Headers: "A headers exchange follows each binding whose arguments match the message's headers. It ignores the routing key.",
	}[x.Type]
	if x.Alternate != "" {
		return rule + " If none matches, the message goes to " + Name(x.Alternate) + "."
	}
	return rule + " If none matches, the message is dropped, or returned if it is mandatory."
}

// Consumer says why a consumer holds what it does.
func Consumer(c *timeline.Client) string {
	name := Name(c.Name)
	var habit string
	if c.Worker != nil {
		habit = name + " " + Behaviour(c.Worker.Definition) + ". "
	}
	holds := "It holds " + Count(len(c.Held), "unacked message")
	switch {
	case c.Closed:
		return habit + "Its channel is closed."
	case len(c.Subscriptions) == 0:
		return habit + holds + ", and gets more only by asking."
	case c.Subscriptions[0].AutoAck:
		return habit + "It consumes with auto-ack, so the broker forgets each message as it sends it."
	case c.Subscriptions[0].Prefetch == 0:
		return habit + holds + ". With no prefetch limit, the queue sends it everything at once."
	case len(c.Subscriptions) == 1 && len(c.Held) >= int(c.Subscriptions[0].Prefetch):
		return habit + holds + ", all that its prefetch allows, so it gets no more until it settles one."
	}
	return habit + holds + ", and its prefetch has room for more."
}

// Producer says what a publishing client does.
func Producer(c *timeline.Client) string {
	sent := "It has published " + Count(c.Sent, "message") + "."
	if c.Producer == nil {
		return sent
	}
	return Name(c.Name) + " " + Behaviour(c.Producer.Definition) + ". " + sent
}
