package verify

import (
	"cmp"
	"fmt"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// client is one connection with one channel in confirm mode.
type client struct {
	name  string
	inbox *inbox
	deaf  atomic.Bool // set for a restart, of which a transcript shows nothing

	conn      *amqp.Connection
	channel   *amqp.Channel
	opened    int           // channels so far
	ended     chan struct{} // closed once the channel's end has been noted
	lastQueue string        // what an empty queue name stands for
}

// open connects at the first use, and again after a close.
func (c *client) open(url, vhost string) (err error) {
	if c.channel != nil && !c.channel.IsClosed() {
		return nil
	}
	if c.conn == nil || c.conn.IsClosed() {
		conn, err := amqp.DialConfig(url, amqp.Config{Vhost: vhost, Properties: amqp.Table{"connection_name": "amqplay " + c.name}})
		if err != nil {
			return fmt.Errorf("cannot connect to the broker: %w", err)
		}
		c.conn = conn
	}
	if c.channel, err = c.conn.Channel(); err != nil {
		return err
	}
	c.opened++
	c.lastQueue, c.ended = "", make(chan struct{})
	go c.listen(c.channel.NotifyReturn(make(chan amqp.Return)), c.channel.NotifyCancel(make(chan string)),
		c.channel.NotifyClose(make(chan *amqp.Error, 1)), c.ended)
	return c.channel.Confirm(false)
}

// listen notes what the broker sends unasked, other than deliveries.
func (c *client) listen(returns <-chan amqp.Return, cancels <-chan string, closes <-chan *amqp.Error, ended chan<- struct{}) {
	defer close(ended)
	for {
		select {
		case r, ok := <-returns:
			if !ok {
				returns = nil
				continue
			}
			o := scenario.Observation{Event: scenario.Returned, Code: int(r.ReplyCode), Text: r.ReplyText}
			o.Message = &sim.Message{Publishing: sim.Publishing{Exchange: r.Exchange, RoutingKey: r.RoutingKey, Body: string(r.Body)}}
			o.Complete()
			c.see(0, o)
		case tag, ok := <-cancels:
			if !ok {
				cancels = nil
				continue
			}
			c.see(0, scenario.Observation{Event: scenario.Cancelled, ConsumerTag: tag})
		case refusal := <-closes:
			if refusal != nil {
				c.see(0, scenario.Observation{Event: scenario.Refused, Code: refusal.Code, Text: refusal.Reason})
			}
			return
		}
	}
}

// see notes an observation. channel is the number of the one that a delivery came on, and otherwise 0.
func (c *client) see(channel int, o scenario.Observation) {
	o.Client = c.name
	if !c.deaf.Load() {
		c.inbox.add(channel, o)
	}
}

// ping makes a round trip that changes nothing. What the broker sent before it has then arrived.
func (c *client) ping() {
	if c.channel != nil && c.channel.Flow(true) != nil {
		<-c.ended
	}
}

func (c *client) disconnect() {
	if c.conn != nil {
		c.deaf.Store(true)
		_ = c.conn.CloseDeadline(time.Now().Add(patience)) // it may be closed already
	}
}

// send takes a plain step. A refusal is no error: listen has noted it.
func (c *client) send(s *scenario.Step) error {
	err := c.call(s)
	if err != nil && c.channel.IsClosed() {
		<-c.ended
		return nil
	}
	if s.Op.Settles() {
		c.ping() // these have no answer
	}
	return err
}

func (c *client) call(s *scenario.Step) error {
	ch, args, queue := c.channel, toAMQP(s.Arguments), cmp.Or(s.Queue, c.lastQueue)
	reply := func(event string, q amqp.Queue, err error) error {
		if err == nil {
			c.see(0, scenario.Observation{Event: event, Queue: q.Name, MessageCount: q.Messages, ConsumerCount: q.Consumers})
		}
		return err
	}
	switch s.Op {
	case scenario.ExchangeDeclare:
		if s.Passive {
			return ch.ExchangeDeclarePassive(s.Exchange, s.Type, s.Durable, s.AutoDelete, s.Internal, false, args)
		}
		return ch.ExchangeDeclare(s.Exchange, s.Type, s.Durable, s.AutoDelete, s.Internal, false, args)
	case scenario.ExchangeDelete:
		return ch.ExchangeDelete(s.Exchange, s.IfUnused, false)
	case scenario.ExchangeBind:
		return ch.ExchangeBind(s.Destination, s.RoutingKey, s.Source, false, args)
	case scenario.ExchangeUnbind:
		return ch.ExchangeUnbind(s.Destination, s.RoutingKey, s.Source, false, args)
	case scenario.QueueDeclare:
		if s.Passive {
			q, err := ch.QueueDeclarePassive(s.Queue, s.Durable, s.AutoDelete, s.Exclusive, false, args)
			c.lastQueue = q.Name
			return reply(scenario.DeclareOK, q, err)
		}
		q, err := ch.QueueDeclare(s.Queue, s.Durable, s.AutoDelete, s.Exclusive, false, args)
		c.lastQueue = q.Name
		return err
	case scenario.QueueBind:
		return ch.QueueBind(s.Queue, s.RoutingKey, s.Exchange, false, args)
	case scenario.QueueUnbind:
		return ch.QueueUnbind(s.Queue, s.RoutingKey, s.Exchange, args)
	case scenario.QueuePurge:
		n, err := ch.QueuePurge(s.Queue, false)
		return reply(scenario.PurgeOK, amqp.Queue{Name: queue, Messages: n}, err)
	case scenario.QueueDelete:
		n, err := ch.QueueDelete(s.Queue, s.IfUnused, s.IfEmpty, false)
		return reply(scenario.DeleteOK, amqp.Queue{Name: sim.CleanName(queue), Messages: n}, err)
	case scenario.Publish:
		return c.publish(s)
	case scenario.Qos:
		return ch.Qos(int(s.PrefetchCount), 0, false)
	case scenario.Consume:
		deliveries, err := ch.Consume(s.Queue, s.ConsumerTag, s.AutoAck, s.Exclusive, false, false, args)
		if err == nil {
			go c.receive(c.opened, deliveries)
		}
		return err
	case scenario.Cancel:
		return ch.Cancel(s.ConsumerTag, false)
	case scenario.Get:
		return c.get(s, queue)
	case scenario.Ack:
		return ch.Ack(s.DeliveryTag, s.Multiple)
	case scenario.Nack:
		return ch.Nack(s.DeliveryTag, s.Multiple, s.Requeue)
	case scenario.Reject:
		return ch.Reject(s.DeliveryTag, s.Requeue)
	case scenario.Close:
		return c.conn.Close()
	}
	return fmt.Errorf("%s is not a plain step", s.Op)
}

func (c *client) publish(s *scenario.Step) error {
	confirm, err := c.channel.PublishWithDeferredConfirm(s.Exchange, s.RoutingKey, s.Mandatory, false, publishing(s))
	if err != nil || confirm.Wait() {
		return err
	}
	if c.channel.IsClosed() {
		return amqp.ErrClosed
	}
	o := scenario.Observation{Event: scenario.Nacked}
	o.Message = &sim.Message{Publishing: sim.Publishing{Body: s.Payload()}}
	o.Complete()
	c.see(0, o)
	return nil
}

func (c *client) receive(channel int, deliveries <-chan amqp.Delivery) {
	for d := range deliveries {
		c.see(channel, delivered(scenario.Delivered, &d))
	}
}

func (c *client) get(s *scenario.Step, queue string) error {
	for range max(s.Count, 1) {
		d, ok, err := c.channel.Get(s.Queue, s.AutoAck)
		if err != nil {
			return err
		}
		if !ok {
			c.see(0, scenario.Observation{Event: scenario.GetEmpty, Queue: queue})
			break
		}
		o := delivered(scenario.GetOK, &d)
		o.Queue = queue
		c.see(0, o)
	}
	return nil
}
