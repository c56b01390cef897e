package timeline

import (
	"strings"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// A keeper gives a state the records that it needs, and takes back those that it is done with.
// A record that is made already is its own keeper.
type keeper interface {
	keep(*scenario.Event) *Record
	release(*Record)
}

// apply moves the state past one event.
func (s *State) apply(e *scenario.Event, k keeper) {
	switch {
	case e.Message != nil:
		s.move(e, k)
	case e.Kind == sim.GotNothing:
		s.addSource(s.client(e), e.Queue)
	default:
		s.Revision++
		s.change(k.keep(e))
	}
}

// move takes a message from where it was, and puts it where e says.
func (s *State) move(e *scenario.Event, k keeper) {
	switch e.Kind {
	case sim.Published:
		c := s.client(e)
		c.Sent++
		s.addTarget(c, e.Exchange)
		if rest, own := strings.CutPrefix(e.Message.ID, c.Name); own && strings.HasPrefix(rest, "#") {
			c.Produced, c.Halted = c.Produced+1, false
		}
	case sim.Routed:
		if e.Exchange == "" && !s.Queue(e.Binding.Destination).ViaDefault {
			s.Queue(e.Binding.Destination).ViaDefault = true
			s.Revision++
		}
	case sim.Enqueued:
		s.enqueue(k.keep(e))
	case sim.Overdue:
		s.Queue(e.Queue).lapse(&e.Event)
	case sim.Requeued, sim.Retained:
		s.lift(e, k)
		s.enqueue(k.keep(e))
	case sim.Delivered:
		s.lift(e, k)
		s.deliver(e, k)
	case scenario.Working:
		s.client(e).Working = k.keep(e)
	case sim.Acked:
		s.lift(e, k)
		if e.Reason != scenario.Moved {
			s.Done.add(e, k)
		}
	case sim.DeadLettered:
		s.lift(e, k)
	case sim.Dropped, sim.Unroutable:
		s.lift(e, k)
		s.Lost.add(e, k)
	case sim.Refused:
		c := s.client(e)
		s.addTarget(c, e.Message.Exchange)
		c.close()
		s.Lost.add(e, k)
	}
}

func (s *State) enqueue(r *Record) {
	q := s.Queue(r.Queue)
	lanes := len(q.Lanes)
	q.add(r)
	q.head, s.messages, s.Revision = r.Head, s.messages+1, s.Revision+len(q.Lanes)-lanes
}

func (s *State) deliver(e *scenario.Event, k keeper) {
	c := s.client(e)
	s.addSource(c, e.Queue)
	if e.AutoAck {
		s.Done.add(e, k)
		return
	}
	c.Held = append(c.Held, k.keep(e))
	s.Queue(e.Queue).Unacked++
	s.messages++
}

// lift takes the copy, if there is one, from the client that holds it or else from its queue.
func (s *State) lift(e *scenario.Event, k keeper) {
	if e.Copy.Number == 0 {
		return
	}
	q := s.Queue(e.Queue)
	q.head, s.messages = e.Head, s.messages-1
	if e.Client == "" || e.Kind == sim.Delivered {
		at := e.Copy.Position
		if e.Kind == sim.Retained {
			at = e.From
		}
		k.release(q.remove(e.Copy.Number, at))
		return
	}
	c := s.Client(e.Client)
	var delivery *Record
	c.Held, delivery = c.held.take(c.Held, e)
	if delivery.Index > q.Declared.Index { // not from a deleted namesake
		q.Unacked--
	}
	k.release(delivery)
	if c.Working != nil && c.Working.Copy.Number == e.Copy.Number {
		k.release(c.Working)
		c.Working = nil
	}
}

func (t *Tail) add(e *scenario.Event, k keeper) {
	t.Count++
	if len(t.Latest) == TailLength {
		k.release(t.Latest[0])
		t.Latest = t.Latest[:copy(t.Latest, t.Latest[1:])]
	}
	t.Latest = append(t.Latest, k.keep(e))
}

// change applies a record that is about no message.
func (s *State) change(r *Record) {
	switch r.Kind {
	case sim.ExchangeDeclared:
		x := ensure(&s.Exchanges, &s.exchanges, r.Exchange)
		*x = Exchange{Exchange: *r.NewExchange, Declared: r}
		x.Alternate, _ = x.Arguments[sim.AlternateExchangeArg].(string)
	case sim.ExchangeDeleted:
		s.Exchange(r.Exchange).Deleted = true
	case sim.QueueDeclared:
		q := ensure(&s.Queues, &s.queues, r.Queue)
		*q = Queue{Queue: *r.NewQueue, Declared: r, Settings: r.Settings, Traits: r.Traits, Policy: r.Policy, Operator: r.Operator, Lanes: q.Lanes, ViaDefault: q.ViaDefault}
	case sim.QueueDeleted:
		if q := s.Queue(r.Queue); q != nil && !q.Deleted {
			q.Deleted, q.Deletion = true, r
		}
	case sim.Configured:
		if q := s.Queue(r.Queue); q != nil {
			q.Settings, q.Traits, q.Policy, q.Operator = r.Settings, r.Traits, r.Policy, r.Operator
		} else {
			x := s.Exchange(r.Exchange)
			x.Alternate, _ = r.Settings[sim.AlternateExchangeArg].(string)
			x.Policy = r.Policy
		}
	case sim.Bound:
		s.Bindings = append(s.Bindings, Binding{Binding: r.Binding, Declared: r})
	case sim.Unbound:
		s.bindings.find(s.Bindings, r.Binding).Deleted = true
	case sim.PolicySet, sim.PolicyCleared:
		s.Policies, _ = s.policies.take(s.Policies, &r.Event)
		if r.Kind == sim.PolicySet {
			s.Policies = append(s.Policies, r)
		}
	default:
		s.changeClient(r)
	}
}

func (s *State) changeClient(r *Record) {
	switch r.Kind {
	case scenario.Started:
		c := s.client(&r.Event)
		c.Starts = append(c.Starts, r)
		if r.Definition.Op == scenario.ProducerStart {
			c.Producer, c.Produced, c.Halted = r, 0, false
			if r.Definition.Exchange+r.Definition.RoutingKey != "" { // or else it is not connected yet
				s.addTarget(c, r.Definition.Exchange)
			}
		} else {
			c.Worker = r
			s.addSource(c, r.Definition.Queue)
		}
	case sim.Subscribed:
		c := s.client(&r.Event)
		c.Subscriptions = append(c.Subscriptions, r)
		s.addSource(c, r.Queue)
	case sim.Cancelled:
		c := s.Client(r.Client)
		c.Subscriptions, _ = c.subscriptions.take(c.Subscriptions, &r.Event)
	case sim.Refused, sim.Closed:
		if c := s.Client(r.Client); c != nil {
			c.close()
		}
	}
}

func (c *Client) close() { c.Closed, c.Halted, c.Working = true, true, nil }

// client returns the client that acts in e.
func (s *State) client(e *scenario.Event) *Client {
	c := s.Client(e.Client)
	if c == nil {
		c = ensure(&s.Clients, &s.clients, e.Client)
		c.Name = e.Client
	}
	c.Closed = false
	return c
}

func (s *State) addTarget(c *Client, exchange string) {
	if !c.targets.contains(c.Targets, exchange) {
		c.Targets, s.links, s.Revision = append(c.Targets, exchange), s.links+1, s.Revision+1
	}
}

func (s *State) addSource(c *Client, queue string) {
	if !c.sources.contains(c.Sources, queue) {
		c.Sources, s.links, s.Revision = append(c.Sources, queue), s.links+1, s.Revision+1
	}
}
