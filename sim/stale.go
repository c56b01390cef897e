package sim

import "slices"

// A real channel keeps some state for each queue that it has used, by name, until it hears that the queue
// is gone. A quorum queue tells that only to its publishers and to those who consume or hold its
// messages. Any other channel is left with stale state, and fails on a new queue of another type.

// acquaintance is what a channel remembers of a queue that may not tell it of its end.
type acquaintance struct {
	kind   *queueType
	number uint64 // the queue's
	told   bool   // whether it is sure to hear of the end, or has
}

// meet precedes a get, a consume or a publish.
func (ch *Channel) meet(q *queue, publishes bool) error {
	known, found := ch.acquaintances[q.Name]
	if found && known.number == q.number && (known.told || !publishes) {
		return nil
	}
	if found && known.kind != q.kind && ch.staleKind(q.Name) != nil {
		return errInternal
	}
	delete(ch.acquaintances, q.Name)
	if q.kind.addressedByName {
		if len(ch.acquaintances) >= maxAcquaintances {
			clear(ch.acquaintances)
		}
		put(&ch.acquaintances, q.Name, acquaintance{q.kind, q.number, publishes})
	}
	return nil
}

// staleKind returns the type of the queue of that name whose end the channel would not hear of, or has not, or else nil.
func (ch *Channel) staleKind(name string) *queueType {
	known := ch.acquaintances[name]
	if known.kind == nil || known.told || slices.ContainsFunc(ch.held(), func(e *entry) bool { return e.queue.number == known.number }) {
		return nil
	}
	return known.kind
}

// maxAcquaintances bounds memory that no limit counts. Beyond it, a channel only fails less often than a real one.
const maxAcquaintances = 256

// meetAll is meet for each queue on a way.
func (ch *Channel) meetAll(w way) error {
	for _, h := range w.hops {
		if h.queue != nil && !h.deleted() {
			if err := ch.meet(h.queue, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// hearOfEnd notes that the channel has been told of q's deletion.
func (ch *Channel) hearOfEnd(q *queue) {
	if ch.acquaintances[q.Name].number == q.number {
		delete(ch.acquaintances, q.Name)
	}
}
