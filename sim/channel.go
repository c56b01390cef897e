package sim

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
)

// Connection is a client's connection. It owns its exclusive queues.
type Connection struct {
	broker    *Broker
	name      string
	number    uint64
	channels  []*Channel
	exclusive []*queue
	opened    int // channels so far
	closed    bool
}

// Connect opens a connection. Events call it by name.
func (b *Broker) Connect(name string) *Connection {
	b.accepted++
	c := &Connection{broker: b, name: name, number: b.accepted}
	b.connections.add(c.number, c)
	put(&b.named, name, append(b.named[name], c))
	return c
}

// Connection returns the open connection of that name, or nil.
func (b *Broker) Connection(name string) *Connection {
	if named := b.named[name]; len(named) > 0 {
		return named[0]
	}
	return nil
}

// Channels returns the connection's open channels, oldest first.
func (c *Connection) Channels() []*Channel { return slices.Clone(c.channels) }

// IsClosed reports whether the client or the broker has closed the connection.
func (c *Connection) IsClosed() bool { return c.closed }

// Close closes the connection: its unacked messages are requeued and its
// exclusive queues deleted. It fails only if the simulation stops.
func (c *Connection) Close() error {
	if !c.closed {
		c.broker.begin()
		c.broker.emit(Event{Kind: Closed, Client: c.name})
		c.close()
		c.broker.rest()
	}
	return c.broker.halted
}

func (c *Connection) close() {
	c.closed = true
	c.broker.connections.remove(c.number)
	c.broker.named[c.name] = without(c.broker.named[c.name], c)
	for len(c.channels) > 0 {
		c.channels[0].close()
	}
	for _, q := range c.exclusive {
		q.delete("", ChannelClosed)
	}
}

// Channel is an AMQP channel in confirm mode.
type Channel struct {
	broker    *Broker
	conn      *Connection
	closed    bool
	prefetch  uint16 // for consumers yet to start
	lastTag   uint64
	lastQueue string // what an empty queue name stands for

	consumers map[string]*consumer // by tag
	holders   map[holder]*consumer // cancelled ones that still hold messages
	former    map[*queue]uint64    // by the command since which: those that fed a cancelled consumer, and so still notice the channel's end
	notices   map[*queue]notice    // from the quorum queues that it has published to
	unacked   sequence[*entry]     // by delivery tag
	indexes   map[search]*deliveryIndex

	replyQueue   *queue // while it consumes from DirectReplyTo
	number       int
	tickingSince instant
	lastUsed     time.Duration
	ackTimer     timer
}

// Channel opens a channel. On a closed connection, the channel is closed too.
func (c *Connection) Channel() *Channel {
	c.opened++
	ch := &Channel{broker: c.broker, conn: c, closed: c.closed, number: c.opened, tickingSince: c.broker.now, lastUsed: c.broker.now.at}
	ch.ackTimer = timer{purpose: timeOutAck, channel: ch}
	if !c.closed {
		c.channels = append(c.channels, ch)
	}
	return ch
}

// IsClosed reports whether a refusal or the end of its connection has closed the channel.
func (ch *Channel) IsClosed() bool { return ch.closed }

// do runs one command and lets the broker come to rest.
func (ch *Channel) do(command func() error) error {
	b := ch.broker
	switch {
	case b.halted != nil:
		return b.halted
	case ch.closed:
		return ErrClosed
	}
	b.begin()
	ch.wake()
	err := command()
	if refusal, ok := errors.AsType[*Error](err); ok {
		ch.fail(refusal, nil)
	}
	b.rest()
	if b.halted != nil {
		return b.halted
	}
	return err
}

// fail closes the channel over a refusal, unless that has been done.
func (ch *Channel) fail(refusal *Error, m *Message) {
	if ch.closed {
		return
	}
	ch.emit(Event{Kind: Refused, Err: refusal, Message: m})
	if refusal.ClosesConnection() {
		ch.conn.close()
	} else {
		ch.close()
	}
}

func (ch *Channel) emit(e Event) {
	e.Client = ch.conn.name
	ch.broker.emit(e)
}

func (ch *Channel) report(kind Kind, m *Message) *Event {
	e := ch.broker.report(kind, m)
	e.Client = ch.conn.name
	return e
}

// close ends the channel's consumers, then gives each queue back its messages.
func (ch *Channel) close() {
	ch.closed = true
	ch.conn.channels = without(ch.conn.channels, ch)
	var queues []*queue
	held := map[*queue][]*entry{}
	note := func(q *queue, entries ...*entry) {
		if _, seen := held[q]; !seen {
			queues = append(queues, q)
		}
		held[q] = append(held[q], entries...)
	}
	unacked, last := ch.unacked.values(), map[*consumer]*entry{}
	for _, e := range unacked {
		last[e.consumer] = e
	}
	for _, c := range slices.SortedFunc(maps.Values(ch.consumers), func(a, b *consumer) int { return cmp.Compare(a.since, b.since) }) {
		note(c.queue)
		if quorum, ok := c.queue.mechanism.(*quorum); ok {
			quorum.checkGhost(c, last[c])
		}
		c.cancel(ChannelClosed)
	}
	for _, e := range unacked {
		note(e.queue, e)
	}
	for _, q := range slices.SortedFunc(maps.Keys(ch.former), func(a, b *queue) int { return cmp.Compare(ch.former[a], ch.former[b]) }) {
		note(q)
	}
	ch.unacked, ch.indexes = sequence[*entry]{}, nil
	ch.broker.timers.remove(&ch.ackTimer)
	for _, q := range queues {
		q.deleteIfAbandoned()
		q.settle(held[q], abandon)
		q.renewLease()
	}
}

// CleanName drops line breaks from a name, as the broker does when it declares,
// binds or deletes.
func CleanName(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "\n", ""), "\r", "")
}

func checkNotReserved(kind, name string) error {
	if strings.HasPrefix(name, "amq.") {
		return refuse(AccessRefused, kind+" name '"+name+"' contains reserved prefix 'amq.*'")
	}
	return nil
}

// without removes v from list, in place.
func without[T comparable](list []T, v T) []T {
	if i := slices.Index(list, v); i >= 0 {
		return slices.Delete(list, i, i+1)
	}
	return list
}

// put sets an entry of a map that may have yet to be made.
func put[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}
