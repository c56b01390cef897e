package explain

import (
	"cmp"
	"fmt"
	"slices"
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

	place := fmt.Sprintf("It is next out of %s, %s.", Name(q.Name), cmp.Or(takers(s, q), "which has no consumer"))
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

// takers says when the head of a queue will be delivered, or nothing if it has no consumer.
func takers(s *timeline.State, q *timeline.Queue) string {
	switch names := consumersOf(s, q.Name); len(names) {
	case 0:
		return ""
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
