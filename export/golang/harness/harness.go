//go:build !wasm

package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"

	amqp "github.com/rabbitmq/amqp091-go"
)

// main stops cleanly on Ctrl-C. All from here on is the same in every replay.
func main() {
	log.SetFlags(0)
	ctl := flag.String("rabbitmqctl", "", "run any policy and restart commands with this `program`, instead of asking you to")
	flag.Parse()
	signal.Ignore(syscall.SIGPIPE) // or "| head" would end it before it has cleaned up
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *ctl)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// run plays the scenario, and cleans up however that ends.
func run(ctx context.Context, ctl string) error {
	address := cmp.Or(os.Getenv("AMQP_URL"), "amqp://guest:guest@localhost:5672/")
	uri, err := amqp.ParseURI(address)
	if err != nil {
		// The parser's error would quote the password.
		return errors.New("AMQP_URL must look like amqp://user:password@host:5672/vhost")
	}
	r := &replay{ctx: ctx, ctl: ctl, address: address, user: uri.Username, vhost: uri.Vhost, clients: map[string]*client{}}
	play(r)
	r.reportExtras()
	if ctx.Err() != nil {
		r.err = errors.New("interrupted")
	}
	return errors.Join(r.err, r.cleanUp())
}

// patience is how long the replay waits for a confirm or a predicted delivery.
const patience = 10 * time.Second

// replay carries out steps. After the first error it skips the rest.
type replay struct {
	ctx                  context.Context
	ctl                  string // the program for what AMQP cannot do, if any
	address, user, vhost string
	clients              map[string]*client
	undo                 []func(*amqp.Channel) error // removes what the replay made
	named                []string                    // the queues that the broker has named
	start                time.Time                   // of the scenario's clock
	due                  time.Duration               // what that clock should read
	refusalExpected      bool
	err                  error
}

// client is one connection with one channel in confirm mode.
type client struct {
	conn      *amqp.Connection
	ch        *amqp.Channel
	closed    chan *amqp.Error
	returns   chan amqp.Return
	consumers map[string]consumer
	received  map[uint64]amqp.Delivery // by its consumers, by tag
	held      []uint64                 // the tags of those that it has yet to settle, oldest first
	sent      int
}

// consumer is a running subscription.
type consumer struct {
	deliveries <-chan amqp.Delivery
	autoAck    bool
}

// open returns a client, with a new connection or channel if it has lost one.
func (r *replay) open(name string) (c *client, err error) {
	if c = r.clients[name]; c == nil {
		c = &client{}
		r.clients[name] = c
	}
	if c.conn == nil || c.conn.IsClosed() {
		properties := amqp.NewConnectionProperties()
		properties.SetClientConnectionName("amqplay replay: " + name)
		conn, err := amqp.DialConfig(r.address, amqp.Config{Properties: properties})
		if err != nil {
			return nil, fmt.Errorf("connect (AMQP_URL names the broker): %w", err)
		}
		c.conn = conn
	}
	if c.ch != nil && !c.ch.IsClosed() {
		return c, nil
	}
	if c.ch, err = c.conn.Channel(); err != nil {
		return nil, fmt.Errorf("open a channel: %w", err)
	}
	c.closed = c.ch.NotifyClose(make(chan *amqp.Error, 1))
	c.returns = c.ch.NotifyReturn(make(chan amqp.Return, 1))
	c.consumers, c.received, c.held = map[string]consumer{}, map[uint64]amqp.Delivery{}, nil
	return c, c.ch.Confirm(false /* no wait */)
}

// do takes one step as a client, and waits until the broker has seen it.
func (r *replay) do(name string, step func(*amqp.Channel) error) {
	expected := r.refusalExpected
	r.refusalExpected = false
	if r.err = cmp.Or(r.err, r.ctx.Err()); r.err != nil {
		return
	}
	c, err := r.open(name)
	if err != nil {
		r.err = err
		return
	}
	if err = step(c.ch); err == nil {
		// An ack has no reply, so a round trip shows whether the broker took it.
		err = exchangeExists(c.ch, "amq.direct")
	}
	if c.ch.IsClosed() {
		if refusal := <-c.closed; refusal != nil && refusal.Server && expected {
			// The broker cuts a long text at a place that depends on the name of the virtual host.
			reason := strings.ReplaceAll(refusal.Reason, " in vhost '"+r.vhost+"'", "")
			r.say("%s was refused: %d %.160s", name, refusal.Code, strings.Join(strings.Fields(reason), " "))
			return
		} else if refusal != nil {
			err = refusal
		}
	}
	if err != nil {
		r.err = fmt.Errorf("%s: %w", name, err)
	}
}

// expectRefusal lets the broker refuse the next step without ending the replay.
func (r *replay) expectRefusal() { r.refusalExpected = true }

// exchangeExists closes the channel with a 404 if the exchange is missing.
func exchangeExists(ch *amqp.Channel, name string) error {
	return ch.ExchangeDeclarePassive(name, amqp.ExchangeDirect, false /* durable */, false /* auto delete */, false /* internal */, false /* no wait */, nil)
}

// reserve fails if any of the names is in use on the broker.
func (r *replay) reserve(queues, exchanges []string) {
	check := func(kind, name string, probe func(*amqp.Channel) error) {
		if r.err != nil {
			return
		}
		c, err := r.open(housekeeper)
		if err != nil {
			r.err = err
			return
		}
		var refusal *amqp.Error
		switch err := probe(c.ch); {
		case err == nil, errors.As(err, &refusal) && refusal.Code == amqp.ResourceLocked:
			r.err = fmt.Errorf("the %s %q exists already, so nothing was done; delete it or use another virtual host", kind, name)
		case refusal == nil || refusal.Code != amqp.NotFound:
			r.err = fmt.Errorf("look for the %s %q: %w", kind, name, err)
		}
	}
	for _, name := range queues {
		check("queue", name, func(ch *amqp.Channel) error {
			_, err := ch.QueueDeclarePassive(name, false /* durable */, false /* auto delete */, false /* exclusive */, false /* no wait */, nil)
			return err
		})
	}
	for _, name := range exchanges {
		check("exchange", name, func(ch *amqp.Channel) error { return exchangeExists(ch, name) })
	}
}

// housekeeper is the client that checks before and cleans up after.
const housekeeper = "(housekeeping)"

// cleanUp closes the clients, which ends their exclusive queues, and removes the rest.
func (r *replay) cleanUp() (err error) {
	for _, c := range r.clients {
		if c.conn != nil && !c.conn.IsClosed() {
			err = errors.Join(err, c.conn.Close())
		}
	}
	for _, undo := range r.undo {
		c, failure := r.open(housekeeper)
		if failure == nil {
			failure = undo(c.ch)
		}
		var refusal *amqp.Error
		if failure != nil && (!errors.As(failure, &refusal) || refusal.Code != amqp.ResourceLocked) {
			err = errors.Join(err, fmt.Errorf("clean up: %w", failure))
		}
	}
	if c := r.clients[housekeeper]; c != nil && c.conn != nil && !c.conn.IsClosed() {
		err = errors.Join(err, c.conn.Close())
	}
	return err
}

// declareExchange declares an exchange, to be deleted at the end.
func (r *replay) declareExchange(name, exchange string, step func(*amqp.Channel) error) {
	r.do(name, func(ch *amqp.Channel) error {
		err := step(ch)
		if err == nil {
			r.undo = append(r.undo, func(ch *amqp.Channel) error {
				return ch.ExchangeDelete(exchange, false /* if unused */, false /* no wait */)
			})
		}
		return err
	})
}

// declareQueue declares a queue, to be deleted at the end.
func (r *replay) declareQueue(name string, step func(*amqp.Channel) (amqp.Queue, error)) {
	r.do(name, func(ch *amqp.Channel) error {
		q, err := step(ch)
		if err == nil && strings.HasPrefix(q.Name, "amq.gen-") && !slices.Contains(r.named, q.Name) {
			r.named = append(r.named, q.Name)
		}
		if err == nil && !strings.HasPrefix(q.Name, "amq.rabbitmq.") {
			r.undo = append(r.undo, func(ch *amqp.Channel) error {
				_, err := ch.QueueDelete(q.Name, false /* if unused */, false /* if empty */, false /* no wait */)
				return err
			})
		}
		return err
	})
}

// serverNamed returns the name of the nth queue that the broker has named.
func (r *replay) serverNamed(n int) string {
	if n > len(r.named) {
		return "" // the replay has failed before
	}
	return r.named[n-1]
}

// inspect prints what a passive declaration counts.
func (r *replay) inspect(name string, step func(*amqp.Channel) (amqp.Queue, error)) {
	r.do(name, func(ch *amqp.Channel) error {
		q, err := step(ch)
		if err == nil {
			r.say("%s counted %d ready, %d consuming", name, q.Messages, q.Consumers)
		}
		return err
	})
}

// discard prints how many messages a purge or a deletion took.
func (r *replay) discard(name string, step func(*amqp.Channel) (int, error)) {
	r.do(name, func(ch *amqp.Channel) error {
		n, err := step(ch)
		if err == nil {
			r.say("%s discarded %d", name, n)
		}
		return err
	})
}

// publish sends a message and waits for its confirm.
func (r *replay) publish(name, exchange, key string, mandatory bool, msg amqp.Publishing) {
	r.do(name, func(ch *amqp.Channel) error {
		confirm, err := ch.PublishWithDeferredConfirmWithContext(r.ctx, exchange, key, mandatory, false /* immediate */, msg)
		if err != nil {
			return fmt.Errorf("publish: %w", err)
		}
		ctx, cancel := context.WithTimeout(r.ctx, patience)
		defer cancel()
		acked, err := confirm.WaitContext(ctx)
		if err != nil {
			return fmt.Errorf("await the confirm: %w", err)
		}
		// An unroutable message is confirmed too, after it has been returned.
		if returns := r.clients[name].returns; len(returns) > 0 {
			back := <-returns
			r.say("%s had %q returned: %d %s", name, back.Body, back.ReplyCode, back.ReplyText)
		}
		if !acked && !ch.IsClosed() {
			r.say("%s had %q nacked", name, msg.Body)
		}
		return nil
	})
}

// number counts the messages of a producer.
func (r *replay) number(name string) int {
	if r.clients[name] == nil {
		r.clients[name] = &client{}
	}
	r.clients[name].sent++
	return r.clients[name].sent
}

// consume starts a consumer.
func (r *replay) consume(name, tag string, autoAck bool, step func(context.Context, *amqp.Channel) (<-chan amqp.Delivery, error)) {
	r.do(name, func(ch *amqp.Channel) error {
		deliveries, err := step(r.ctx, ch)
		r.clients[name].consumers[tag] = consumer{deliveries, autoAck}
		return err
	})
}

// receive waits for what comes to a consumer next, and prints it.
func (r *replay) receive(name, tag string) {
	if r.err != nil {
		return
	}
	c := r.clients[name]
	select {
	case d, open := <-c.consumers[tag].deliveries:
		switch {
		case open && !c.consumers[tag].autoAck:
			c.held = append(c.held, d.DeliveryTag)
			fallthrough
		case open:
			c.received[d.DeliveryTag] = d
			r.say("%s received %s", name, describe(d))
		case r.ctx.Err() != nil:
			r.err = r.ctx.Err()
		case c.ch.IsClosed():
			r.err = fmt.Errorf("%s lost its channel: %w", name, <-c.closed)
		default:
			r.say("%s was cancelled by the broker", name)
		}
	case <-time.After(patience):
		r.err = fmt.Errorf("the playground predicts a delivery to %s here, but none came in %v", name, patience)
	case <-r.ctx.Done():
		r.err = r.ctx.Err()
	}
}

// oldest stands for the tag of the delivery that a client has held longest.
const oldest = math.MaxUint64

// tag spells out oldest.
func (c *client) tag(tag uint64) uint64 {
	if tag == oldest && len(c.held) > 0 {
		return c.held[0]
	}
	return tag
}

// release forgets the deliveries that a client is about to settle, and returns the tag to send.
func (c *client) release(tag uint64, multiple bool) uint64 {
	tag = c.tag(tag)
	c.held = slices.DeleteFunc(c.held, func(t uint64) bool { return t == tag || multiple && (t < tag || tag == 0) })
	return tag
}

// ack tells the broker that a delivery is done with.
func (r *replay) ack(name string, tag uint64, multiple bool) {
	r.do(name, func(ch *amqp.Channel) error { return ch.Ack(r.clients[name].release(tag, multiple), multiple) })
}

// nack gives deliveries back, or up.
func (r *replay) nack(name string, tag uint64, multiple, requeue bool) {
	r.do(name, func(ch *amqp.Channel) error {
		return ch.Nack(r.clients[name].release(tag, multiple), multiple, requeue)
	})
}

// reject gives one delivery back, or up.
func (r *replay) reject(name string, tag uint64, requeue bool) {
	r.do(name, func(ch *amqp.Channel) error { return ch.Reject(r.clients[name].release(tag, false), requeue) })
}

// delivery returns what a client has received under a tag.
func (r *replay) delivery(name string, tag uint64) (d amqp.Delivery) {
	if c := r.clients[name]; c != nil {
		d = c.received[c.tag(tag)]
	}
	return d
}

// move publishes a copy of a delivery, with its x-death header, to a queue.
func (r *replay) move(name string, tag uint64, queue string) {
	d := r.delivery(name, tag)
	r.publish(name, "", queue, false /* mandatory */, amqp.Publishing{
		Headers: d.Headers, ContentType: d.ContentType, ContentEncoding: d.ContentEncoding, DeliveryMode: d.DeliveryMode,
		Priority: d.Priority, CorrelationId: d.CorrelationId, ReplyTo: d.ReplyTo, Expiration: d.Expiration,
		MessageId: d.MessageId, Timestamp: d.Timestamp, Type: d.Type, UserId: d.UserId, AppId: d.AppId, Body: d.Body,
	})
}

// reply answers a delivery with its own body after a prefix.
func (r *replay) reply(name string, tag uint64, prefix string) {
	d := r.delivery(name, tag)
	r.publish(name, "", d.ReplyTo, false /* mandatory */, amqp.Publishing{CorrelationId: d.CorrelationId, Body: append([]byte(prefix), d.Body...)})
}

// showHeld prints the deliveries that a client's consumers have not settled.
func (r *replay) showHeld(name string) {
	if c := r.clients[name]; r.err == nil {
		for _, tag := range c.held {
			r.say("%s still holds %s", name, describe(c.received[tag]))
		}
	}
}

// reportExtras prints the deliveries that the playground did not predict.
func (r *replay) reportExtras() {
	for name, c := range r.clients {
		for _, consumer := range c.consumers {
			for more := true; more; {
				var d amqp.Delivery
				select {
				case d, more = <-consumer.deliveries:
				default:
					more = false
				}
				if more {
					r.say("%s also received %s", name, describe(d))
				}
			}
		}
	}
}

// get takes up to so many messages, and prints them.
func (r *replay) get(name string, times int64, step func(*amqp.Channel) (amqp.Delivery, bool, error)) {
	r.do(name, func(ch *amqp.Channel) error {
		for range times {
			d, ok, err := step(ch)
			if err != nil {
				return err
			}
			if !ok {
				r.say("%s got nothing", name)
				break
			}
			r.say("%s got %s", name, describe(d))
		}
		return nil
	})
}

// drain prints what is left in a queue, in delivery order.
func (r *replay) drain(name, queue string) {
	r.do(name, func(ch *amqp.Channel) error {
		for {
			d, ok, err := ch.Get(queue, true /* auto ack */)
			if !ok {
				return err
			}
			r.say("left in %s: %s", queue, describe(d))
		}
	})
}

// disconnect closes a client's connection.
func (r *replay) disconnect(name string) {
	if c := r.clients[name]; r.err == nil && c != nil && c.conn != nil && !c.conn.IsClosed() {
		r.err = c.conn.Close()
	}
}

// wait moves the scenario's clock. It makes up for the time that steps have taken,
// but never cuts a wait by much.
func (r *replay) wait(d time.Duration) {
	const catchUp = 100 * time.Millisecond
	if behind := time.Since(r.start) - r.due; r.start.IsZero() {
		r.start = time.Now()
	} else if behind > catchUp {
		r.start = r.start.Add(behind - catchUp)
	}
	r.due += d
	r.sleep(time.Until(r.start.Add(r.due)))
}

// rest lets the broker finish work that no reply waits for, such as dead-lettering.
func (r *replay) rest() { r.sleep(50 * time.Millisecond) }

// sleep returns early on Ctrl-C.
func (r *replay) sleep(d time.Duration) {
	if r.err == nil {
		select {
		case <-time.After(d):
		case <-r.ctx.Done():
			r.err = r.ctx.Err()
		}
	}
}

// rabbitmqctl runs a command, or prints it and waits until the user has.
func (r *replay) rabbitmqctl(args ...string) error {
	if r.ctl != "" {
		if output, err := exec.Command(r.ctl, args...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s %s: %w\n%s", r.ctl, args[0], err, output)
		}
		return nil
	}
	command := "rabbitmqctl"
	for _, arg := range args {
		command += " '" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	fmt.Fprintf(os.Stderr, "AMQP cannot do this step. Run the command, then press Enter:\n\n\t%s\n\n", command)
	pressed := make(chan error, 1)
	go func() {
		_, err := keyboard.ReadString('\n')
		pressed <- err
	}()
	select {
	case err := <-pressed:
		if err != nil {
			return fmt.Errorf("wait for Enter (-rabbitmqctl PROGRAM runs the command instead): %w", err)
		}
		return nil
	case <-r.ctx.Done():
		return r.ctx.Err()
	}
}

// keyboard is where the user says that a command has been run.
var keyboard = bufio.NewReader(os.Stdin)

// setPolicy sets a policy, to be cleared at the end. Its pattern has been narrowed
// to the replay's own names.
func (r *replay) setPolicy(kind, name, pattern, applyTo string, priority int64, definition string) {
	if r.err != nil {
		return
	}
	r.err = r.rabbitmqctl("set_"+kind, "--vhost", r.vhost, "--apply-to", applyTo, fmt.Sprint("--priority=", priority), name, pattern, definition)
	// Ctrl-C may come after the command has taken effect.
	if policy := [2]string{kind, name}; (r.err == nil || r.ctx.Err() != nil) && !slices.Contains(policies, policy) {
		policies = append(policies, policy)
		r.undo = append(r.undo, func(*amqp.Channel) error { return r.unsetPolicy(kind, name) })
	}
}

// policies are those that the replay has set and not cleared, by kind and name.
var policies [][2]string

// clearPolicy removes a policy that the replay has set.
func (r *replay) clearPolicy(kind, name string) {
	if r.err == nil {
		r.err = r.unsetPolicy(kind, name)
	}
}

// unsetPolicy does nothing for a policy that is not set.
func (r *replay) unsetPolicy(kind, name string) error {
	i := slices.Index(policies, [2]string{kind, name})
	if i < 0 {
		return nil
	}
	policies = slices.Delete(policies, i, i+1)
	return r.rabbitmqctl("clear_"+kind, "--vhost", r.vhost, name)
}

// restart stops and starts the whole broker, which every other client notices too.
func (r *replay) restart() {
	for _, command := range []string{"stop_app", "start_app"} {
		if r.err == nil {
			r.err = r.rabbitmqctl(command)
		}
	}
}

// say prints a line with the time on the scenario's clock.
func (r *replay) say(format string, args ...any) {
	var at time.Duration
	if !r.start.IsZero() {
		at = time.Since(r.start)
	}
	line := fmt.Sprintf(format, args...)
	for i, name := range r.named { // they differ from run to run
		line = strings.ReplaceAll(line, name, fmt.Sprint("amq.gen-", i+1))
	}
	if strings.ContainsFunc(line, unicode.IsControl) {
		line = fmt.Sprintf("%q", line)
	}
	fmt.Printf("%5.1fs  %s\n", at.Seconds(), line)
}

// describe gives a delivery's body, and what decided its way.
func describe(d amqp.Delivery) string {
	text := fmt.Sprintf("%q", d.Body)
	if d.Priority > 0 {
		text += fmt.Sprint(", priority ", d.Priority)
	}
	if d.Redelivered {
		text += ", redelivered"
	}
	deaths, _ := d.Headers["x-death"].([]any)
	for _, entry := range deaths {
		if death, ok := entry.(amqp.Table); ok {
			text += fmt.Sprintf(", x-death: %v in %v (count %v)", death["reason"], death["queue"], death["count"])
		}
	}
	return text
}
