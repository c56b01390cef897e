package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Queue declares a queue.
type Queue struct {
	Name       string // empty lets the broker choose
	Durable    bool
	Exclusive  bool // only this connection may use it, and it goes when the connection does
	AutoDelete bool // delete it when its last consumer goes
	Arguments  Table
}

// QueueStatus is the broker's answer to a declaration.
type QueueStatus struct {
	Name      string
	Messages  int // ready ones, expired or not; unacked ones do not count
	Consumers int
}

type queue struct {
	Queue
	settings
	destination
	rotation

	broker   *Broker
	owner    *Connection // of an exclusive queue
	implicit Binding     // from the default exchange
	deleted  bool

	ready      heap[*entry]
	readyBytes int64
	byPriority []int // how many of ready have each priority

	headTimer, unusedTimer timer
}

// QueueDeclare creates a queue. If it exists, the declaration must be equivalent.
func (ch *Channel) QueueDeclare(d Queue) (status QueueStatus, err error) {
	err = ch.do(func() (err error) {
		b := ch.broker
		d.Name, d.Durable = cleanName(d.Name), d.Durable && !d.Exclusive
		if d.Arguments, err = d.Arguments.normalized(); err != nil {
			return err
		}
		if err := cmp.Or(checkNotReplyTo(d.Name), checkNotReserved("queue", d.Name)); err != nil {
			return err
		}
		if d.Name == "" {
			d.Name = fmt.Sprintf("amq.gen-%d", b.next())
		}
		q := b.queues[d.Name]
		if q != nil {
			err = q.checkEquivalent(d, ch.conn)
		} else if err = checkQueueArguments(b.resource("queue", d.Name), d.Arguments); err == nil {
			q = ch.createQueue(d)
		}
		if err == nil {
			status = ch.declared(q)
		}
		return err
	})
	return status, err
}

// QueueDeclarePassive checks that a queue exists, and counts what it holds.
func (ch *Channel) QueueDeclarePassive(name string) (status QueueStatus, err error) {
	err = ch.do(func() error {
		name = cleanName(name)
		if name == "" {
			return refuse(NotFound, "no "+ch.broker.resource("queue", name))
		}
		q, err := ch.findQueue(name)
		if err != nil {
			return err
		}
		status = ch.declared(q)
		ch.emit(Event{Kind: QueueInspected, Queue: name, Ready: status.Messages, Consumers: status.Consumers})
		return nil
	})
	return status, err
}

// QueuePurge discards a queue's ready messages, without dead-lettering, and counts them.
func (ch *Channel) QueuePurge(name string) (purged int, err error) {
	err = ch.do(func() error {
		q, err := ch.findQueue(name)
		if err != nil {
			return err
		}
		purged = len(q.ready)
		ch.emit(Event{Kind: QueuePurged, Queue: q.Name, Ready: purged})
		q.discardReady(Purged)
		return nil
	})
	return purged, err
}

// QueueDelete deletes a queue and counts the ready messages that go with it.
// A missing queue is no error.
func (ch *Channel) QueueDelete(name string, ifUnused, ifEmpty bool) (deleted int, err error) {
	err = ch.do(func() error {
		name = cmp.Or(cleanName(name), ch.lastQueue)
		if name != "" && ch.broker.queues[name] == nil {
			ch.emit(Event{Kind: QueueDeleted, Queue: name})
			return nil
		}
		q, err := ch.findQueue(name)
		switch {
		case err != nil:
			return err
		case ifEmpty && len(q.ready) > 0:
			return refuse(PreconditionFailed, q.resource()+" not empty")
		case ifUnused && len(q.consumers) > 0:
			return refuse(PreconditionFailed, q.resource()+" in use")
		}
		deleted = len(q.ready)
		q.delete(ch.conn.name, "")
		return nil
	})
	return deleted, err
}

func (ch *Channel) createQueue(d Queue) *queue {
	q := &queue{Queue: d, settings: settingsOf(d.Arguments), broker: ch.broker}
	q.queue = q
	q.implicit = Binding{Destination: d.Name, Key: d.Name, target: &q.destination}
	q.byPriority = make([]int, int(q.maxPriority)+1)
	q.headTimer = timer{purpose: checkHead, queue: q}
	q.unusedTimer = timer{purpose: expireQueue, queue: q}
	if d.Exclusive {
		q.owner = ch.conn
		ch.conn.exclusive = append(ch.conn.exclusive, q)
	}
	ch.broker.queues[d.Name] = q
	ch.emit(Event{Kind: QueueDeclared, Queue: d.Name, NewQueue: &q.Queue})
	return q
}

func (ch *Channel) declared(q *queue) QueueStatus {
	ch.lastQueue = q.Name
	q.renewLease()
	return QueueStatus{q.Name, len(q.ready), len(q.consumers)}
}

// findQueue looks up a queue that this channel may use. The empty name stands
// for the queue that it declared last.
func (ch *Channel) findQueue(name string) (*queue, error) {
	name = cmp.Or(name, ch.lastQueue)
	switch q := ch.broker.queues[name]; {
	case name == "":
		return nil, refuse(NotFound, "no previously declared queue")
	case q == nil:
		return nil, cmp.Or(checkNotReplyTo(name), refuse(NotFound, "no "+ch.broker.resource("queue", name)))
	case q.Exclusive && q.owner != ch.conn:
		return nil, q.locked()
	default:
		return q, nil
	}
}

func checkNotReplyTo(name string) error {
	if strings.HasPrefix(name, directReplyTo) {
		return NotSimulated("direct reply-to")
	}
	return nil
}

func (q *queue) resource() string { return q.broker.resource("queue", q.Name) }

func (q *queue) locked() error {
	return refuse(ResourceLocked, "cannot obtain exclusive access to locked "+q.resource()+
		". It could be originally declared on another connection or the exclusive property value"+
		" does not match that of the original declaration.")
}

// renewLease restarts the x-expires timer, which runs only without consumers.
func (q *queue) renewLease() {
	if q.expires != NoTTL && len(q.consumers) == 0 {
		q.broker.schedule(&q.unusedTimer, q.broker.now.add(q.expires))
	}
}

// consumerLeft starts the end of a queue that lives only while it is used.
func (q *queue) consumerLeft() {
	switch {
	case q.deleted:
	case q.AutoDelete && q.hadConsumers && len(q.consumers) == 0:
		q.delete("", AutoDelete)
	default:
		q.renewLease()
	}
}

// delete removes the queue. Its unacked messages stay with their channels,
// where settling them does nothing.
func (q *queue) delete(client string, reason Reason) {
	if q.deleted {
		return
	}
	b := q.broker
	q.deleted = true
	delete(b.queues, q.Name)
	b.timers.remove(&q.headTimer)
	b.timers.remove(&q.unusedTimer)
	b.emit(Event{Kind: QueueDeleted, Client: client, Queue: q.Name, Ready: len(q.ready), Reason: reason})
	q.discardReady(Deleted)
	for len(q.consumers) > 0 {
		q.consumers[0].cancel(Deleted)
	}
	b.unbind("", slices.Clone(q.incoming)...)
}
