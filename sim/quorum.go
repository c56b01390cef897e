package sim

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"
)

const (
	quorumTick        = 5 * time.Second // how often a quorum queue checks x-expires
	quorumMaxPrefetch = 2000            // what it makes of "no limit"
	quorumMaxCommands = 33              // that a channel has in flight to it
)

// quorum is the mechanism of a quorum queue. Unlike a classic queue, it goes
// through the same round after every command: expire, deliver, then drop.
type quorum struct {
	*queue
	service
	lanes   [3][]*entry // by Lane, from NormalLane
	turn    int         // of three; every removal from the two priority lanes takes one
	created instant
	fresh   *entry // being published: even a TTL of 0 lets it see one round
	got     int    // messages held after a get

	// The queue tells the publishers that it knows when it is full and when it
	// has room again. Until then they go on, so it takes one message too many.
	told notice
}

// notice is what a quorum queue has told its publishers, or what one of them knows.
type notice struct {
	number uint64
	full   bool
}

func newQuorum(q *queue) *quorum {
	return &quorum{queue: q, service: service{single: q.singleActive}, created: q.broker.now}
}

func (q *quorum) lane(l Lane) *[]*entry { return &q.lanes[l-NormalLane] }

func (q *quorum) head() *entry {
	returned, high, normal := *q.lane(ReturnedLane), *q.lane(HighLane), *q.lane(NormalLane)
	switch {
	case len(returned) > 0:
		return returned[0]
	case len(normal) > 0 && (len(high) == 0 || q.turn == 2 && normal[0].queuedAs < high[0].queuedAs):
		return normal[0]
	case len(high) > 0:
		return high[0]
	}
	return nil
}

func (q *quorum) pop() *entry {
	e := q.head()
	lane := q.lane(e.Lane)
	(*lane)[0] = nil
	*lane = (*lane)[1:]
	if e.Lane != ReturnedLane {
		q.turn = (q.turn + 1) % 3
	}
	return e
}

func (q *quorum) push(e *entry) {
	e.queuedAs = q.broker.next()
	*q.lane(e.Lane) = append(*q.lane(e.Lane), e)
}

// refuses reports whether a publisher takes the queue to be full.
func (q *quorum) refuses(ch *Channel) bool {
	first, known := ch.notices[q.queue]
	if !known {
		first = notice{q.told.number, q.overflow == RejectPublish && q.exceeds(0, 0)}
		put(&ch.notices, q.queue, first)
	}
	if first.number < q.told.number {
		return q.told.full
	}
	return first.full
}

func (q *quorum) publish(a arrival) bool {
	if a.from != nil && q.refuses(a.from) { // a dead letter is never refused
		q.turnAway(a.message)
		return false
	}
	hadRoom, lane := q.belowSoftLimit(), NormalLane
	if a.message.Priority > 4 {
		lane = HighLane
	}
	e := q.admit(a, lane)
	e.Redelivered = e.failures > 0
	ahead := 0
	for l := lane; l <= ReturnedLane; l++ {
		ahead += len(*q.lane(l))
	}
	q.push(e)
	q.count(e)
	q.enqueued(e, a.exchange, ahead)
	q.fresh = e
	q.round(hadRoom)
	return true
}

func (q *quorum) run()       { q.round(q.belowSoftLimit()) }
func (q *quorum) checkHead() { q.run() }

// round expires, delivers and drops. hadRoom is belowSoftLimit before the command.
func (q *quorum) round(hadRoom bool) {
	for {
		var autoAcked []*consumer
		var shared map[*Channel][]sent // deliveries to channels with several consumers
		for q.expire(); q.ready > 0 && q.turns.first() != nil; q.expire() {
			c, e := q.turns.first(), q.take()
			event := c.channel.deliver(e, c, c.AutoAck)
			if len(c.channel.consumers) > 1 && !q.broker.memory.exhausted {
				put(&shared, c.channel, append(shared[c.channel], sent{e, event}))
			}
			e.id = c.delivered
			q.served(c)
			if c.AutoAck {
				autoAcked = append(autoAcked, c)
			}
		}
		for ch, round := range shared {
			ch.regroup(round)
		}
		q.fresh = nil
		q.enforceLimit(hadRoom)
		if len(autoAcked) == 0 {
			return
		}
		// Auto-ack is an ack that the channel sends at once, so it comes after the round.
		hadRoom = q.belowSoftLimit()
		for _, c := range autoAcked {
			c.credit++
			q.offer(c)
		}
	}
}

// sent is a delivery of one round.
type sent struct {
	*entry
	event *Event
}

// regroup reorders a round's deliveries to one channel as the queue sends them: in one
// batch for each consumer, oldest consumer first. That shows in their tags.
func (ch *Channel) regroup(round []sent) {
	batched := slices.Clone(round)
	slices.SortStableFunc(batched, func(a, b sent) int { return cmp.Compare(a.consumer.serial, b.consumer.serial) })
	events := make([]Event, len(round))
	for i, s := range batched {
		ch.unacked.remove(s.tag)
		e, slot := *s.event, round[i].event
		e.DeliveryTag, e.Ready, e.Head = slot.DeliveryTag, slot.Ready, slot.Head
		events[i] = e
	}
	for i, s := range batched {
		s.tag, *round[i].event = events[i].DeliveryTag, events[i]
		if !events[i].AutoAck {
			ch.unacked.add(s.tag, s.entry)
		}
	}
}

func (q *quorum) expire() {
	for e := q.head(); e != nil && e != q.fresh && e.TTL != NoTTL && !q.broker.now.before(e.deadline); e = q.head() {
		q.kill(q.take(), Expired)
	}
}

// enforceLimit ends a round. The expiry timer always follows the head.
func (q *quorum) enforceLimit(hadRoom bool) {
	q.dropOverflow()
	full := q.exceeds(0, 0)
	if full || !hadRoom && q.belowSoftLimit() && (q.overflow == RejectPublish || !q.limited()) {
		q.told = notice{q.told.number + 1, full}
	}
	q.broker.timers.remove(&q.headTimer)
	if e := q.head(); e != nil && e.TTL != NoTTL {
		q.broker.schedule(&q.headTimer, e.deadline)
	}
}

// belowSoftLimit reports whether the queue is at most 80% full. Publishers that
// were refused may go on when it falls to that.
func (q *quorum) belowSoftLimit() bool {
	return float64(q.ready) <= 0.8*float64(q.maxLength) && float64(q.readyBytes) <= 0.8*float64(q.maxBytes)
}

func (q *quorum) purged(hadRoom bool) {
	q.turn = 0
	q.enforceLimit(hadRoom)
}

func (q *quorum) get(ch *Channel, autoAck bool) (e *entry, left int) {
	// The queue takes a get for a consumer named by its delivery tag, and serves no name twice.
	tag := strconv.FormatUint(ch.lastTag+1, 10)
	taken := func(c *consumer) bool { return c != nil && c.queue == q.queue && c.member }
	if q.ready == 0 || taken(ch.consumers[tag]) || taken(ch.holders[holder{q.queue, tag}]) {
		return nil, 0
	}
	hadRoom := q.belowSoftLimit()
	e = q.take()
	event := ch.deliver(e, nil, autoAck)
	if autoAck {
		q.round(hadRoom)
		event.Ready = q.ready
	} else {
		q.got++
		q.enforceLimit(hadRoom)
	}
	return e, event.Ready
}

func (q *quorum) settle(entries []*entry, how settlement) {
	// With no delivery limit to end a loop, a requeue is a command of its own for
	// each message, and sends it to the back of the normal lane.
	toBack := how == requeue && q.deliveryLimit < 0
	for toBack && len(entries) > 1 {
		q.settle(entries[:1], how)
		entries = entries[1:]
	}
	hadRoom := q.belowSoftLimit()
	if how == abandon {
		slices.SortStableFunc(entries, byHolder)
	}
	for _, e := range entries {
		if e.consumer == nil {
			q.got--
		} else {
			q.released(e.consumer)
		}
		if how != ack {
			e.returns++
		}
		if how == reject || how == abandon {
			e.failures++
		}
		switch {
		case q.finish(e, how):
		case q.deliveryLimit >= 0 && e.returns > q.deliveryLimit:
			q.kill(e, DeliveryLimit)
		default:
			e.Lane = ReturnedLane
			if toBack {
				e.Lane = NormalLane
			}
			q.push(e)
			q.requeued(e, how)
		}
	}
	q.activate()
	q.renewLease()
	q.round(hadRoom)
}

// holdBack reorders sorted deliveries that a channel settles at once. Each get is a command
// of its own, and those beyond what may be in flight to a queue are sent later, backwards.
func holdBack(entries []*entry) {
	for len(entries) > quorumMaxCommands {
		q, gets := entries[0].queue, 1
		for gets < len(entries) && entries[gets].queue == q && entries[gets].consumer == nil {
			gets++
		}
		if q.kind == Quorum && gets > quorumMaxCommands {
			slices.SortFunc(entries[quorumMaxCommands:gets], func(a, b *entry) int { return byHolder(b, a) })
		}
		entries = entries[gets:]
	}
}

// byHolder is the order in which a lost channel's messages return: consumer by
// consumer, then the gets, which the queue knows by their delivery tags as text.
func byHolder(a, b *entry) int {
	key := func(e *entry) (uint64, string) {
		if e.consumer == nil {
			return ^uint64(0), strconv.FormatUint(e.tag, 10)
		}
		return e.consumer.serial, ""
	}
	serialA, tagA := key(a)
	serialB, tagB := key(b)
	return cmp.Or(cmp.Compare(serialA, serialB), cmp.Compare(tagA, tagB))
}

// consumerCount includes whoever holds a message, even after a get or a cancel.
func (q *quorum) consumerCount() int { return q.members + q.got }

func (q *quorum) renewLease() {
	q.broker.timers.remove(&q.unusedTimer)
	if q.expires != NoTTL && q.consumerCount() == 0 {
		ticks := (q.broker.now.at+q.expires-q.created.at)/quorumTick + 1
		q.broker.schedule(&q.unusedTimer, q.created.add(ticks*quorumTick))
	}
}

func (q *quorum) configure(next settings) {
	hadRoom := q.belowSoftLimit() && q.limited() && next.limited() // lifting the limits frees every publisher
	q.settings = next
	q.renewLease()
	q.round(hadRoom)
}

// counted returns the message as it is delivered: a quorum queue adds how often it came back.
func (e *entry) counted() *Message {
	count := cmp.Or(e.returns, e.failures)
	if count == 0 || e.queue.kind != Quorum {
		return e.message
	}
	m := *e.message
	m.Headers = Table{}
	maps.Copy(m.Headers, e.message.Headers)
	m.Headers["x-delivery-count"] = count
	m.weigh()
	return &m
}
