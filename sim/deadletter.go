package sim

import (
	"maps"
	"slices"
	"time"
)

// Death is one entry of the x-death header. There is one for each queue and
// reason; a repeat raises Count and leaves the other fields as they were.
type Death struct {
	Queue              string
	Reason             Reason
	Count              int64
	Exchange           string   // the message's exchange before it died
	RoutingKeys        []string // its routing key and CC keys before it died
	OriginalExpiration string
	Time               time.Time // in whole seconds
}

// deadLetter is the exit for messages that expire, overflow or are rejected.
func (q *queue) deadLetter(e *entry, reason Reason) {
	b, m := q.broker, e.message
	x := b.exchanges[q.deadLetterExchange]
	if !q.deadLetters || x == nil || b.memory.exhausted || !q.mayRelay(m) {
		event := q.report(Dropped, e)
		event.Exchange, event.Reason = q.deadLetterExchange, reason
		return
	}
	dead := q.asDeadLetter(e, reason, b.Date())
	q.reportDeath(e, dead, reason)
	b.post(b.findWay(x, dead), dead, nil)
}

// asDeadLetter returns the message that goes to the dead-letter exchange for e.
func (q *queue) asDeadLetter(e *entry, reason Reason, diedAt time.Time) *Message {
	dead := e.message.died(q.Name, reason, diedAt)
	dead.Exchange, dead.attempts, dead.failures = q.deadLetterExchange, e.Attempt, e.failures
	if q.replacesKey {
		q.checkDeadLetterKey()
		dead.RoutingKey, dead.extraKeys = q.deadLetterKey, nil
	}
	dead.weigh()
	q.broker.use(dead.size - len(dead.Body))
	return dead
}

func (q *queue) reportDeath(e *entry, dead *Message, reason Reason) {
	event := q.report(DeadLettered, e)
	event.Message, event.Exchange, event.Reason = dead, dead.Exchange, reason
}

// died returns m with a death recorded, and without its expiration, so that it
// does not expire again in the next queue.
func (m *Message) died(queue string, reason Reason, at time.Time) *Message {
	death := Death{
		Queue: queue, Reason: reason, Count: 1, Exchange: m.Exchange,
		RoutingKeys:        m.openKeys(),
		OriginalExpiration: m.Expiration, Time: at.Truncate(time.Second),
	}
	dead := *m
	dead.Expiration, dead.ttl = "", NoTTL
	dead.Deaths = []Death{death}
	for _, earlier := range m.Deaths {
		if earlier.Queue == queue && earlier.Reason == reason {
			earlier.Count++
			dead.Deaths[0] = earlier
		} else {
			dead.Deaths = append(dead.Deaths, earlier)
		}
	}

	dead.Headers, dead.Empty = Table{}, m.Empty&^FlagHeaders
	maps.Copy(dead.Headers, m.Headers)
	summarize := func(prefix string) {
		dead.Headers[prefix+"queue"] = queue
		dead.Headers[prefix+"reason"] = string(reason)
		dead.Headers[prefix+"exchange"] = m.Exchange
	}
	if len(m.Deaths) == 0 {
		summarize("x-first-death-")
	}
	summarize("x-last-death-")
	tables := make([]any, len(dead.Deaths))
	for i, d := range dead.Deaths {
		tables[i] = d.Table()
	}
	dead.Headers["x-death"] = tables
	return &dead
}

// Table returns the death as it appears in the x-death header.
func (d Death) Table() Table {
	keys := make([]any, len(d.RoutingKeys))
	for i, key := range d.RoutingKeys {
		keys[i] = key
	}
	t := Table{
		"queue": d.Queue, "reason": string(d.Reason), "count": d.Count,
		"exchange": d.Exchange, "routing-keys": keys, "time": d.Time,
	}
	if d.OriginalExpiration != "" {
		t["original-expiration"] = d.OriginalExpiration
	}
	return t
}

// cycles reports whether m has died in queue before, with no rejection then or
// since. The broker drops such a message, as it would circle with no client involved.
func (m *Message) cycles(queue string) bool {
	i := slices.IndexFunc(m.Deaths, func(d Death) bool { return d.Queue == queue || d.Reason == Rejected })
	return i >= 0 && m.Deaths[i].Reason != Rejected
}
