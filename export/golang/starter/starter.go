package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// main stops cleanly on Ctrl-C. From here on, nothing depends on the scenario.
func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends it at once
	if err := run(ctx); err != nil {
		log.Fatal(err)
	}
}

// dial connects to AMQP_URL, under a name that the management UI shows.
func dial(ctx context.Context, name string) (*amqp.Connection, error) {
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
	go watch(ctx, conn, conn.NotifyBlocked(make(chan amqp.Blocking, 2)))
	return conn, nil
}

// watch logs when the broker stops reading from a connection. No call on it returns
// meanwhile, so it is dropped if ctx ends.
func watch(ctx context.Context, conn *amqp.Connection, blocks <-chan amqp.Blocking) {
	for b := range blocks {
		log.Printf("the broker blocks publishing: %q", b.Reason)
		select {
		case next, open := <-blocks:
			if open && !next.Active {
				log.Print("the broker takes messages again")
			}
		case <-ctx.Done():
			_ = conn.CloseDeadline(time.Now()) // it can only time out
		}
	}
}

// hangUp closes a connection. Close would wait for ever on a broker that does not answer.
func hangUp(conn *amqp.Connection) {
	if err := conn.CloseDeadline(time.Now().Add(5 * time.Second)); err != nil && !errors.Is(err, amqp.ErrClosed) {
		log.Printf("close the connection: %v", err)
	}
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
	stop    <-chan struct{}
}

// newPublisher opens a channel in confirm mode. It tries no message again once ctx has ended.
func newPublisher(ctx context.Context, conn *amqp.Connection) (*publisher, error) {
	ch, err := conn.Channel()
	if err != nil {
		return nil, fmt.Errorf("open a channel: %w", err)
	}
	if err := ch.Confirm(false /* no wait */); err != nil {
		return nil, fmt.Errorf("ask for confirms: %w", err)
	}
	return &publisher{
		ch: ch, returns: ch.NotifyReturn(make(chan amqp.Return, 1)), closed: ch.NotifyClose(make(chan *amqp.Error, 1)), stop: ctx.Done(),
	}, nil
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

// insist publishes to a queue until the broker takes the message, while the delivery behind
// it stays unacked. A requeue would bring that straight back, and use up its delivery limit.
func (p *publisher) insist(ctx context.Context, queue string, mandatory bool, msg amqp.Publishing) error {
	for delay := time.Second; ; delay = min(2*delay, 30*time.Second) {
		err := p.publish(ctx, "", queue, mandatory, msg)
		if !errors.Is(err, errNotTaken) {
			return err
		}
		log.Printf("queue %q: %v; trying again in %v", queue, err, delay)
		select {
		case <-time.After(delay):
		case <-p.stop:
			return err
		}
	}
}

// move publishes a copy of a delivery, with its x-death header, to a queue. It leaves
// out what the broker would act on again: Expiration, UserId and the CC header.
func (p *publisher) move(ctx context.Context, d amqp.Delivery, queue string) error {
	delete(d.Headers, "CC")
	return p.insist(ctx, queue, true /* mandatory */, amqp.Publishing{
		Headers: d.Headers, ContentType: d.ContentType, ContentEncoding: d.ContentEncoding, DeliveryMode: d.DeliveryMode,
		Priority: d.Priority, CorrelationId: d.CorrelationId, ReplyTo: d.ReplyTo,
		MessageId: d.MessageId, Timestamp: d.Timestamp, Type: d.Type, AppId: d.AppId, Body: d.Body,
	})
}

// reply answers a request, if it asks for an answer. Whoever asked may have gone.
func (p *publisher) reply(ctx context.Context, d amqp.Delivery, answer []byte) error {
	if d.ReplyTo == "" {
		return nil
	}
	return p.insist(ctx, d.ReplyTo, false /* mandatory */, amqp.Publishing{CorrelationId: d.CorrelationId, Body: answer})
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

// tally counts by digest, and forgets a count after 100,000 others at the earliest.
type tally struct {
	mu         sync.Mutex
	young, old map[[sha256.Size]byte]int64
}

// add adds n to the count of a key, and returns the sum.
func (t *tally) add(n int64, key ...string) int64 {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", key))
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.young == nil || len(t.young) == 100_000 {
		t.young, t.old = map[[sha256.Size]byte]int64{}, t.young
	}
	t.young[digest] = max(t.young[digest], t.old[digest]) + n
	return t.young[digest]
}

// attempts serves the scenario's made-up failures.
var attempts tally

// countAttempt returns how often a queue has delivered this message here, from 1.
func countAttempt(queue string, d amqp.Delivery) int64 {
	body := sha256.Sum256(d.Body)
	return attempts.add(1, queue, d.MessageId, string(body[:]))
}

// finished has only the latest ids. In production, store each in the same
// transaction as the result of the work.
var finished tally

// isDuplicate reports whether the consumer has finished a message with this id.
func isDuplicate(d amqp.Delivery) bool {
	return d.MessageId != "" && finished.add(0, d.ConsumerTag, d.MessageId) > 0
}

// remember records that the consumer has finished a message.
func remember(d amqp.Delivery) { finished.add(1, d.ConsumerTag, d.MessageId) }
