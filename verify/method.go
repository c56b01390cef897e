package verify

import (
	"github.com/amqplay/amqplay/broker/wire"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// method returns what a plain step sends on its channel.
func method(s *scenario.Step) wire.Method {
	switch s.Op {
	case scenario.ExchangeDeclare:
		return &wire.ExchangeDeclare{
			Exchange: s.Exchange, Type: s.Type, Passive: s.Passive, Durable: s.Durable, AutoDelete: s.AutoDelete, Internal: s.Internal,
			NoWait: s.NoWait, Arguments: s.Arguments,
		}
	case scenario.ExchangeDelete:
		return &wire.ExchangeDelete{Exchange: s.Exchange, IfUnused: s.IfUnused, NoWait: s.NoWait}
	case scenario.ExchangeBind:
		return &wire.ExchangeBind{Destination: s.Destination, Source: s.Source, RoutingKey: s.RoutingKey, NoWait: s.NoWait, Arguments: s.Arguments}
	case scenario.ExchangeUnbind:
		return &wire.ExchangeUnbind{Destination: s.Destination, Source: s.Source, RoutingKey: s.RoutingKey, NoWait: s.NoWait, Arguments: s.Arguments}
	case scenario.QueueDeclare:
		return &wire.QueueDeclare{
			Queue: s.Queue, Passive: s.Passive, Durable: s.Durable, Exclusive: s.Exclusive, AutoDelete: s.AutoDelete,
			NoWait: s.NoWait, Arguments: s.Arguments,
		}
	case scenario.QueueBind:
		return &wire.QueueBind{Queue: s.Queue, Exchange: s.Exchange, RoutingKey: s.RoutingKey, NoWait: s.NoWait, Arguments: s.Arguments}
	case scenario.QueueUnbind:
		return &wire.QueueUnbind{Queue: s.Queue, Exchange: s.Exchange, RoutingKey: s.RoutingKey, Arguments: s.Arguments}
	case scenario.QueuePurge:
		return &wire.QueuePurge{Queue: s.Queue, NoWait: s.NoWait}
	case scenario.QueueDelete:
		return &wire.QueueDelete{Queue: s.Queue, IfUnused: s.IfUnused, IfEmpty: s.IfEmpty, NoWait: s.NoWait}
	case scenario.Publish:
		return &wire.BasicPublish{Exchange: s.Exchange, RoutingKey: s.RoutingKey, Mandatory: s.Mandatory}
	case scenario.Qos:
		return &wire.BasicQos{PrefetchCount: s.PrefetchCount, Global: s.Global}
	case scenario.Consume:
		return &wire.BasicConsume{
			Queue: s.Queue, ConsumerTag: s.ConsumerTag, NoAck: s.AutoAck, Exclusive: s.Exclusive, NoWait: s.NoWait, Arguments: s.Arguments,
		}
	case scenario.Cancel:
		return &wire.BasicCancel{ConsumerTag: s.ConsumerTag, NoWait: s.NoWait}
	case scenario.Get:
		return &wire.BasicGet{Queue: s.Queue, NoAck: s.AutoAck}
	case scenario.Ack:
		return &wire.BasicAck{DeliveryTag: s.DeliveryTag, Multiple: s.Multiple}
	case scenario.Nack:
		return &wire.BasicNack{DeliveryTag: s.DeliveryTag, Multiple: s.Multiple, Requeue: s.Requeue}
	case scenario.Reject:
		return &wire.BasicReject{DeliveryTag: s.DeliveryTag, Requeue: s.Requeue}
	case scenario.Recover:
		if s.NoWait {
			return &wire.BasicRecoverAsync{Requeue: s.Requeue}
		}
		return &wire.BasicRecover{Requeue: s.Requeue}
	case scenario.ConfirmSelect:
		return &wire.ConfirmSelect{NoWait: s.NoWait}
	}
	return wire.New(wire.Lookup(string(s.Op))) // one that needs no fields
}

func publishing(s *scenario.Step) *sim.Publishing {
	return &sim.Publishing{Properties: s.Properties, Empty: s.EmptyProperties, Body: s.Payload(), Padding: int(s.Padding)}
}

// content returns the message that came with a method.
func content(c *wire.Command, exchange, key string) *sim.Message {
	return &sim.Message{Publishing: sim.Publishing{
		Exchange: exchange, RoutingKey: key, Properties: c.Header.Properties, Empty: c.Header.Empty(), Body: c.Body,
	}}
}
