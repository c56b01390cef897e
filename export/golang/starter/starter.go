package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// main stops cleanly on Ctrl-C. From here on, nothing depends on the scenario.
func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// dial connects to AMQP_URL, under a name that the management UI shows.
func dial(name string) (*amqp.Connection, error) {
	url := cmp.Or(os.Getenv("AMQP_URL"), "amqp://guest:guest@localhost:5672/")
	if _, err := amqp.ParseURI(url); err != nil { // this error would quote the password
		return nil, errors.New("AMQP_URL must look like amqp://user:password@host:5672/vhost")
	}
	properties := amqp.NewConnectionProperties()
	properties.SetClientConnectionName(name)
	conn, err := amqp.DialConfig(url, amqp.Config{Properties: properties})
	if err != nil {
		return nil, fmt.Errorf("connect to AMQP_URL: %w", err)
	}
	return conn, nil
}

// group runs tasks side by side. The first to fail stops the others.
type group struct {
	ctx    context.Context
	cancel context.CancelFunc
	tasks  sync.WaitGroup
	once   sync.Once
	err    error
}

// newGroup returns a group that also stops when ctx ends.
func newGroup(ctx context.Context) *group {
	ctx, cancel := context.WithCancel(ctx)
	return &group{ctx: ctx, cancel: cancel}
}

// start adds a task.
func (g *group) start(task func(context.Context) error) {
	g.tasks.Add(1)
	go func() {
		defer g.tasks.Done()
		if err := task(g.ctx); err != nil && g.ctx.Err() == nil {
			g.once.Do(func() { g.err = err })
			g.cancel()
		}
	}()
}

// wait returns the first failure, once every task has ended.
func (g *group) wait() error {
	g.tasks.Wait()
	g.cancel()
	return g.err
}

// consumer describes a subscription. An error from handle stops the program.
type consumer struct {
	queue, tag         string
	prefetch           int // the most unacked deliveries; 0 is no limit
	autoAck, exclusive bool
	arguments          amqp.Table
	handle             func(context.Context, amqp.Delivery) error
}

// consume subscribes at once, on a channel of its own, and handles deliveries in a task.
func (g *group) consume(conn *amqp.Connection, c consumer) error {
	ch, err := conn.Channel()
	if err != nil {
		return fmt.Errorf("open a channel: %w", err)
	}
	closed := ch.NotifyClose(make(chan *amqp.Error, 1))
	if err := ch.Qos(c.prefetch, 0 /* prefetch size */, false /* global */); err != nil {
		return fmt.Errorf("set the prefetch: %w", err)
	}
	deliveries, err := ch.ConsumeWithContext(g.ctx, c.queue, c.tag, c.autoAck, c.exclusive, false /* no local */, false /* no wait */, c.arguments)
	if err != nil {
		return fmt.Errorf("consume from %q: %w", c.queue, err)
	}
	g.start(func(ctx context.Context) error {
		for d := range deliveries {
			// On Ctrl-C the delivery in hand is finished, and the broker takes back the unacked rest.
			if ctx.Err() != nil && !c.autoAck {
				return nil
			}
			if err := c.handle(context.WithoutCancel(ctx), d); err != nil {
				return fmt.Errorf("handle a delivery from %q: %w", c.queue, err)
			}
		}
		if ch.IsClosed() {
			return fmt.Errorf("the channel for %q closed: %w", c.queue, cmp.Or(<-closed, amqp.ErrClosed))
		}
		return fmt.Errorf("the broker cancelled the consumer of %q", c.queue)
	})
	return nil
}

// publisher sends one message at a time, so that a return belongs to the last one.
type publisher struct {
	mu      sync.Mutex
	ch      *amqp.Channel
	returns chan amqp.Return
	closed  chan *amqp.Error
}

// newPublisher opens a channel in confirm mode.
func newPublisher(conn *amqp.Connection) (*publisher, error) {
	ch, err := conn.Channel()
	if err != nil {
		return nil, fmt.Errorf("open a channel: %w", err)
	}
	if err := ch.Confirm(false /* no wait */); err != nil {
		return nil, fmt.Errorf("ask for confirms: %w", err)
	}
	return &publisher{ch: ch, returns: ch.NotifyReturn(make(chan amqp.Return, 1)), closed: ch.NotifyClose(make(chan *amqp.Error, 1))}, nil
}

// errNotTaken marks a message that the broker nacked or returned.
var errNotTaken = errors.New("the broker did not take the message")

// publish returns nil once the broker has taken responsibility for the message.
func (p *publisher) publish(ctx context.Context, exchange, key string, mandatory bool, msg amqp.Publishing) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	confirm, err := p.ch.PublishWithDeferredConfirmWithContext(ctx, exchange, key, mandatory, false /* immediate */, msg)
	if err != nil {
		return fmt.Errorf("publish: %w", err)
	}
	wait, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	switch acked, err := confirm.WaitContext(wait); {
	case err != nil:
		return fmt.Errorf("await the confirm: %w", err)
	case len(p.returns) > 0: // an unroutable message is confirmed too
		return fmt.Errorf("%w: %s", errNotTaken, (<-p.returns).ReplyText)
	case acked:
		return nil
	case p.ch.IsClosed():
		return fmt.Errorf("publish: %w", cmp.Or(<-p.closed, amqp.ErrClosed))
	}
	return errNotTaken
}

// send publishes, and only logs a message that the broker did not take.
func (p *publisher) send(ctx context.Context, exchange, key string, mandatory bool, msg amqp.Publishing) error {
	err := p.publish(ctx, exchange, key, mandatory, msg)
	if errors.Is(err, errNotTaken) {
		log.Printf("exchange %q, key %q: %v", exchange, key, err) // retry or store it here if it must not be lost
		return nil
	}
	return err
}

// move publishes a copy of a delivery, with its x-death header, to a queue. It
// leaves out UserId, which the broker checks against this connection's user.
func (p *publisher) move(ctx context.Context, d amqp.Delivery, queue string) error {
	return p.publish(ctx, "", queue, true /* mandatory */, amqp.Publishing{
		Headers: d.Headers, ContentType: d.ContentType, ContentEncoding: d.ContentEncoding, DeliveryMode: d.DeliveryMode,
		Priority: d.Priority, CorrelationId: d.CorrelationId, ReplyTo: d.ReplyTo, Expiration: d.Expiration,
		MessageId: d.MessageId, Timestamp: d.Timestamp, Type: d.Type, AppId: d.AppId, Body: d.Body,
	})
}

// reply answers a request, if it asks for an answer.
func (p *publisher) reply(ctx context.Context, d amqp.Delivery, answer []byte) error {
	if d.ReplyTo == "" {
		return nil
	}
	return p.send(ctx, "", d.ReplyTo, false /* mandatory */, amqp.Publishing{CorrelationId: d.CorrelationId, Body: answer})
}

// userID returns the user of AMQP_URL, the only UserId that the broker accepts.
func userID() string {
	uri, _ := amqp.ParseURI(os.Getenv("AMQP_URL")) // dial has checked it
	return cmp.Or(uri.Username, "guest")
}

// pause returns early when ctx ends.
func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// xDeath returns the entries of a delivery's x-death header, newest first.
func xDeath(d amqp.Delivery) (entries []amqp.Table) {
	list, _ := d.Headers["x-death"].([]any)
	for _, item := range list {
		if entry, ok := item.(amqp.Table); ok {
			entries = append(entries, entry)
		}
	}
	return entries
}

// deaths counts how often a message has been dead-lettered from a queue.
func deaths(d amqp.Delivery, queue string) (n int64) {
	for _, entry := range xDeath(d) {
		if count, _ := entry["count"].(int64); entry["queue"] == queue {
			n += count
		}
	}
	return n
}

// diedIn reports whether a message was last dead-lettered from a queue.
func diedIn(d amqp.Delivery, queue string) bool {
	entries := xDeath(d)
	return len(entries) > 0 && entries[0]["queue"] == queue
}

// attempts is in memory and only grows. It serves the scenario's made-up failures.
var attempts sync.Map

// countAttempt returns how often a queue has delivered this message here, from 1.
func countAttempt(queue string, d amqp.Delivery) int64 {
	count, _ := attempts.LoadOrStore([3]string{queue, d.MessageId, string(d.Body)}, new(atomic.Int64))
	return count.(*atomic.Int64).Add(1)
}

// finished is in memory and only grows. In production, store each id in the same
// transaction as the result of the work.
var finished sync.Map

// isDuplicate reports whether the consumer has finished a message with this id.
func isDuplicate(d amqp.Delivery) bool {
	_, found := finished.Load([2]string{d.ConsumerTag, d.MessageId})
	return found && d.MessageId != ""
}

// remember records that the consumer has finished a message.
func remember(d amqp.Delivery) { finished.Store([2]string{d.ConsumerTag, d.MessageId}, true) }
