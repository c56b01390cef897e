package scenario

import (
	"maps"
	"slices"
	"strings"
)

// Op names what a step does. Most are AMQP methods.
type Op string

// The ops of the format.
const (
	ExchangeDeclare Op = "exchange.declare"
	ExchangeDelete  Op = "exchange.delete"
	ExchangeBind    Op = "exchange.bind"
	ExchangeUnbind  Op = "exchange.unbind"
	QueueDeclare    Op = "queue.declare"
	QueueBind       Op = "queue.bind"
	QueueUnbind     Op = "queue.unbind"
	QueuePurge      Op = "queue.purge"
	QueueDelete     Op = "queue.delete"
	Publish         Op = "basic.publish"
	Qos             Op = "basic.qos"
	Consume         Op = "basic.consume"
	Cancel          Op = "basic.cancel"
	Get             Op = "basic.get"
	Ack             Op = "basic.ack"
	Nack            Op = "basic.nack"
	Reject          Op = "basic.reject"
	Close           Op = "connection.close"
	PolicySet       Op = "policy.set"
	PolicyClear     Op = "policy.clear"
	Restart         Op = "broker.restart"
	Wait            Op = "wait"
	ProducerStart   Op = "producer.start"
	WorkerStart     Op = "worker.start"
)

const (
	messageFields  = "exchange routing_key mandatory properties generate body body_base64"
	deliveryFields = "delivery_tag message attempt queue"
)

// opFields lists the fields of each op, besides op and client.
var opFields = map[Op]string{
	ExchangeDeclare: "exchange type durable auto_delete internal passive arguments",
	ExchangeDelete:  "exchange if_unused",
	ExchangeBind:    "destination source routing_key arguments",
	ExchangeUnbind:  "destination source routing_key arguments",
	QueueDeclare:    "queue durable exclusive auto_delete passive arguments",
	QueueBind:       "queue exchange routing_key arguments",
	QueueUnbind:     "queue exchange routing_key arguments",
	QueuePurge:      "queue",
	QueueDelete:     "queue if_unused if_empty",
	Publish:         "id " + messageFields,
	Qos:             "prefetch_count",
	Consume:         "queue consumer_tag auto_ack exclusive arguments",
	Cancel:          "consumer_tag",
	Get:             "queue auto_ack count",
	Ack:             deliveryFields + " multiple",
	Nack:            deliveryFields + " multiple requeue",
	Reject:          deliveryFields + " requeue",
	Close:           "",
	PolicySet:       "name pattern apply_to priority definition operator",
	PolicyClear:     "name operator",
	Restart:         "",
	Wait:            "ms",
	ProducerStart:   messageFields + " count every_ms burst vary reconnect_ms",
	WorkerStart:     "queue prefetch_count auto_ack manual work_ms rules reconnect_ms",
}

// Ops returns every op, sorted.
func Ops() []Op { return slices.Sorted(maps.Keys(opFields)) }

// Fields returns the names of the fields that a step with this op may have.
// The caller must not change them.
func (op Op) Fields() []string {
	if names, known := fieldLists[op]; known {
		return names
	}
	return []string{"op", "client"}
}

var fieldLists = func() map[Op][]string {
	lists := map[Op][]string{}
	for op, names := range opFields {
		lists[op] = strings.Fields("op client " + names)
	}
	return lists
}()

// Settles reports whether the op acks, nacks or rejects.
func (op Op) Settles() bool { return op == Ack || op == Nack || op == Reject }
