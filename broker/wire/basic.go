package wire

import "github.com/amqplay/amqplay/sim"

// The methods of the class basic.
//
//nolint:revive // AMQP documents each
type (
	BasicQos struct {
		PrefetchSize  uint32
		PrefetchCount uint16
		Global        bool
	}
	BasicQosOK   struct{}
	BasicConsume struct {
		Queue, ConsumerTag                string
		NoLocal, NoAck, Exclusive, NoWait bool
		Arguments                         sim.Table
	}
	BasicConsumeOK struct{ ConsumerTag string }
	BasicCancel    struct {
		ConsumerTag string
		NoWait      bool
	}
	BasicCancelOK struct{ ConsumerTag string }
	BasicPublish  struct {
		Exchange, RoutingKey string
		Mandatory, Immediate bool
	}
	BasicReturn struct {
		ReplyCode                       uint16
		ReplyText, Exchange, RoutingKey string
	}
	BasicDeliver struct {
		ConsumerTag          string
		DeliveryTag          uint64
		Redelivered          bool
		Exchange, RoutingKey string
	}
	BasicGet struct {
		Queue string
		NoAck bool
	}
	BasicGetOK struct {
		DeliveryTag          uint64
		Redelivered          bool
		Exchange, RoutingKey string
		MessageCount         uint32
	}
	BasicGetEmpty struct{}
	BasicAck      struct {
		DeliveryTag uint64
		Multiple    bool
	}
	BasicReject struct {
		DeliveryTag uint64
		Requeue     bool
	}
	BasicRecoverAsync struct{ Requeue bool }
	BasicRecover      struct{ Requeue bool }
	BasicRecoverOK    struct{}
	BasicNack         struct {
		DeliveryTag       uint64
		Multiple, Requeue bool
	}
	BasicCredit struct {
		ConsumerTag string
		Credit      uint32
		Drain       bool
	}
	BasicCreditOK      struct{ Available uint32 }
	BasicCreditDrained struct {
		ConsumerTag   string
		CreditDrained uint32
	}
)

func (*BasicQos) id() ID           { return 60<<16 | 10 }
func (*BasicQosOK) id() ID         { return 60<<16 | 11 }
func (*BasicConsume) id() ID       { return 60<<16 | 20 }
func (*BasicConsumeOK) id() ID     { return 60<<16 | 21 }
func (*BasicCancel) id() ID        { return 60<<16 | 30 }
func (*BasicCancelOK) id() ID      { return 60<<16 | 31 }
func (*BasicPublish) id() ID       { return 60<<16 | 40 }
func (*BasicReturn) id() ID        { return 60<<16 | 50 }
func (*BasicDeliver) id() ID       { return 60<<16 | 60 }
func (*BasicGet) id() ID           { return 60<<16 | 70 }
func (*BasicGetOK) id() ID         { return 60<<16 | 71 }
func (*BasicGetEmpty) id() ID      { return 60<<16 | 72 }
func (*BasicAck) id() ID           { return 60<<16 | 80 }
func (*BasicReject) id() ID        { return 60<<16 | 90 }
func (*BasicRecoverAsync) id() ID  { return 60<<16 | 100 }
func (*BasicRecover) id() ID       { return 60<<16 | 110 }
func (*BasicRecoverOK) id() ID     { return 60<<16 | 111 }
func (*BasicNack) id() ID          { return 60<<16 | 120 }
func (*BasicCredit) id() ID        { return 60<<16 | 200 }
func (*BasicCreditOK) id() ID      { return 60<<16 | 201 }
func (*BasicCreditDrained) id() ID { return 60<<16 | 202 }

func (m *BasicQos) fields(c *codec) {
	c.long(&m.PrefetchSize)
	c.short(&m.PrefetchCount)
	c.bits(&m.Global)
}

func (*BasicQosOK) fields(*codec) {}

func (m *BasicConsume) fields(c *codec) {
	c.short(new(uint16))
	c.shortstr(&m.Queue)
	c.shortstr(&m.ConsumerTag)
	c.bits(&m.NoLocal, &m.NoAck, &m.Exclusive, &m.NoWait)
	c.table(&m.Arguments)
}

func (m *BasicConsumeOK) fields(c *codec) { c.shortstr(&m.ConsumerTag) }

func (m *BasicCancel) fields(c *codec) {
	c.shortstr(&m.ConsumerTag)
	c.bits(&m.NoWait)
}

func (m *BasicCancelOK) fields(c *codec) { c.shortstr(&m.ConsumerTag) }

func (m *BasicPublish) fields(c *codec) {
	c.short(new(uint16))
	c.shortstr(&m.Exchange)
	c.shortstr(&m.RoutingKey)
	c.bits(&m.Mandatory, &m.Immediate)
}

func (m *BasicReturn) fields(c *codec) {
	c.short(&m.ReplyCode)
	c.shortstr(&m.ReplyText)
	c.shortstr(&m.Exchange)
	c.shortstr(&m.RoutingKey)
}

func (m *BasicDeliver) fields(c *codec) {
	c.shortstr(&m.ConsumerTag)
	c.longlong(&m.DeliveryTag)
	c.bits(&m.Redelivered)
	c.shortstr(&m.Exchange)
	c.shortstr(&m.RoutingKey)
}

func (m *BasicGet) fields(c *codec) {
	c.short(new(uint16))
	c.shortstr(&m.Queue)
	c.bits(&m.NoAck)
}

func (m *BasicGetOK) fields(c *codec) {
	c.longlong(&m.DeliveryTag)
	c.bits(&m.Redelivered)
	c.shortstr(&m.Exchange)
	c.shortstr(&m.RoutingKey)
	c.long(&m.MessageCount)
}

func (*BasicGetEmpty) fields(c *codec) { c.shortstr(new(string)) }

func (m *BasicAck) fields(c *codec) {
	c.longlong(&m.DeliveryTag)
	c.bits(&m.Multiple)
}

func (m *BasicReject) fields(c *codec) {
	c.longlong(&m.DeliveryTag)
	c.bits(&m.Requeue)
}

func (m *BasicRecoverAsync) fields(c *codec) { c.bits(&m.Requeue) }

func (m *BasicRecover) fields(c *codec) { c.bits(&m.Requeue) }

func (*BasicRecoverOK) fields(*codec) {}

func (m *BasicNack) fields(c *codec) {
	c.longlong(&m.DeliveryTag)
	c.bits(&m.Multiple, &m.Requeue)
}

func (m *BasicCredit) fields(c *codec) {
	c.shortstr(&m.ConsumerTag)
	c.long(&m.Credit)
	c.bits(&m.Drain)
}

func (m *BasicCreditOK) fields(c *codec) { c.long(&m.Available) }

func (m *BasicCreditDrained) fields(c *codec) {
	c.shortstr(&m.ConsumerTag)
	c.long(&m.CreditDrained)
}
