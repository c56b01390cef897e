package sim

import (
	"cmp"
	"math"
)

// ConsumerPriorityArg is the consumer argument that puts it ahead of others
// whenever it has room.
const ConsumerPriorityArg = "x-priority"

// Consumer subscribes to a queue. Its deliveries arrive as [Delivered] events.
type Consumer struct {
	Queue     string
	Tag       string // empty lets the broker choose
	AutoAck   bool
	Exclusive bool // be the queue's only consumer
	Arguments Table
}

type consumer struct {
	Consumer
	channel    *Channel
	queue      *queue
	serial     uint64
	priority   int64
	prefetch   uint16 // 0 is no limit
	credit     int    // deliveries until it is full
	unacked    int
	delivered  uint64
	subscribed bool
	since      uint64 // the command that subscribed it
	member     bool   // see service

	turn  uint64 // when it joined its queue's turns; 0 while it is not among them
	index int    // in those, or among the consumers that wait
}

// holder is how a queue knows a consumer of a channel.
type holder struct {
	queue *queue
	tag   string
}

func (c *consumer) full() bool { return c.prefetch > 0 && c.credit <= 0 }

// release gives c room for one more message.
func (c *consumer) release() {
	c.unacked--
	c.credit++
	if c.unacked == 0 && !c.subscribed {
		delete(c.channel.holders, holder{c.queue, c.Tag})
	}
}

// Qos sets how many unacked messages each consumer may hold; 0 is no limit.
// Consumers that are already running keep the limit that they started with.
func (ch *Channel) Qos(prefetchCount uint16) error {
	return ch.do(func() error {
		ch.prefetch = prefetchCount
		return nil
	})
}

// Consume starts a consumer and returns its tag.
func (ch *Channel) Consume(d Consumer) (tag string, err error) {
	err = ch.do(func() (err error) {
		d.Arguments, err = d.Arguments.normalized()
		if err != nil {
			return err
		}
		d.Queue, err = ch.expand(d.Queue)
		if err != nil {
			return err
		}
		switch c := ch.consumers[d.Tag]; {
		case c == nil:
		case c.queue == ch.replyQueue && d.Queue != DirectReplyTo:
			return NotSimulated("a second consumer with the tag of a direct reply-to consumer")
		case c.queue != ch.replyQueue:
			return refuse(NotAllowed, "attempt to reuse consumer tag '"+d.Tag+"'")
		}
		q, err := ch.queueToConsume(d)
		if err != nil {
			return err
		}
		for d.Tag == "" || ch.consumers[d.Tag] != nil {
			d.Tag = "amq.ctag-" + ch.broker.randomName()
		}
		tag = d.Tag
		c := ch.formerConsumer(q, tag)
		if quorum, ok := q.mechanism.(*quorum); ok && c.unacked > 0 && quorum.active != nil {
			return NotSimulated("waiting as a single active consumer under a tag that still holds messages") // it may never be served
		}
		c.Consumer, c.prefetch, c.subscribed, c.since = d, ch.prefetch, true, ch.broker.commands
		c.priority, _ = d.Arguments[ConsumerPriorityArg].(int64)
		delete(ch.holders, holder{q, tag})
		put(&ch.consumers, tag, c)
		q.consumers.add(c.since, c)
		q.hadConsumers = true
		q.subscribe(c)
		ch.emit(Event{Kind: Subscribed, Queue: q.Name, ConsumerTag: tag, Prefetch: c.prefetch, AutoAck: d.AutoAck})
		q.renewLease()
		q.run()
		return nil
	})
	return tag, err
}

// Cancel stops a consumer. The channel keeps its unacked messages.
// An unknown tag is no error.
func (ch *Channel) Cancel(tag string) error {
	return ch.do(func() error {
		if c := ch.consumers[tag]; c != nil {
			c.cancel("")
			if c.delivered > 0 && c.queue.kind == Classic && ch.former[c.queue] == 0 {
				put(&ch.former, c.queue, ch.broker.commands)
			}
			c.queue.deleteIfAbandoned()
			c.queue.settle(nil, requeue) // requeues nothing, but looks at the head
			c.queue.renewLease()
		}
		return nil
	})
}

// formerConsumer returns the cancelled consumer with this tag if it still holds
// messages, for the broker knows a consumer only by its tag, or else a new one.
func (ch *Channel) formerConsumer(q *queue, tag string) *consumer {
	if c := ch.holders[holder{q, tag}]; c != nil {
		return c
	}
	return &consumer{channel: ch, queue: q, serial: ch.broker.next()}
}

func (ch *Channel) queueToConsume(d Consumer) (*queue, error) {
	if d.Queue == DirectReplyTo {
		return ch.createReplyQueue(d)
	}
	q, err := ch.lookUp(d.Queue)
	if err != nil {
		return nil, err
	}
	err = checkArguments(q.resource(), d.Arguments, argument{ConsumerPriorityArg, integer(math.MinInt64, math.MaxInt64, "")})
	for _, name := range []string{"x-stream-filter", "x-stream-match-unfiltered", "x-stream-offset"} {
		err = cmp.Or(err, checkAbsent(q.resource(), q.kind, d.Arguments, name))
	}
	taken := q.consumers.len() > 0 && (d.Exclusive || q.consumers.first().Exclusive) || d.Exclusive && q.singleActive
	if taken && q.kind == Classic { // a quorum queue ignores the flag
		err = cmp.Or(err, refuse(AccessRefused, q.resource()+" in exclusive use"))
	}
	return q, err
}

func (c *consumer) cancel(reason Reason) {
	ch, q := c.channel, c.queue
	c.subscribed = false
	delete(ch.consumers, c.Tag)
	q.consumers.remove(c.since)
	if c.unacked > 0 {
		put(&ch.holders, holder{q, c.Tag}, c)
	}
	if ch.replyQueue == q {
		ch.replyQueue = nil
	}
	q.unsubscribe(c)
	ch.emit(Event{Kind: Cancelled, Queue: q.Name, ConsumerTag: c.Tag, Reason: reason})
}
