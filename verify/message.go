package verify

import (
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

func publishing(s *scenario.Step) amqp.Publishing {
	p := &s.Properties
	m := amqp.Publishing{
		ContentType: p.ContentType, ContentEncoding: p.ContentEncoding, DeliveryMode: p.DeliveryMode, Priority: p.Priority,
		CorrelationId: p.CorrelationID, ReplyTo: p.ReplyTo, Expiration: p.Expiration, MessageId: p.MessageID,
		Type: p.Type, UserId: p.UserID, AppId: p.AppID, Headers: toAMQP(p.Headers), Body: []byte(s.Payload()),
	}
	if p.Timestamp != 0 {
		m.Timestamp = time.Unix(p.Timestamp, 0)
	}
	return m
}

func delivered(event string, d *amqp.Delivery) scenario.Observation {
	p := sim.Properties{
		ContentType: d.ContentType, ContentEncoding: d.ContentEncoding, DeliveryMode: d.DeliveryMode, Priority: d.Priority,
		CorrelationID: d.CorrelationId, ReplyTo: d.ReplyTo, Expiration: d.Expiration, MessageID: d.MessageId,
		Type: d.Type, UserID: d.UserId, AppID: d.AppId, Headers: convert[amqp.Table, sim.Table](d.Headers),
	}
	if !d.Timestamp.IsZero() {
		p.Timestamp = d.Timestamp.Unix()
	}
	o := scenario.Observation{
		Event: event, ConsumerTag: d.ConsumerTag, DeliveryTag: d.DeliveryTag, Redelivered: d.Redelivered, MessageCount: int(d.MessageCount),
	}
	o.Message = &sim.Message{Publishing: sim.Publishing{Exchange: d.Exchange, RoutingKey: d.RoutingKey, Properties: p, Body: string(d.Body)}}
	o.Complete()
	return o
}

func toAMQP(t sim.Table) amqp.Table { return convert[sim.Table, amqp.Table](t) }

// convert copies a table, with the tables inside it, from one package's type to the other's.
func convert[From, To ~map[string]any](table From) To {
	var value func(any) any
	value = func(v any) any {
		switch v := v.(type) {
		case map[string]any:
			return convert[From, To](v)
		case From:
			return convert[From, To](v)
		case int:
			return int64(v) // as the simulator takes it
		case []any:
			list := make([]any, len(v))
			for i := range v {
				list[i] = value(v[i])
			}
			return list
		}
		return v
	}
	converted := make(To, len(table))
	for key, v := range table {
		converted[key] = value(v)
	}
	return converted
}
