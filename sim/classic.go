package sim

import (
	"cmp"
	"slices"

	"github.com/amqplay/amqplay/sim/internal/heap"
)

// classic is the mechanism of a classic queue: when it looks at its head, when
// it drops, and when it delivers. The order of those is what users observe.
type classic struct {
	*queue
	lanes  []lane    // by priority
	top    int       // the highest that holds a message, or 0
	turns  turns     // consumers, but for those passed over while full
	active *consumer // the one that is served under x-single-active-consumer
}

// lane holds the messages of one priority, in order of arrival.
type lane struct {
	requeued heap.Heap[*entry] // all older than the rest
	fresh    []*entry
	stored   uint64 // messages so far
}

func (l *lane) len() int { return len(l.requeued) + len(l.fresh) }

func newClassic(q *queue) *classic {
	return &classic{queue: q, lanes: make([]lane, int(q.maxPriority)+1)}
}

func (q *classic) head() *entry {
	switch l := &q.lanes[q.top]; {
	case len(l.requeued) > 0:
		return l.requeued[0]
	case len(l.fresh) > 0:
		return l.fresh[0]
	}
	return nil
}

func (q *classic) pop() *entry {
	e := q.head()
	if l := &q.lanes[q.top]; len(l.requeued) > 0 {
		l.requeued.Remove(e)
	} else {
		l.fresh[0], l.fresh = nil, l.fresh[1:]
	}
	for q.top > 0 && q.lanes[q.top].len() == 0 {
		q.top--
	}
	return e
}

func (q *classic) push(e *entry) {
	if l := &q.lanes[e.Lane]; e.tag != 0 {
		l.requeued.Push(e)
	} else {
		l.fresh = append(l.fresh, e)
	}
	q.top = max(q.top, int(e.Lane))
}

func (q *classic) publish(a arrival) bool {
	m := a.message
	if q.overflow != DropHead && q.exceeds(1, len(m.Body)) {
		if q.overflow == RejectPublishDLX {
			q.deadLetter(&entry{message: m, failures: m.failures, Copy: Copy{Attempt: m.attempts}}, MaxLen)
		} else {
			q.turnAway(m)
		}
		return false
	}

	e := q.admit(a, Lane(min(m.Priority, q.maxPriority)))
	ahead := 0
	for i := int(e.Lane); i <= q.top; i++ {
		ahead += q.lanes[i].len()
	}

	// A consumer with room takes the message before any check, so that even a
	// TTL or a length limit of 0 lets it through.
	c := q.nextConsumer()
	doomed := c == nil && q.ttl == 0 && !q.deadLetters
	if l := &q.lanes[e.Lane]; !doomed && (c == nil || !c.AutoAck) {
		l.stored++
		e.id = l.stored
	}
	if c != nil || doomed {
		q.enqueued(e, a.exchange, ahead)
		if c != nil {
			c.channel.deliver(e, c, c.AutoAck)
		} else {
			q.kill(e, Expired)
		}
		return true
	}
	q.push(e)
	q.count(e)
	q.enqueued(e, a.exchange, ahead)
	// The broker spares itself the look at the head when it believes that the
	// head has not changed. A newcomer of higher priority proves it wrong.
	dropped, alone := q.dropOverflow(), q.ready == 1
	if dropped && !alone || alone && (!dropped || e.TTL != NoTTL) {
		q.checkHead()
	}
	return true
}

// checkHead expires messages from the head until one is alive, and sets the
// queue's only timer for that one, unless an earlier timer is pending.
func (q *classic) checkHead() {
	for e := q.head(); e != nil && e.TTL != NoTTL; e = q.head() {
		if q.broker.now.before(e.deadline) {
			if !q.headTimer.pending() || e.deadline.before(q.headTimer.due) {
				q.broker.schedule(&q.headTimer, e.deadline)
			}
			return
		}
		q.kill(q.take(), Expired)
	}
}

// serve delivers the head as it is, expired or not, and only then checks the next.
func (q *classic) serve(ch *Channel, c *consumer, autoAck bool) *entry {
	e := q.take()
	event := ch.deliver(e, c, autoAck)
	q.checkHead()
	event.Ready = q.ready
	return e
}

func (q *classic) get(ch *Channel, autoAck bool) (e *entry, left int) {
	if q.ready > 0 {
		e = q.serve(ch, nil, autoAck)
	}
	return e, q.ready
}

func (q *classic) run() {
	for q.ready > 0 {
		c := q.nextConsumer()
		if c == nil {
			return
		}
		q.serve(c.channel, c, c.AutoAck)
	}
}

func (q *classic) settle(entries []*entry, how settlement) {
	if how == reject { // each priority is a store of its own, and dead-letters in its turn
		slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(b.Lane, a.Lane) })
	}
	for _, e := range entries {
		if c := e.consumer; c != nil {
			c.release()
			if c.subscribed {
				q.turns.join(c)
			}
		}
		if !q.finish(e, how) {
			q.push(e)
			q.requeued(e, how)
		}
	}
	if how == requeue || how == abandon {
		q.dropOverflow()
		q.checkHead()
	}
	q.run()
}

// nextConsumer takes a turn, and returns nil if every consumer is full. A full
// consumer leaves the rotation only when a message passes it over.
func (q *classic) nextConsumer() *consumer {
	if q.singleActive {
		if q.active == nil || q.active.full() {
			return nil
		}
		return q.active
	}
	for c := q.turns.first(); c != nil; c = q.turns.first() {
		if !c.full() {
			q.turns.rotate()
			return c
		}
		q.turns.leave(c)
	}
	return nil
}

func (q *classic) subscribe(c *consumer) {
	if c.AutoAck {
		c.prefetch = 0
	}
	c.credit = int(c.prefetch)
	q.turns.join(c)
	if q.active == nil {
		q.active = c
	}
}

func (q *classic) unsubscribe(c *consumer) {
	q.turns.leave(c)
	if q.active == c {
		q.active = q.turns.first()
	}
}

func (q *classic) consumerCount() int { return q.consumers.len() }

func (q *classic) renewLease() {
	q.broker.timers.remove(&q.unusedTimer)
	if q.expires != NoTTL && q.consumers.len() == 0 {
		q.broker.schedule(&q.unusedTimer, q.broker.now.add(q.expires))
	}
}

// configure takes the settings one at a time, as the broker does. So a new limit
// drops under the old overflow mode, even if the same policy changes the mode.
func (q *classic) configure(next settings) {
	old := q.settings
	q.settings = next
	q.overflow, q.maxBytes = old.overflow, old.maxBytes
	q.dropOverflow()
	q.maxBytes = next.maxBytes
	q.dropOverflow()
	q.overflow = next.overflow
	q.dropOverflow()
	q.renewLease()
	q.broker.timers.remove(&q.headTimer)
	q.checkHead()
}
