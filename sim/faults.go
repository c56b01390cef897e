package sim

import "slices"

// In these corners the broker loses track of its own state. The model does not
// follow it there, and stops the run so as not to be silently wrong.

// checkSuccessor follows the settling of e, whose queue is deleted. A channel sends that
// to whichever queue has the name now, where the id may be that of another message.
func (q *queue) checkSuccessor(e *entry) {
	next := q.broker.queues[q.Name]
	mistaken := func(o *entry) bool {
		if o.queue != next || o.id != e.id || next.kind != q.kind {
			return false
		}
		if q.kind == Classic {
			return o.Lane == e.Lane && (next.maxPriority > 0) == (q.maxPriority > 0)
		}
		return o.consumer != nil && e.consumer != nil && o.consumer.Tag == e.consumer.Tag
	}
	if next != nil && slices.ContainsFunc(e.channel.unacked, mistaken) {
		q.broker.halted = NotSimulated("settling a delivery of a deleted queue, which RabbitMQ takes for one of the new queue of that name")
	}
}

// checkGhost precedes the loss of c's channel. If c is yielding to another consumer
// and its last message passes the delivery limit, the broker makes it active again.
func (q *quorum) checkGhost(c *consumer) {
	if q.active != c || !q.yielding || q.deliveryLimit < 0 {
		return
	}
	held := slices.DeleteFunc(slices.Clone(c.channel.unacked), func(e *entry) bool { return e.consumer != c })
	if len(held) > 0 && held[len(held)-1].returns >= q.deliveryLimit {
		q.broker.halted = NotSimulated("the loss of a yielding single active consumer whose last message is at the delivery limit")
	}
}

// checkDeadLetterKey precedes the use of a key that the broker never measured.
func (q *queue) checkDeadLetterKey() {
	if CheckShort("", q.deadLetterKey) != nil {
		q.broker.halted = NotSimulated("a dead-letter routing key of more than 255 bytes, which RabbitMQ cannot deliver")
	}
}
