package sim

import (
	"maps"
	"slices"
)

// Restart stops and starts the broker cleanly, in no time. Every connection
// closes. Exchanges, policies and durable queues stay; a classic queue keeps only
// its persistent messages, a quorum queue all. It fails only if the simulation stops.
func (b *Broker) Restart() error {
	if b.halted != nil {
		return b.halted
	}
	b.begin()
	b.emit(Event{Kind: Restarted})

	// Every consumer goes before any message comes back, so that none is delivered again.
	for _, q := range b.queuesByName() {
		for q.consumers.len() > 0 {
			q.consumers.first().cancel(ChannelClosed)
		}
		q.deleteIfAbandoned()
	}
	for _, c := range b.connections.values() {
		b.emit(Event{Kind: Closed, Client: c.name, Reason: Restart})
		c.close()
	}
	b.deliverMail()

	for _, q := range b.queuesByName() {
		if !q.Durable {
			q.delete("", Restart)
		} else if classic, ok := q.mechanism.(*classic); ok {
			classic.dropTransient()
		}
	}
	for _, q := range b.queuesByName() {
		q.hadConsumers = false
		if quorum, ok := q.mechanism.(*quorum); ok {
			quorum.created = b.now
		}
		q.configure(q.settings)
	}
	b.rest()
	return b.halted
}

func (b *Broker) queuesByName() (queues []*queue) {
	for _, name := range slices.Sorted(maps.Keys(b.queues)) {
		queues = append(queues, b.queues[name])
	}
	return queues
}

func (q *classic) dropTransient() {
	var all []*entry
	for q.ready > 0 {
		all = append(all, q.take())
	}
	transient := func(e *entry) bool { return e.message.DeliveryMode != Persistent }
	for _, e := range slices.DeleteFunc(slices.Clone(all), transient) {
		q.push(e)
		q.count(e)
	}
	for _, e := range all {
		if transient(e) {
			q.discard(e, Restart)
		}
	}
}
