package sim

import "slices"

// rotation decides which of a queue's consumers gets the next message.
type rotation struct {
	consumers    []*consumer // all of them, in order of subscription
	turns        []*consumer // by priority, then by who has waited longest
	active       *consumer   // the one that is served under x-single-active-consumer
	hadConsumers bool
}

func (r *rotation) subscribe(c *consumer) {
	r.consumers, r.hadConsumers = append(r.consumers, c), true
	r.join(c)
	if r.active == nil {
		r.active = c
	}
}

func (r *rotation) unsubscribe(c *consumer) {
	r.consumers, r.turns, c.blocked = without(r.consumers, c), without(r.turns, c), false
	if r.active == c {
		r.active = nil
		if len(r.turns) > 0 {
			r.active = r.turns[0]
		}
	}
}

// join puts c last among the consumers of its priority.
func (r *rotation) join(c *consumer) {
	i := len(r.turns)
	for i > 0 && r.turns[i-1].priority < c.priority {
		i--
	}
	r.turns = slices.Insert(r.turns, i, c)
}

// nextConsumer takes a turn, and returns nil if every consumer is full. A full
// consumer leaves the rotation only when a message passes it over.
func (q *queue) nextConsumer() *consumer {
	if q.singleActive {
		if q.active == nil || q.active.full() {
			return nil
		}
		return q.active
	}
	for len(q.turns) > 0 {
		c := q.turns[0]
		q.turns = slices.Delete(q.turns, 0, 1)
		if c.blocked = c.full(); !c.blocked {
			q.join(c)
			return c
		}
	}
	return nil
}

// release gives c room for one more message. c is nil after a get.
func (r *rotation) release(c *consumer) {
	if c == nil {
		return
	}
	c.unacked--
	if c.blocked {
		c.blocked = false
		r.join(c)
	}
}
