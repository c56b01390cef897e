package sim

import "time"

// Kind says what an [Event] reports. Each constant lists the fields that it sets.
type Kind string

// Changes to the topology.
const (
	ExchangeDeclared Kind = "exchange.declare" // Client, Exchange, NewExchange
	ExchangeDeleted  Kind = "exchange.delete"  // Exchange; Client or Reason
	QueueDeclared    Kind = "queue.declare"    // Client, Queue, NewQueue
	QueueInspected   Kind = "queue.inspect"    // a passive declaration: Client, Queue, Ready, Consumers
	QueuePurged      Kind = "queue.purge"      // Client, Queue, Ready (before the purge)
	QueueDeleted     Kind = "queue.delete"     // Queue, Ready (before the deletion); Client or Reason
	Bound            Kind = "bind"             // Client, Binding
	Unbound          Kind = "unbind"           // Binding; Client unless one of its ends was deleted
)

// What clients do and are told.
const (
	Subscribed Kind = "consume"   // Client, Queue, ConsumerTag, Prefetch, AutoAck
	Cancelled  Kind = "cancel"    // Client, Queue, ConsumerTag; Reason unless the client asked
	GotNothing Kind = "get-empty" // Client, Queue
	Refused    Kind = "error"     // Client, Err; Message if it was a publish
	Closed     Kind = "close"     // Client
)

// A message's way. All of these set Message, and those with a Queue set Copy
// if the message had entered it.
const (
	Published    Kind = "publish"     // Client, Exchange
	Routed       Kind = "route"       // Exchange, Binding
	Unroutable   Kind = "unroutable"  // Exchange; Client unless it is a dead letter
	Returned     Kind = "return"      // Client, Exchange
	Confirmed    Kind = "confirm"     // Client
	Nacked       Kind = "nack"        // a negative confirm: Client
	Enqueued     Kind = "enqueue"     // Exchange, Queue, Ahead, Ready
	Overdue      Kind = "overdue"     // expired, but still queued: Queue, Head
	Delivered    Kind = "deliver"     // Client, Queue, DeliveryTag, AutoAck, Ready; ConsumerTag, Prefetch, Unacked unless it was a get
	Acked        Kind = "ack"         // Client, Queue, DeliveryTag
	Requeued     Kind = "requeue"     // Client, Queue, Reason
	DeadLettered Kind = "dead-letter" // Queue, Exchange, Reason; Message has the new death
	Dropped      Kind = "drop"        // Queue, Reason; Exchange if the dead-letter exchange is missing
)

// Reason says why a message left its place, or why something was deleted.
type Reason string

// The first three are the reasons of an x-death header.
const (
	Expired       Reason = "expired"
	Rejected      Reason = "rejected"
	MaxLen        Reason = "maxlen"
	Full          Reason = "full"           // a reject-publish queue turned it away
	Cycle         Reason = "cycle"          // a dead letter came round to a queue that it had died in
	Purged        Reason = "purged"         // the queue was purged
	Deleted       Reason = "deleted"        // the queue was deleted
	ChannelClosed Reason = "channel-closed" // the channel or connection that held it closed
	AutoDelete    Reason = "auto-delete"    // its last consumer or binding went
	Unused        Reason = "unused"         // x-expires ran out
)

// Event is one thing that happened in the broker.
type Event struct {
	Kind Kind
	At   time.Duration // on the virtual clock

	Client   string // the connection's name
	Exchange string
	Queue    string
	Message  *Message
	Copy     Copy

	ConsumerTag string
	DeliveryTag uint64
	AutoAck     bool
	Prefetch    uint16
	Unacked     int // what the consumer now holds

	Ready     int // messages that wait in the queue
	Ahead     int // those of them that go first
	Consumers int

	Reason  Reason
	Head    *Message // the message at the head of the queue
	Binding *Binding
	Err     *Error

	NewExchange *Exchange
	NewQueue    *Queue
}

// Copy describes one queue's copy of a message.
type Copy struct {
	Number      uint64        // unique in the broker, rising in order of arrival; 0 if there is no copy
	Entered     time.Duration // when it entered the queue
	TTL         time.Duration // the lower of the message's and the queue's, or NoTTL
	Attempt     int           // deliveries so far, counted across dead-lettering
	QueueTTL    bool          // whether the queue's TTL was the lower
	Priority    uint8         // capped at the queue's maximum
	Redelivered bool
}

// Deadline returns the time at which the copy expires, if it has a TTL.
func (c Copy) Deadline() (at time.Duration, ok bool) {
	return c.Entered + c.TTL, c.Number != 0 && c.TTL != NoTTL
}
