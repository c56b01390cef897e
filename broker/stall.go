package broker

import (
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// maxUnsent is how many deliveries may wait for a channel's socket, as in RabbitMQ. Then classic queues keep
// their messages or give them to others, so a slow consumer neither hoards a queue nor, with auto-ack, loses it.
const maxUnsent = 200

// countUnsent follows a delivery, which may have joined the backlog.
func (c *conn) countUnsent(number uint16, m *sim.Message) {
	ch, n := c.channels[number], len(c.out.backlog)
	if ch == nil || n == 0 || c.out.backlog[n-1].message != m || c.out.backlog[n-1].counted != nil {
		return
	}
	c.out.backlog[n-1].counted = ch
	ch.unsent++
	if ch.unsent >= maxUnsent && !ch.stalled {
		ch.stalled = true
		c.host.engine.Stall(sim.Address{Client: c.name, Channel: number})
	}
}

// countSent follows an item's leaving the backlog.
func (c *conn) countSent(o outgoing) {
	ch := o.counted
	if ch == nil {
		return
	}
	ch.unsent--
	if ch.unsent == 0 && ch.stalled && c.state == running && c.channels[o.channel] == ch {
		c.host.caughtUp = append(c.host.caughtUp, sim.Address{Client: c.name, Channel: o.channel})
		c.host.touch()
	}
}

func (v *VHost) endStalls() {
	for len(v.caughtUp) > 0 {
		at := pop(&v.caughtUp)
		v.stamp()
		c := v.conns[at.Client]
		if c == nil {
			continue
		}
		if ch := c.channels[at.Channel]; ch != nil && ch.stalled && ch.unsent == 0 {
			ch.stalled = false
			v.take(&scenario.Step{Op: scenario.Stall, Client: at.Client, Channel: at.Channel})
		}
	}
}
