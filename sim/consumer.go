package sim

import (
	"cmp"
	"math"
	"slices"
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
	queued     bool // whether it is among its queue's turns
}

func (c *consumer) full() bool { return c.prefetch > 0 && c.credit <= 0 }

// release gives c room for one more message.
func (c *consumer) release() {
	c.unacked--
	c.credit++
}

// turns are consumers in the order in which they are served: by priority, then
// by who has waited longest.
type turns []*consumer

func (t *turns) join(c *consumer) {
	*t, c.queued = append(*t, c), true
	for i, list := len(*t)-1, *t; i > 0 && list[i-1].priority < c.priority; i-- {
		list[i-1], list[i] = c, list[i-1]
	}
}

// rotate puts the first behind the others of its priority.
func (t turns) rotate() {
	for i := 1; i < len(t) && t[i].priority == t[i-1].priority; i++ {
		t[i-1], t[i] = t[i], t[i-1]
	}
}

func (t *turns) leave(c *consumer) {
	*t, c.queued = without(*t, c), false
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
		if d.Arguments, err = d.Arguments.normalized(); err != nil {
			return err
		}
		if d.Queue, err = ch.expand(d.Queue); err != nil {
			return err
		}
		switch c := ch.findConsumer(d.Tag); {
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
		if d.Tag == "" {
			d.Tag = "amq.ctag-" + ch.broker.randomName()
		}
		tag = d.Tag
		c := ch.formerConsumer(q, tag)
		if quorum, ok := q.mechanism.(*quorum); ok && c.unacked > 0 && quorum.active != nil {
			return NotSimulated("waiting as a single active consumer under a tag that still holds messages") // it may never be served
		}
		c.Consumer, c.prefetch, c.subscribed = d, ch.prefetch, true
		c.priority, _ = d.Arguments[ConsumerPriorityArg].(int64)
		ch.consumers = append(ch.consumers, c)
		q.consumers, q.hadConsumers = append(q.consumers, c), true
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
		if c := ch.findConsumer(tag); c != nil {
			c.cancel("")
			if c.delivered > 0 && c.queue.kind == Classic && !slices.Contains(ch.former, c.queue) {
				ch.former = append(ch.former, c.queue)
			}
			c.queue.deleteIfAbandoned()
			c.queue.settle(nil, requeue) // requeues nothing, but looks at the head
			c.queue.renewLease()
		}
		return nil
	})
}

func (ch *Channel) findConsumer(tag string) *consumer {
	if i := slices.IndexFunc(ch.consumers, func(c *consumer) bool { return c.Tag == tag }); i >= 0 {
		return ch.consumers[i]
	}
	return nil
}

// formerConsumer returns the cancelled consumer with this tag if it still holds
// messages, for the broker knows a consumer only by its tag, or else a new one.
func (ch *Channel) formerConsumer(q *queue, tag string) *consumer {
	for _, e := range ch.unacked {
		if c := e.consumer; c != nil && c.queue == q && c.Tag == tag {
			return c
		}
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
	taken := len(q.consumers) > 0 && (d.Exclusive || q.consumers[0].Exclusive) || d.Exclusive && q.singleActive
	if taken && q.kind == Classic { // a quorum queue ignores the flag
		err = cmp.Or(err, refuse(AccessRefused, q.resource()+" in exclusive use"))
	}
	return q, err
}

func (c *consumer) cancel(reason Reason) {
	ch, q := c.channel, c.queue
	ch.consumers, q.consumers, c.subscribed = without(ch.consumers, c), without(q.consumers, c), false
	if ch.replyQueue == q {
		ch.replyQueue = nil
	}
	q.unsubscribe(c)
	ch.emit(Event{Kind: Cancelled, Queue: q.Name, ConsumerTag: c.Tag, Reason: reason})
}
