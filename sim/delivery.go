package sim

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
)

// Delivery is a message in a client's hands.
type Delivery struct {
	*Message
	Queue        string
	DeliveryTag  uint64
	Redelivered  bool
	Attempt      int // 1 for the first delivery, counted across dead-lettering
	MessageCount int // after a get, the messages still ready
}

type settlement uint8

const (
	ack settlement = iota
	reject
	requeue
	abandon // the channel closed, which requeues
)

// Get takes the message at the head of a queue, if there is one.
func (ch *Channel) Get(queue string, autoAck bool) (d Delivery, ok bool, err error) {
	err = ch.do(func() error {
		q, err := ch.findQueue(queue)
		if err != nil {
			return err
		}
		if q.kind == Quorum && q.singleActive {
			return refuse(ResourceLocked, "cannot obtain access to locked "+q.resource()+
				`. basic.get operations are not supported by <<"quorum">> queues with single active consumer`)
		}
		if e, left := q.get(ch, autoAck); e != nil {
			d, ok = e.delivery(), true
			d.MessageCount = left
		} else {
			ch.emit(Event{Kind: GotNothing, Queue: q.Name})
		}
		q.renewLease()
		return nil
	})
	return d, ok, err
}

// Ack tells the broker to forget a delivery or, with multiple, every delivery
// up to it. Tag 0 with multiple means all of them.
func (ch *Channel) Ack(tag uint64, multiple bool) error {
	return ch.settle(tag, multiple, ack)
}

// Nack refuses deliveries, chosen as in [Channel.Ack]. They go back to their
// places in the queue, or else are dead-lettered or dropped.
func (ch *Channel) Nack(tag uint64, multiple, requeues bool) error {
	if requeues {
		return ch.settle(tag, multiple, requeue)
	}
	return ch.settle(tag, multiple, reject)
}

// Reject is [Channel.Nack] for a single delivery.
func (ch *Channel) Reject(tag uint64, requeue bool) error {
	return ch.Nack(tag, false, requeue)
}

// Unacked yields the deliveries that the channel holds, oldest first.
func (ch *Channel) Unacked() iter.Seq[Delivery] {
	return func(yield func(Delivery) bool) {
		for _, e := range ch.unacked.values() {
			if !yield(e.delivery()) {
				return
			}
		}
	}
}

func (e *entry) delivery() Delivery {
	return Delivery{Message: e.counted(), Queue: e.queue.Name, DeliveryTag: e.tag, Redelivered: e.Redelivered, Attempt: e.Attempt}
}

// deliver hands e to consumer c, or to a get if c is nil, and returns the event.
func (ch *Channel) deliver(e *entry, c *consumer, autoAck bool) *Event {
	ch.wake()
	ch.lastTag++
	e.channel, e.consumer, e.tag, e.deliveredAt = ch, c, ch.lastTag, ch.broker.now
	e.Attempt++
	event := e.queue.report(Delivered, e)
	event.Message, event.DeliveryTag, event.AutoAck = e.counted(), e.tag, autoAck
	if event.Message != e.message {
		ch.broker.use(event.Size())
	}
	if autoAck {
		ch.broker.releaseCopy(e)
	} else {
		ch.unacked.add(e.tag, e)
		e.queue.unacked++
		ch.watchOldest()
	}
	if c != nil {
		c.credit--
		c.delivered++
		if !autoAck {
			c.unacked++
		}
		event.ConsumerTag, event.Prefetch, event.Unacked = c.Tag, c.prefetch, c.unacked
	}
	return event
}

func (ch *Channel) settle(tag uint64, multiple bool, how settlement) error {
	return ch.do(func() error {
		entries := ch.broker.settling[:0]
		switch e := ch.unacked.get(tag); {
		case e == nil && (!multiple || tag != 0):
			return refuse(PreconditionFailed, fmt.Sprintf("unknown delivery tag %d", tag))
		case multiple:
			for ch.unacked.len() > 0 && (tag == 0 || ch.unacked.first().tag <= tag) {
				entries = append(entries, ch.unacked.first())
				ch.unacked.remove(ch.unacked.first().tag)
			}
		default:
			entries = append(entries, e)
			ch.unacked.remove(tag)
		}
		settleAll(entries, how)
		clear(entries)
		ch.broker.settling = entries
		ch.watchOldest()
		return nil
	})
}

// settleAll settles deliveries of one channel. The real channel tells a queue
// about them in one batch for each consumer, and one for each get.
func settleAll(entries []*entry, how settlement) {
	if len(entries) == 1 {
		entries[0].queue.settle(entries, how)
		return
	}
	tag := func(e *entry) string {
		if e.consumer == nil {
			return ""
		}
		return e.consumer.Tag
	}
	slices.SortStableFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.queue.Name, b.queue.Name), cmp.Compare(tag(a), tag(b)))
	})
	holdBack(entries)
	for len(entries) > 0 {
		first, size := entries[0], 1
		for size < len(entries) && first.consumer != nil && entries[size].consumer == first.consumer {
			size++
		}
		first.queue.settle(entries[:size], how)
		entries = entries[size:]
	}
}
