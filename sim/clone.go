package sim

import (
	"maps"
	"slices"
)

// Clone returns an independent broker in the same state: given the same commands,
// the two report the same events. They share only what never changes, such as
// messages. [Broker.Connection] finds the clone's own connections.
func (b *Broker) Clone() *Broker {
	clone := *b
	c := cloner{broker: &clone, copies: map[any]any{}}
	clone.events, clone.mail, clone.spare, clone.settling = b.events.clone(), nil, nil, nil
	clone.policies, clone.policyIndex = maps.Clone(b.policies), nil
	clone.relays = relays{}                                                                         // a broker at rest has no loop in hand
	clone.timers.line, clone.timers.rest = slices.Clone(b.timers.line), slices.Clone(b.timers.rest) // each is replaced by its owner
	clone.exchanges, clone.queues, clone.addresses = maps.Clone(b.exchanges), maps.Clone(b.queues), maps.Clone(b.addresses)
	for name, x := range b.exchanges {
		clone.exchanges[name] = c.exchange(x)
	}
	for name, q := range b.queues {
		clone.queues[name] = c.queue(q)
	}
	clone.bindings, clone.named = maps.Clone(b.bindings), maps.Clone(b.named)
	for key, n := range b.bindings {
		clone.bindings[key] = c.binding(n)
	}
	for name, named := range b.named {
		clone.named[name] = each(named, c.connection)
	}
	clone.connections = b.connections.cloned(c.connection)
	return &clone
}

// cloner copies a graph that has cycles.
type cloner struct {
	broker *Broker
	copies map[any]any // by original
}

// once returns the only copy of v. It starts as a shallow one, for deepen to finish.
func once[T any](c cloner, v *T, deepen func(*T)) *T {
	if v == nil {
		return nil
	}
	if known, ok := c.copies[v].(*T); ok {
		return known
	}
	clone := *v
	c.copies[v] = &clone
	deepen(&clone)
	return &clone
}

func each[S ~[]T, T any](list S, clone func(T) T) S {
	list = slices.Clone(list)
	for i := range list {
		list[i] = clone(list[i])
	}
	return list
}

func (c cloner) exchange(x *exchange) *exchange {
	return once(c, x, func(x *exchange) {
		x.exchange = x
		x.incoming, x.bindings, x.matcher.root = x.incoming.cloned(c.binding), x.bindings.cloned(c.binding), c.branch(x.matcher.root)
	})
}

func (c cloner) branch(at branch) branch {
	at.bindings, at.next = at.bindings.cloned(c.binding), maps.Clone(at.next)
	for word, next := range at.next {
		at.next[word] = new(c.branch(*next))
	}
	return at
}

func (c cloner) binding(n *Binding) *Binding {
	return once(c, n, func(n *Binding) {
		n.source = c.exchange(n.source)
		if n.ToExchange {
			n.target = &c.exchange(n.target.exchange).destination
		} else {
			n.target = &c.queue(n.target.queue).destination
		}
	})
}

func (c cloner) queue(q *queue) *queue {
	return once(c, q, func(q *queue) {
		q.broker, q.queue, q.implicit.target = c.broker, q, &q.destination
		q.headTimer.queue, q.unusedTimer.queue = q, q
		c.keep(&q.headTimer)
		c.keep(&q.unusedTimer)
		q.owner, q.incoming, q.consumers = c.connection(q.owner), q.incoming.cloned(c.binding), q.consumers.cloned(c.consumer)
		switch m := q.mechanism.(type) {
		case *classic:
			q.mechanism = c.classic(*m, q)
		case *quorum:
			q.mechanism = c.quorum(*m, q)
		}
	})
}

func (c cloner) classic(m classic, q *queue) *classic {
	m.queue = q
	m.lanes = each(m.lanes, func(l lane) lane { return lane{each(l.requeued, c.ready(q)), each(l.fresh, c.ready(q)), l.stored} })
	m.turns.line, m.active = each(m.turns.line, c.consumer), c.consumer(m.active)
	return &m
}

func (c cloner) quorum(m quorum, q *queue) *quorum {
	m.queue = q
	for i, lane := range m.lanes {
		m.lanes[i] = each(lane, c.ready(q))
	}
	m.turns.line, m.waiting, m.active = each(m.turns.line, c.consumer), each(m.waiting, c.consumer), c.consumer(m.active)
	return &m
}

// An entry is in one place only, a queue or a channel, so it needs no look-up.

func (c cloner) ready(q *queue) func(*entry) *entry {
	return func(e *entry) *entry { return c.entry(*e, q, nil, nil) }
}

func (c cloner) entry(e entry, q *queue, ch *Channel, holder *consumer) *entry {
	e.queue, e.channel, e.consumer, e.share = q, ch, holder, once(c, e.share, func(*share) {})
	e.overdue.queue, e.overdue.entry = q, &e
	c.keep(&e.overdue)
	return &e
}

func (c cloner) consumer(v *consumer) *consumer {
	return once(c, v, func(v *consumer) { v.channel, v.queue = c.channel(v.channel), c.queue(v.queue) })
}

func (c cloner) channel(ch *Channel) *Channel {
	return once(c, ch, func(ch *Channel) {
		ch.broker, ch.ackTimer.channel = c.broker, ch
		c.keep(&ch.ackTimer)
		old := *ch
		ch.conn, ch.replyQueue = c.connection(ch.conn), c.queue(ch.replyQueue)
		ch.consumers, ch.holders, ch.former, ch.notices, ch.indexes = nil, nil, nil, nil, nil
		for tag, v := range old.consumers {
			put(&ch.consumers, tag, c.consumer(v))
		}
		for h, v := range old.holders {
			put(&ch.holders, holder{c.queue(h.queue), h.tag}, c.consumer(v))
		}
		for q, since := range old.former {
			put(&ch.former, c.queue(q), since)
		}
		for q, n := range old.notices {
			put(&ch.notices, c.queue(q), n)
		}
		ch.unacked = old.unacked.cloned(func(e *entry) *entry { return c.entry(*e, c.queue(e.queue), ch, c.consumer(e.consumer)) })
	})
}

func (c cloner) connection(conn *Connection) *Connection {
	return once(c, conn, func(conn *Connection) {
		conn.broker, conn.channels, conn.exclusive = c.broker, each(conn.channels, c.channel), each(conn.exclusive, c.queue)
	})
}

// keep gives a copied timer the place that its original has.
func (c cloner) keep(t *timer) {
	if t.pending() {
		*c.broker.timers.slot(t) = t
	}
}
