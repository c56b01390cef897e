package scenario

import (
	"slices"

	"github.com/google/uuid"

	"github.com/amqplay/amqplay/sim"
)

// client is one connection with one channel in confirm mode.
type client struct {
	name     string
	conn     *sim.Connection
	channel  *sim.Channel
	producer *producer
	worker   *worker
	produced int // by all of its producers, so that no two messages share an id

	producing, working appointment
}

func (r *Run) client(name string) *client {
	if r.clients[name] == nil {
		r.clients[name] = &client{name: name}
	}
	return r.clients[name]
}

// open returns the client's channel, opening it at the first use and again after a close.
func (r *Run) open(c *client) *sim.Channel {
	if c.conn == nil || c.conn.IsClosed() {
		c.conn = r.broker.Connect(c.name)
	}
	if c.channel == nil || c.channel.IsClosed() {
		c.channel = c.conn.Channel()
	}
	return c.channel
}

// interrupt stops the client's producer and worker, as the loss of its channel
// stops a program. Those with a reconnect_ms go on after it.
func (r *Run) interrupt(c *client) {
	if p := c.producer; p != nil {
		r.unbook(p)
		p.connected = false
		if p.ReconnectMs > 0 && p.more() {
			r.book(p, Millis(p.ReconnectMs))
		}
	}
	if w := c.worker; w != nil {
		r.dismiss(w)
		if w.ReconnectMs > 0 {
			r.book(w, Millis(w.ReconnectMs))
		}
	}
}

// dismiss stops a worker, if there is one.
func (r *Run) dismiss(w *worker) {
	if w != nil {
		r.unbook(w)
		r.dropJobs(w, len(w.inbox))
		w.connected = false
	}
}

// send calls the broker's method for a plain step.
func (r *Run) send(c *client, s *Step) (err error) {
	switch s.Op {
	case PolicySet:
		return r.broker.SetPolicy(s.Policy())
	case PolicyClear:
		return r.broker.ClearPolicy(s.Name, s.Operator)
	case Restart:
		return r.broker.Restart()
	}
	switch ch := r.open(c); s.Op {
	case ExchangeDeclare:
		if s.Passive {
			return ch.ExchangeDeclarePassive(s.Exchange)
		}
		return ch.ExchangeDeclare(sim.Exchange{
			Name: s.Exchange, Type: s.Type, Durable: s.Durable, AutoDelete: s.AutoDelete, Internal: s.Internal, Arguments: s.Arguments,
		})
	case ExchangeDelete:
		return ch.ExchangeDelete(s.Exchange, s.IfUnused)
	case ExchangeBind:
		return ch.ExchangeBind(s.Destination, s.RoutingKey, s.Source, s.Arguments)
	case ExchangeUnbind:
		return ch.ExchangeUnbind(s.Destination, s.RoutingKey, s.Source, s.Arguments)
	case QueueDeclare:
		if s.Passive {
			_, err = ch.QueueDeclarePassive(s.Queue)
			return err
		}
		_, err = ch.QueueDeclare(sim.Queue{
			Name: s.Queue, Durable: s.Durable, Exclusive: s.Exclusive, AutoDelete: s.AutoDelete, Arguments: s.Arguments,
		})
	case QueueBind:
		return ch.QueueBind(s.Queue, s.RoutingKey, s.Exchange, s.Arguments)
	case QueueUnbind:
		return ch.QueueUnbind(s.Queue, s.RoutingKey, s.Exchange, s.Arguments)
	case QueuePurge:
		_, err = ch.QueuePurge(s.Queue)
	case QueueDelete:
		_, err = ch.QueueDelete(s.Queue, s.IfUnused, s.IfEmpty)
	case Publish:
		_, err = ch.Publish(r.publishing(s))
	case Qos:
		return ch.Qos(s.PrefetchCount)
	case Consume:
		_, err = ch.Consume(sim.Consumer{
			Queue: s.Queue, Tag: s.ConsumerTag, AutoAck: s.AutoAck, Exclusive: s.Exclusive, Arguments: s.Arguments,
		})
	case Cancel:
		return ch.Cancel(s.ConsumerTag)
	case Get:
		for n, more := uint32(0), true; more && n < max(s.Count, 1); n++ {
			_, more, err = ch.Get(s.Queue, s.AutoAck)
		}
	case Ack:
		return ch.Ack(s.DeliveryTag, s.Multiple)
	case Nack, Reject:
		return ch.Nack(s.DeliveryTag, s.Multiple, s.Requeue)
	case Close:
		return c.conn.Close()
	}
	return err
}

func (r *Run) publishing(s *Step) sim.Publishing {
	p := sim.Publishing{
		ID: s.ID, Exchange: s.Exchange, RoutingKey: s.RoutingKey, Mandatory: s.Mandatory, Properties: s.Properties, Body: s.Payload(),
	}
	if slices.Contains(s.Generate, GenerateMessageID) {
		p.MessageID = uuid.Must(uuid.NewRandomFromReader(stream(r.scenario.Seed, GenerateMessageID, s.ID))).String()
	}
	if slices.Contains(s.Generate, GenerateTimestamp) {
		p.Timestamp = r.broker.Date().Unix()
	}
	return p
}
