package sim

// In a few corners the broker loses track of its own state. The model does not follow it
// there, and gives up so as not to be silently wrong.

// giveUp stops the run. A [Config.Tolerant] broker says so, and goes on as if nothing were amiss.
func (b *Broker) giveUp(err error) {
	switch {
	case b.config.Tolerant:
		b.emit(Event{Kind: Unsimulated, Detail: err.Error()})
	case b.halted == nil:
		b.halted = err
	}
}

// checkSuccessor follows the settling of e, whose queue is deleted. A channel sends that
// to whichever queue has the name now, where the id may be that of another message.
func (q *queue) checkSuccessor(e *entry) {
	next := q.broker.queues[q.Name]
	if next == nil || next.kind != q.kind || (next.maxPriority > 0) != (q.maxPriority > 0) {
		return
	}
	name := next.mechanism.alias(e)
	if _, mistaken := e.channel.find(search{alias: true}, description{alias: name}); mistaken && name != (alias{}) {
		q.broker.giveUp(NotSimulated("settling a delivery of a deleted queue, which RabbitMQ takes for one of the new queue of that name"))
	}
}

// alias is how a channel names a delivery to a queue. It is zero for one that cannot be mistaken.
type alias struct {
	queue    *queue
	id       uint64
	lane     Lane
	consumer string
}

// checkDeadLetterKey precedes the use of a key that the broker never measured.
func (q *queue) checkDeadLetterKey() {
	if CheckShort("", q.deadLetterKey) != nil {
		q.broker.giveUp(NotSimulated("a dead-letter routing key of more than 255 bytes, which RabbitMQ cannot deliver"))
	}
}
