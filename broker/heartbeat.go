package broker

import (
	"fmt"
	"time"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
)

// RabbitMQ's timeouts.
const (
	handshakeTimeout = 10 * time.Second
	closeTimeout     = 30 * time.Second
	writeTimeout     = 30 * time.Second
)

const (
	// A client is dropped at this tick without a frame from it, which is after two whole heartbeat timeouts.
	silentTicks = 5

	// probeEvery is how often a client that is not being read gets a heartbeat. If it goes,
	// the end of its stream waits behind its frames, so only a write can find that out.
	probeEvery = time.Second
)

// pulse is a connection's one timer. It bounds the handshake, then ticks twice
// in each heartbeat timeout, and at last bounds the closing.
type pulse struct {
	timer   *time.Timer
	timeout time.Duration // of heartbeats; 0 for none
	silent  int           // ticks since the last read
	sent    bool          // a command, since the last tick
}

func (c *conn) tick() {
	c.server.mu.Lock()
	defer c.server.unlock()
	switch {
	case c.state < running:
		c.report(fmt.Sprintf("the handshake was not finished in %v, so the socket is closed.", handshakeTimeout))
		c.hangUp()
	case c.state == running:
		c.beat()
	case c.state == closing && c.out.writing: // which has a timeout of its own
		c.pulse.timer.Reset(closeTimeout)
	default:
		c.hangUp()
	}
}

func (c *conn) beat() {
	p := &c.pulse
	if p.timeout > 0 && !c.paused() {
		p.silent++
	}
	if p.silent >= silentTicks {
		why := fmt.Sprintf("missed heartbeats from client, timeout: %.0fs", p.timeout.Seconds())
		c.report(why + ". " + explain.Advice(&sim.Error{Text: why}))
		c.lose(why)
		return
	}
	if c.unread || p.timeout > 0 && !p.sent {
		c.sendHeartbeat()
	}
	p.sent = false
	c.scheduleBeat()
}

func (c *conn) scheduleBeat() {
	switch p := &c.pulse; {
	case c.unread && (p.timeout == 0 || p.timeout/2 > probeEvery):
		p.timer.Reset(probeEvery)
	case p.timeout > 0:
		p.timer.Reset(p.timeout / 2)
	default:
		p.timer.Stop()
	}
}
