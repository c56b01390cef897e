package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// patience is how long a predicted event may take before it counts as missing.
const patience = 5 * time.Second

// run is a plan being played on the broker.
//
// The prediction only ever makes it wait longer. Whatever arrives is kept, and
// the broker must fall silent after every step of the scenario.
type run struct {
	broker *Broker
	plan   *plan
	api    *management
	quiet  time.Duration

	clients  map[string]*client
	names    names
	patience time.Duration
	expected int // arrivals that the step in hand should have brought so far

	inbox inbox
	seen  []scenario.Observation
	spans []span // one for each move
}

// span is when a move began, when the broker had answered, and when it was at rest.
type span struct{ sent, answered, rested time.Duration }

// play makes the plan's virtual host, plays the plan there, and removes the host.
func (b *Broker) play(ctx context.Context, p *plan, quiet time.Duration) (r *run, err error) {
	api, err := b.management()
	if err != nil {
		return nil, err
	}
	if _, err := b.Version(ctx); err != nil {
		return nil, err
	}
	// Neither request may be interrupted: a host could appear after its removal.
	steady := context.WithoutCancel(ctx)
	err = api.createVHost(steady, p.vhost, cmp.Or(p.source.DefaultQueueType, sim.Classic))
	if refusal, ok := errors.AsType[*apiError](err); ok && refusal.status == http.StatusUnauthorized {
		return nil, err
	}
	r = &run{broker: b, plan: p, api: api, quiet: quiet, clients: map[string]*client{}, patience: patience}
	r.inbox.arrived = make(chan struct{}, 1)
	defer func() {
		r.disconnect()
		if failure := api.remove(steady, "vhosts", p.vhost); failure != nil {
			err = errors.Join(err, &LeftoverError{p.vhost, failure})
		}
	}()
	if err != nil {
		return r, err
	}
	return r, r.play(ctx)
}

func (r *run) play(ctx context.Context) error {
	// Time counts from the end of the last step, so that a wait is never short. Within
	// a wait, producers and workers keep to their schedule however long they take.
	start := time.Now()
	origin := start
	for i := range r.plan.moves {
		m := &r.plan.moves[i]
		if err := r.sleep(ctx, m.step, origin.Add(m.at)); err != nil {
			return err
		}
		s := span{sent: time.Since(start)}
		if err := r.take(ctx, r.names.toReal(m.command), m.queue); err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("step %d: %w", m.step, err))
		}
		s.answered = time.Since(start)
		r.await(ctx, len(m.want))
		r.names.learn(m.want, &r.inbox)
		if i+1 == len(r.plan.moves) || r.plan.moves[i+1].step != m.step {
			r.rest(ctx, m.step)
			origin = time.Now().Add(-m.at)
		}
		s.rested = time.Since(start)
		r.spans = append(r.spans, s)
	}
	return ctx.Err()
}

func (r *run) sleep(ctx context.Context, step int, until time.Time) error {
	for {
		if r.broker.Progress != nil {
			r.broker.Progress(step)
		}
		if ctx.Err() != nil || time.Until(until) <= 0 {
			return ctx.Err()
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Until(until), time.Second)):
		}
	}
}

// take sends one plain command. predicted is the simulator's name for a queue that it makes.
func (r *run) take(ctx context.Context, s scenario.Step, predicted string) error {
	switch s.Op {
	case scenario.Wait:
		return nil
	case scenario.Restart:
		return r.restart(ctx)
	case scenario.PolicySet, scenario.PolicyClear:
		err := r.api.policy(ctx, r.plan.vhost, &s)
		if refusal, ok := errors.AsType[*apiError](err); ok && refusal.status == sim.BadRequest {
			r.inbox.add(0, scenario.Observation{Event: scenario.PolicyRefused, Code: refusal.status, Text: refusal.reason})
			return nil
		}
		return err
	}
	c := r.clients[s.By()]
	if c == nil {
		c = &client{name: s.By(), inbox: &r.inbox}
		r.clients[c.name] = c
	}
	if err := c.open(r.broker.URL, r.plan.vhost); err != nil {
		return err
	}
	// amqp091-go's calls take no context, but they end with their connection.
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	conn := c.conn
	defer context.AfterFunc(ctx, func() { _ = conn.CloseDeadline(time.Now()) })()
	err := c.send(&s)
	if err == nil && predicted != "" && s.Op == scenario.QueueDeclare {
		r.names.pair(predicted, c.lastQueue)
	}
	return cmp.Or(ctx.Err(), err)
}

func (r *run) restart(ctx context.Context) error {
	for _, c := range r.clients {
		c.deaf.Store(true)
	}
	if err := r.broker.Restart(ctx); err != nil {
		return fmt.Errorf("restarting the broker: %w", err)
	}
	r.disconnect()
	// The command may return before the broker listens again.
	probe := &client{inbox: &r.inbox}
	defer probe.disconnect()
	for deadline := time.Now().Add(timeout); ; time.Sleep(r.quiet) {
		_, err := r.broker.Version(ctx)
		if err = cmp.Or(err, probe.open(r.broker.URL, r.plan.vhost)); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			time.Sleep(20 * r.quiet) // quorum queues elect their leaders
			return err
		}
	}
}

func (r *run) disconnect() {
	for name, c := range r.clients {
		c.disconnect()
		delete(r.clients, name)
	}
}

// await waits for so many more arrivals. Once some have stayed away, the run has
// left the prediction and waits less.
func (r *run) await(ctx context.Context, more int) {
	r.expected += more
	for r.inbox.count() < r.expected {
		if !r.inbox.wait(ctx, r.patience) {
			r.expected, r.patience = r.inbox.count(), 4*r.quiet
		}
	}
}

// rest waits until the broker is silent, and closes the step's part of the transcript.
func (r *run) rest(ctx context.Context, step int) {
	for before := -1; before != r.inbox.count() && ctx.Err() == nil; {
		before = r.inbox.count()
		time.Sleep(r.quiet)
		for _, c := range r.clients {
			c.ping()
		}
	}
	for _, o := range r.inbox.drain() {
		o.Step = step
		r.seen = append(r.seen, r.names.toSimulated(o))
	}
	r.expected = 0
}
