package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// Why says why a message is where r has put it.
func Why(t *timeline.Timeline, r *timeline.Record) string {
	var sentences []string
	if r.Kind != sim.DeadLettered && len(r.Message.Deaths) > 0 {
		for _, past := range slices.Backward(t.Journey(r.Message.ID)) {
			if past.Kind == sim.DeadLettered && past.Index < r.Index && past.Queue == r.Message.Deaths[0].Queue {
				sentences = append(sentences, fmt.Sprintf("At %s it %s, so the queue dead-lettered it to %s.",
					Clock(past.At), death(&past.Event), Exchange(past.Exchange)))
				break
			}
		}
	}
	switch state := t.State(); {
	case r.Kind == sim.Enqueued, r.Kind == sim.Requeued:
		sentences = append(sentences, waits(state, r, t.Now())...)
	case r.Kind == sim.Delivered && !r.AutoAck:
		sentences = append(sentences, held(state, r, t.Now())...)
	case r.Reason == sim.Deleted && state.Queue(r.Queue) != nil && state.Queue(r.Queue).Deletion != nil:
		sentences = append(sentences, Sentence(&state.Queue(r.Queue).Deletion.Event), Sentence(&r.Event))
	case r.Err != nil:
		sentences = append(sentences, Sentence(&r.Event)+".", Advice(r.Err))
	default:
		sentences = append(sentences, Sentence(&r.Event))
	}
	return strings.Join(sentences, " ")
}

func waits(s *timeline.State, r *timeline.Record, now time.Duration) []string {
	q := s.Queue(r.Queue)
	head := q.Head()
	deadline, expires := r.Copy.Deadline()
	if expires && now > deadline {
		ago := "It expired " + Duration(now-deadline) + " ago."
		if head == r {
			return []string{ago, "It reached the head without the queue noticing, so the next consumer with room will get it all the same."}
		}
		return []string{ago, fmt.Sprintf("The queue looks only at its head, where %s is, so it stays until all that is ahead of it has gone.",
			Name(head.Message.ID))}
	}

	place := fmt.Sprintf("It is next out of %s, %s.", Name(q.Name), noTakers(s, q))
	if head != r {
		higher, same := q.Ahead(r)
		var ahead []string
		if higher > 0 {
			ahead = append(ahead, Count(higher, "message")+" of higher priority")
		}
		if same > 0 {
			ahead = append(ahead, Count(same, "earlier message"))
		}
		place = fmt.Sprintf("It waits in %s behind %s.", Name(q.Name), list(ahead))
		if q.Quorum() {
			place = fmt.Sprintf("It is number %d in the %s lane of %s. Returned messages go first; then the high lane gets two turns in three.",
				same+1, Lane(r.Copy.Lane), Name(q.Name))
		}
	}
	if !expires {
		return []string{place}
	}
	return []string{place, fmt.Sprintf("It has %s left to live (%s).", Duration(deadline-now), ttlSource(r.Copy))}
}

// noTakers says why the head of a queue is not delivered.
func noTakers(s *timeline.State, q *timeline.Queue) string {
	switch names := consumersOf(s, q.Name); len(names) {
	case 0:
		return "which has no consumer"
	case 1:
		return "as soon as " + names[0] + " has room"
	}
	return "as soon as a consumer has room"
}

func consumersOf(s *timeline.State, queue string) (names []string) {
	for _, c := range s.Clients {
		if slices.ContainsFunc(c.Subscriptions, func(sub *timeline.Record) bool { return sub.Queue == queue }) {
			names = append(names, Name(c.Name))
		}
	}
	return names
}

func held(s *timeline.State, r *timeline.Record, now time.Duration) []string {
	c := s.Client(r.Client)
	doing := Name(c.Name) + " holds it, and has not acked it yet."
	switch w := c.Working; {
	case w != nil && w.Copy.Number == r.Copy.Number:
		doing = fmt.Sprintf("%s is working on it, with %s to go.", Name(c.Name), Duration(w.At+scenario.Millis(w.Definition.WorkMs)-now))
	case w != nil:
		doing = fmt.Sprintf("%s has prefetched it, and is busy with %s.", Name(c.Name), Name(w.Message.ID))
	}
	return []string{doing, "While it is unacked it cannot expire or be overtaken, and it goes back to the queue if the channel closes."}
}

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
		return fmt.Sprintf("%s %s %s is next out, %s.", order, deaths, Name(head.Message.ID),
			strings.Replace(noTakers(s, q), "which has", "but there is", 1))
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
