package sim

import "fmt"

// This file is the mechanism of a classic queue: when it looks at its head, when
// it drops, and when it delivers. The order of those is what users observe.

// entry is a queue's copy of a message, ready or unacked.
type entry struct {
	Copy
	message  *Message
	queue    *queue
	deadline instant // fixed on entry; a requeue keeps it
	overdue  timer
	index    int

	// Set while it is unacked.
	channel  *Channel
	consumer *consumer // nil after a get
	tag      uint64
}

func (e *entry) position() *int { return &e.index }

// before orders by priority, then by arrival, so a requeued message finds its old place.
func (e *entry) before(o *entry) bool {
	return e.Priority > o.Priority || e.Priority == o.Priority && e.Number < o.Number
}

func (e *entry) event(kind Kind) Event {
	return Event{Kind: kind, Queue: e.queue.Name, Message: e.message, Copy: e.Copy}
}

// publish takes a routed message, and reports false if the queue refuses it.
func (q *queue) publish(a arrival) bool {
	b := q.broker
	if q.overflow != DropHead && q.exceeds(1, len(a.message.Body)) {
		if q.overflow == RejectPublishDLX {
			q.deadLetter(a.message, Copy{Attempt: a.message.attempts}, MaxLen)
		} else {
			b.emit(Event{Kind: Dropped, Queue: q.Name, Message: a.message, Reason: Full})
		}
		return false
	}

	e := q.admit(a.message)
	enqueued := e.event(Enqueued)
	enqueued.Exchange, enqueued.Ready = a.exchange, len(q.ready)+1
	for _, n := range q.byPriority[e.Priority:] {
		enqueued.Ahead += n
	}
	b.emit(enqueued)

	if c := q.nextConsumer(); c != nil {
		c.channel.deliver(e, c, c.AutoAck)
		return true
	}
	if q.ttl == 0 && !q.deadLetters {
		q.kill(e, Expired)
		return true
	}
	q.insert(e)
	// The broker spares itself the look at the head when it believes that the
	// head has not changed. A newcomer of higher priority proves it wrong.
	dropped, alone := q.dropOverflow(), len(q.ready) == 1
	if dropped && !alone || alone && (!dropped || e.TTL != NoTTL) {
		q.checkHead()
	}
	return true
}

func (q *queue) admit(m *Message) *entry {
	b := q.broker
	e := &entry{message: m, queue: q, Copy: Copy{
		Number: b.next(), Entered: b.now.at, TTL: m.ttl, Attempt: m.attempts, Priority: min(m.Priority, q.maxPriority),
	}}
	if q.ttl != NoTTL && (m.ttl == NoTTL || q.ttl < m.ttl) {
		e.TTL, e.QueueTTL = q.ttl, true
	}
	e.deadline = b.now.add(e.TTL)
	e.overdue = timer{purpose: noteOverdue, queue: q, entry: e}
	if b.held++; b.held > MaxMessages {
		b.halted = fmt.Errorf("%w: queue %q brought the broker to more than %d messages", ErrLimit, q.Name, MaxMessages)
	}
	return e
}

func (q *queue) insert(e *entry) {
	q.ready.push(e)
	q.byPriority[e.Priority]++
	q.readyBytes += int64(len(e.message.Body))
	if e.TTL != NoTTL {
		q.broker.schedule(&e.overdue, e.deadline)
	}
}

func (q *queue) takeHead() *entry {
	e := q.ready[0]
	q.ready.remove(e)
	q.byPriority[e.Priority]--
	q.readyBytes -= int64(len(e.message.Body))
	q.broker.timers.remove(&e.overdue)
	return e
}

// exceeds reports whether so much more would put the queue over a length limit.
func (q *queue) exceeds(messages, bytes int) bool {
	return int64(len(q.ready)+messages) > q.maxLength || q.readyBytes+int64(bytes) > q.maxBytes
}

// dropOverflow drops from the head, whatever its priority, until the queue fits.
func (q *queue) dropOverflow() (dropped bool) {
	for q.overflow == DropHead && q.exceeds(0, 0) {
		q.kill(q.takeHead(), MaxLen)
		dropped = true
	}
	return dropped
}

// checkHead expires messages from the head until one is alive, and sets the
// queue's only timer for that one, unless an earlier timer is pending.
func (q *queue) checkHead() {
	for len(q.ready) > 0 && q.ready[0].TTL != NoTTL {
		if deadline := q.ready[0].deadline; q.broker.now.before(deadline) {
			if !q.headTimer.pending() || deadline.before(q.headTimer.due) {
				q.broker.schedule(&q.headTimer, deadline)
			}
			return
		}
		q.kill(q.takeHead(), Expired)
	}
}

func (q *queue) noteOverdue(e *entry) {
	overdue := e.event(Overdue)
	overdue.Head = q.ready[0].message
	q.broker.emit(overdue)
}

// serve delivers the head as it is, expired or not, and only then checks the next.
func (q *queue) serve(ch *Channel, c *consumer, autoAck bool) Delivery {
	b := q.broker
	event := len(b.events)
	d := ch.deliver(q.takeHead(), c, autoAck)
	q.checkHead()
	d.MessageCount = len(q.ready)
	b.events[event].Ready = len(q.ready)
	return d
}

// run delivers for as long as there is a message and a consumer with room.
func (q *queue) run() {
	for len(q.ready) > 0 {
		c := q.nextConsumer()
		if c == nil {
			return
		}
		q.serve(c.channel, c, c.AutoAck)
	}
}

// settle ends the deliveries of entries, which one channel holds.
func (q *queue) settle(entries []*entry, how settlement, reason Reason) {
	for _, e := range entries {
		q.release(e.consumer)
		event := e.event(Acked)
		event.Client, event.DeliveryTag = e.channel.conn.name, e.tag
		switch {
		case how == ack:
			q.broker.held--
			q.broker.emit(event)
		case q.deleted:
			q.discard(e, Deleted)
		case how == reject:
			q.kill(e, Rejected)
		default:
			e.Redelivered = true
			event.Kind, event.Reason, event.Copy = Requeued, reason, e.Copy
			q.broker.emit(event)
			q.insert(e)
		}
	}
	if how == requeue {
		q.dropOverflow()
		q.checkHead()
	}
	q.run()
}

// kill ends a copy for one of the reasons that dead-letter it.
func (q *queue) kill(e *entry, reason Reason) {
	q.broker.held--
	q.deadLetter(e.message, e.Copy, reason)
}

// discard ends a copy without dead-lettering it.
func (q *queue) discard(e *entry, reason Reason) {
	q.broker.held--
	dropped := e.event(Dropped)
	dropped.Reason = reason
	q.broker.emit(dropped)
}

func (q *queue) discardReady(reason Reason) {
	for len(q.ready) > 0 {
		q.discard(q.takeHead(), reason)
	}
}
