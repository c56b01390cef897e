package sim

import (
	"fmt"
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
	channel  *Channel
	queue    *queue
	priority int64
	prefetch uint16
	unacked  int
	blocked  bool // passed over while full, and so out of the rotation
}

func (c *consumer) full() bool { return c.prefetch > 0 && c.unacked >= int(c.prefetch) }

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
		if ch.findConsumer(d.Tag) != nil {
			return refuse(NotAllowed, "attempt to reuse consumer tag '"+d.Tag+"'")
		}
		q, err := ch.findQueue(d.Queue)
		if err != nil {
			return err
		}
		if err := q.checkConsumer(d); err != nil {
			return err
		}
		if d.Tag == "" {
			d.Tag = fmt.Sprintf("amq.ctag-%d", ch.broker.next())
		}
		c := &consumer{Consumer: d, channel: ch, queue: q}
		c.priority, _ = d.Arguments[ConsumerPriorityArg].(int64)
		if !d.AutoAck {
			c.prefetch = ch.prefetch
		}
		tag = d.Tag
		ch.consumers = append(ch.consumers, c)
		ch.emit(Event{Kind: Subscribed, Queue: q.Name, ConsumerTag: tag, Prefetch: c.prefetch, AutoAck: d.AutoAck})
		ch.broker.timers.remove(&q.unusedTimer)
		q.subscribe(c)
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
			c.queue.consumerLeft()
			c.queue.settle(nil, requeue, "") // requeues nothing, but looks at the head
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

func (q *queue) checkConsumer(d Consumer) error {
	err := checkArguments(q.resource(), d.Arguments,
		[]argument{{ConsumerPriorityArg, integer(math.MinInt64, math.MaxInt64, "")}},
		[]string{"x-stream-filter", "x-stream-match-unfiltered", "x-stream-offset"})
	taken := len(q.consumers) > 0 && (d.Exclusive || q.consumers[0].Exclusive)
	if err == nil && (taken || d.Exclusive && q.singleActive) {
		return refuse(AccessRefused, q.resource()+" in exclusive use")
	}
	return err
}

func (c *consumer) cancel(reason Reason) {
	c.channel.consumers = without(c.channel.consumers, c)
	c.queue.unsubscribe(c)
	c.channel.emit(Event{Kind: Cancelled, Queue: c.queue.Name, ConsumerTag: c.Tag, Reason: reason})
}
