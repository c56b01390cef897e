package sim

import (
	"cmp"
	"errors"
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
	mechanism

	broker                 *Broker
	kind                   string      // Classic or Quorum
	owner                  *Connection // of an exclusive queue
	implicit               Binding     // from the default exchange
	policy, operatorPolicy *policy

	ready, unacked int
	readyBytes     int64

	consumers    sequence[*consumer]
	hadConsumers bool

	headTimer, unusedTimer timer
}

// QueueDeclare creates a queue. If it exists, the declaration must be equivalent.
func (ch *Channel) QueueDeclare(d Queue) (status QueueStatus, err error) {
	err = ch.do(func() (err error) {
		b := ch.broker
		d.Arguments, err = d.Arguments.normalized()
		if err != nil {
			return err
		}
		if strings.HasPrefix(d.Name, DirectReplyTo) {
			status, err = ch.inspectReplyQueue(CleanName(d.Name))
			return err
		}
		args := b.withQueueType(d)
		d.Name, d.Durable = CleanName(d.Name), d.Durable && !d.Exclusive
		if err := checkQueueName(d.Name, args); err != nil {
			return err
		}
		if d.Name == "" {
			d.Name = "amq.gen-" + b.randomName()
		}
		q := b.queues[d.Name]
		if q != nil {
			err = q.checkEquivalent(d, args, ch.conn)
		} else {
			q, err = ch.createQueue(d, args)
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
		if strings.HasPrefix(name, DirectReplyTo) {
			status, err = ch.inspectReplyQueue(CleanName(name))
		} else {
			status, err = ch.inspectQueue(CleanName(name))
		}
		if err != nil {
			return err
		}
		ch.emit(Event{Kind: QueueInspected, Queue: status.Name, Ready: status.Messages, Consumers: status.Consumers})
		return nil
	})
	return status, err
}

func (ch *Channel) inspectQueue(name string) (QueueStatus, error) {
	q, err := ch.lookUp(name)
	if q == nil {
		return QueueStatus{}, err
	}
	return ch.declared(q), err // even a locked queue renews its lease
}

// QueuePurge discards a queue's ready messages, without dead-lettering, and counts them.
func (ch *Channel) QueuePurge(name string) (purged int, err error) {
	err = ch.do(func() error {
		q, err := ch.findQueue(name)
		if err != nil {
			return err
		}
		purged = q.ready
		ch.emit(Event{Kind: QueuePurged, Queue: q.Name, Ready: purged})
		if quorum, ok := q.mechanism.(*quorum); ok {
			defer quorum.purged(quorum.belowSoftLimit())
		}
		q.discardReady(Purged)
		return nil
	})
	return purged, err
}

// QueueDelete deletes a queue and counts the ready messages that go with it.
// A missing queue is no error.
func (ch *Channel) QueueDelete(name string, ifUnused, ifEmpty bool) (deleted int, err error) {
	err = ch.do(func() error {
		name, err := ch.expand(name)
		if err != nil {
			return err
		}
		q, err := ch.lookUp(CleanName(name))
		switch {
		case q == nil && !errors.Is(err, ErrNotSimulated):
			ch.emit(Event{Kind: QueueDeleted, Queue: CleanName(name), Reason: Absent})
			return nil
		case err != nil:
			return err
		case q.kind == Quorum && (ifUnused || ifEmpty):
			flag := map[bool]string{true: "if-unused", false: "if-empty"}[ifUnused]
			return refuse(NotImplemented, "cannot delete "+q.resource()+". queue.delete operations with "+flag+
				" flag set are not supported by quorum queues")
		case ifEmpty && q.ready > 0:
			return refuse(PreconditionFailed, q.resource()+" not empty")
		case ifUnused && q.consumers.len() > 0:
			return refuse(PreconditionFailed, q.resource()+" in use")
		}
		deleted = q.ready
		q.delete(ch.conn.name, "")
		return nil
	})
	return deleted, err
}

// createQueue checks a new queue, whose args spell out its type, and creates it.
func (ch *Channel) createQueue(d Queue, args Table) (*queue, error) {
	b := ch.broker
	if err := checkQueue(b.resource("queue", d.Name), d, args); err != nil {
		return nil, err
	}
	q := &queue{Queue: d, broker: b}
	q.kind, _ = args[QueueTypeArg].(string)
	q.queue = q
	q.policy, q.operatorPolicy = b.firstPolicy(&q.destination, false), b.firstPolicy(&q.destination, true)
	settings := q.effectiveArguments()
	q.settings = settingsOf(settings, q.kind)
	if q.atLeastOnce {
		return nil, errAtLeastOnce
	}
	if q.kind == Quorum {
		q.mechanism = newQuorum(q)
	} else {
		q.mechanism = newClassic(q)
	}
	q.implicit = Binding{Destination: d.Name, Key: d.Name, target: &q.destination}
	q.headTimer = timer{purpose: checkHead, queue: q}
	q.unusedTimer = timer{purpose: expireQueue, queue: q}
	if d.Exclusive {
		q.owner = ch.conn
		ch.conn.exclusive = append(ch.conn.exclusive, q)
	}
	b.queues[d.Name] = q
	b.policyIndex.addSubject(&q.destination)
	b.hold(q.size())
	ch.emit(Event{
		Kind: QueueDeclared, Queue: d.Name, NewQueue: &q.Queue, Settings: settings,
		Policy: cmp.Or(q.policy, q.operatorPolicy).public(), Operator: q.operatorPolicy.public(),
	})
	q.renewLease()
	return q, nil
}

func (ch *Channel) declared(q *queue) QueueStatus {
	ch.lastQueue = q.Name
	if q.kind == Classic {
		q.renewLease()
	}
	return QueueStatus{q.Name, q.ready, q.consumerCount()}
}

// expand replaces the empty name with that of the queue that the channel declared last.
func (ch *Channel) expand(name string) (string, error) {
	name = cmp.Or(name, ch.lastQueue)
	if name == "" {
		return "", refuse(NotFound, "no previously declared queue")
	}
	return name, nil
}

// lookUp finds a queue, and fails unless this channel may use it.
func (ch *Channel) lookUp(name string) (*queue, error) {
	switch q := ch.broker.queues[name]; {
	case len(ch.broker.addresses) > 0 && ch.broker.addresses[name]:
		return nil, NotSimulated("using the address of a direct reply-to as a queue")
	case q == nil:
		return nil, refuse(NotFound, "no "+ch.broker.resource("queue", name))
	case q.Exclusive && q.owner != ch.conn:
		return q, q.locked()
	default:
		return q, nil
	}
}

func (ch *Channel) findQueue(name string) (*queue, error) {
	name, err := ch.expand(name)
	if err != nil {
		return nil, err
	}
	return ch.lookUp(name)
}

func (q *queue) resource() string { return q.broker.resource("queue", q.Name) }

func (q *queue) locked() error {
	return refuse(ResourceLocked, "cannot obtain exclusive access to locked "+q.resource()+
		". It could be originally declared on another connection or the exclusive property value"+
		" does not match that of the original declaration.")
}

// deleteIfAbandoned ends an auto-delete queue that has lost its last consumer.
func (q *queue) deleteIfAbandoned() {
	if q.AutoDelete && q.hadConsumers && q.consumers.len() == 0 {
		q.delete("", AutoDelete)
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
	b.hold(-q.size())
	q.noteTimeout(defaultConsumerTimeout)
	q.expires, q.ackTimeout = NoTTL, defaultConsumerTimeout
	b.timers.remove(&q.headTimer)
	b.timers.remove(&q.unusedTimer)
	b.emit(Event{Kind: QueueDeleted, Client: client, Queue: q.Name, Ready: q.ready, Reason: reason})
	q.discardReady(Deleted)
	consumers := q.consumers.values()
	slices.SortStableFunc(consumers, func(a, b *consumer) int { return cmp.Compare(a.Tag, b.Tag) }) // as a channel tells them
	for _, c := range consumers {
		c.cancel(Deleted)
	}
	b.unbind("", q.incoming.values()...)
}
