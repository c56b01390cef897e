package sim

// In these corners the broker loses track of its own state. The model does not
// follow it there, and stops the run so as not to be silently wrong.

// checkSuccessor follows the settling of e, whose queue is deleted. A channel sends that
// to whichever queue has the name now, where the id may be that of another message.
func (q *queue) checkSuccessor(e *entry) {
	next := q.broker.queues[q.Name]
	if next == nil || next.kind != q.kind || (next.maxPriority > 0) != (q.maxPriority > 0) || q.kind == Quorum && e.consumer == nil {
		return
	}
	if _, mistaken := e.channel.find(search{alias: true}, description{alias: e.alias(next)}); mistaken {
		q.broker.halted = NotSimulated("settling a delivery of a deleted queue, which RabbitMQ takes for one of the new queue of that name")
	}
}

// alias is how a channel names a delivery to a queue.
type alias struct {
	queue    *queue
	id       uint64
	lane     Lane   // in a classic queue
	consumer string // in a quorum queue; empty after a get
}

func (e *entry) alias(to *queue) alias {
	a := alias{queue: to, id: e.id}
	if to.kind == Classic {
		a.lane = e.Lane
	} else if e.consumer != nil {
		a.consumer = e.consumer.Tag
	}
	return a
}

// checkGhost precedes the loss of c's channel. If c is yielding to another consumer
// and its last message passes the delivery limit, the broker makes it active again.
func (q *quorum) checkGhost(c *consumer, last *entry) {
	if q.active == c && q.yielding && q.deliveryLimit >= 0 && last != nil && last.returns >= q.deliveryLimit {
		q.broker.halted = NotSimulated("the loss of a yielding single active consumer whose last message is at the delivery limit")
	}
}

// checkDeadLetterKey precedes the use of a key that the broker never measured.
func (q *queue) checkDeadLetterKey() {
	if CheckShort("", q.deadLetterKey) != nil {
		q.broker.halted = NotSimulated("a dead-letter routing key of more than 255 bytes, which RabbitMQ cannot deliver")
	}
}
