package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
)

const (
	hoardSize    = 50 // unacked messages that show a missing prefetch to matter
	loopAttempts = 20 // deliveries of one message, after which a quorum queue would give up
)

func (t *traffic) observeConsumers(r *scenario.Event) {
	channel := sim.Address{Client: r.Client, Channel: r.Channel}
	switch {
	case r.Kind == sim.PrefetchSet && r.Consumers > 0:
		t.late[channel] = r.Prefetch
	case r.Kind == sim.Subscribed:
		delete(t.late, channel) // it was meant for this one
		if q := t.of(r.Queue); !r.AutoAck {
			if q.limits == nil {
				q.limits = map[sim.Address]uint16{}
			}
			q.limits[channel] = r.Prefetch
			if r.Prefetch == 0 && !r.Global {
				q.unlimited = sight(r)
			}
		}
	case r.Kind == sim.PrefetchSet && r.Global:
		t.shared[channel] = r.Prefetch > 0
	case r.Kind == sim.Delivered && r.Prefetch == 0 && r.Unacked >= hoardSize:
		if q := t.of(r.Queue); r.Unacked > q.hoard.unacked {
			q.hoard = sight(r)
		}
	case r.Kind == sim.Requeued && r.Copy.Attempt >= loopAttempts:
		if q := t.of(r.Queue); r.Copy.Attempt > q.looping.attempt {
			q.looping = sight(r)
		}
	}
}

func (q subject) checkConsumers() {
	if !q.checkLatePrefetch() {
		q.checkMissingPrefetch()
	}
	if q.looping.seen && q.Traits.DeliveryLimit < 0 {
		q.report("requeue-loop",
			fmt.Sprintf("%s went back to %s after %d deliveries. The queue has no delivery limit, so a message that always fails comes back for ever.",
				explain.Name(q.looping.id), q.name, q.looping.attempt),
			"Reject it without requeue and give the queue a dead-letter exchange, or use a quorum queue with a delivery limit.")
	}
}

// checkLatePrefetch reports whether it has found a basic.qos that came after a consumer of the queue.
func (q subject) checkLatePrefetch() bool {
	for _, channel := range slices.SortedFunc(maps.Keys(q.limits), func(a, b sim.Address) int {
		return cmp.Or(cmp.Compare(a.Client, b.Client), cmp.Compare(a.Channel, b.Channel))
	}) {
		if prefetch := q.traffic.late[channel]; prefetch > 0 && prefetch != q.limits[channel] {
			q.report("prefetch-too-late",
				fmt.Sprintf("%s set a prefetch of %d after it began to consume from %s, so it does not apply to that consumer.", explain.Name(channel.Client), prefetch, q.name),
				"Call basic.qos before basic.consume.")
			return true
		}
	}
	return false
}

func (q subject) checkMissingPrefetch() {
	const fix = "Call basic.qos with a prefetch count before basic.consume: 1 for long tasks, some tens for quick ones."
	switch sub := q.unlimited; {
	case !sub.seen || q.traffic.shared[sim.Address{Client: sub.client, Channel: sub.channel}]:
	case q.Traits.Strict(): // checkPrefetch has more to say
	case q.hoard.seen:
		q.report("no-prefetch-limit",
			fmt.Sprintf("%s has no prefetch limit, and held %s unacked messages of %s at once. They fill its memory, and no other consumer can have them.",
				explain.Name(q.hoard.client), explain.Thousands(q.hoard.unacked), q.name), fix)
	case q.traffic.program && !q.Exclusive:
		q.report("no-prefetch-limit",
			fmt.Sprintf("%s consumes from %s with manual acks and no prefetch limit. It is sent a backlog all at once, which leaves nothing for a consumer that joins to help.",
				explain.Name(sub.client), q.name), fix)
	}
}
