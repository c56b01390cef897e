package sim

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"time"
)

// Version is the RabbitMQ release that the model is checked against.
const Version = "4.2.5"

// Config names what a real broker knows from its environment.
// The zero value is a default installation.
type Config struct {
	VHost  string    // appears in error texts; default "/"
	User   string    // the only accepted user_id; default "guest"
	Origin time.Time // the date at which the clock reads zero; default 2026-01-01 UTC

	// DefaultQueueType is the type of a queue that names none, and that can be of
	// this type; default "classic".
	DefaultQueueType string
}

// Broker is one virtual host with its exchanges, queues and clock.
type Broker struct {
	config      Config
	exchanges   map[string]*exchange
	queues      map[string]*queue
	bindings    map[bindingKey]*Binding
	policies    map[policyID]*policy
	policyIndex *policyIndex
	connections sequence[*Connection]
	named       map[string][]*Connection
	addresses   map[string]bool // every one that direct reply-to has given out

	now      instant
	timers   timers
	hastened bool      // whether a consumer timeout has fallen since the last change of policy
	mail     []arrival // routed messages that their queues have yet to take
	spare    []*entry  // acked, to be used again
	settling []*entry  // room for the deliveries of one ack
	events   journal

	commands uint64 // numbers the commands, to order deadlines that tie
	serial   uint64 // numbers copies, timers and routings
	names    uint64 // numbers server-made names, which so do not depend on the traffic
	accepted uint64 // numbers connections
	copies   int    // in queues, ready or unacked
	memory   memory
	relays   relays
	halted   error
}

// New returns a broker with only the default and amq.* exchanges.
func New(config Config) *Broker {
	config.VHost = cmp.Or(config.VHost, "/")
	config.User = cmp.Or(config.User, "guest")
	config.DefaultQueueType = cmp.Or(config.DefaultQueueType, Classic)
	if config.Origin.IsZero() {
		config.Origin = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	b := &Broker{config: config, exchanges: map[string]*exchange{}, queues: map[string]*queue{}, addresses: map[string]bool{}}
	for _, x := range Predeclared() {
		b.exchanges[x.Name] = newExchange(x)
	}
	return b
}

// Size returns how many message copies the broker holds, ready or unacked.
func (b *Broker) Size() int { return b.copies }

func (b *Broker) next() uint64 {
	b.serial++
	return b.serial
}

// begin starts a command, later than every command before it.
func (b *Broker) begin() {
	b.commands++
	b.now.command, b.relays = b.commands, relays{}
}

// rest lets everything happen that takes no time.
func (b *Broker) rest() {
	b.deliverMail()
	b.fireTimers(b.now)
}

// deliverMail hands routed messages to their queues. On a real broker each queue
// is a process with a mailbox, so a dead letter arrives only after the queue
// that sent it has finished what it was doing.
func (b *Broker) deliverMail() {
	for i := 0; i < len(b.mail) && b.halted == nil; i++ {
		b.mail[i].queue.publish(b.mail[i])
	}
	clear(b.mail)
	b.mail = b.mail[:0]
}

// resource names a queue or an exchange as the broker's errors do.
func (b *Broker) resource(kind, name string) string {
	return kind + " '" + name + "' in vhost '" + b.config.VHost + "'"
}

// randomName stands in for the 22 random characters of a server-made name.
func (b *Broker) randomName() string {
	b.names++
	sum := sha256.Sum256(fmt.Append(nil, b.names))
	return base64.RawURLEncoding.EncodeToString(sum[:16])
}
