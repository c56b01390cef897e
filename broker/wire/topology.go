package wire

import "github.com/amqplay/amqplay/sim"

// The methods of the class exchange.
//
//nolint:revive // AMQP documents each
type (
	ExchangeDeclare struct {
		Exchange, Type                                 string
		Passive, Durable, AutoDelete, Internal, NoWait bool
		Arguments                                      sim.Table
	}
	ExchangeDeclareOK struct{}
	ExchangeDelete    struct {
		Exchange         string
		IfUnused, NoWait bool
	}
	ExchangeDeleteOK struct{}
	ExchangeBind     struct {
		Destination, Source, RoutingKey string
		NoWait                          bool
		Arguments                       sim.Table
	}
	ExchangeBindOK struct{}
	ExchangeUnbind struct {
		Destination, Source, RoutingKey string
		NoWait                          bool
		Arguments                       sim.Table
	}
	ExchangeUnbindOK struct{}
)

func (*ExchangeDeclare) id() ID   { return 40<<16 | 10 }
func (*ExchangeDeclareOK) id() ID { return 40<<16 | 11 }
func (*ExchangeDelete) id() ID    { return 40<<16 | 20 }
func (*ExchangeDeleteOK) id() ID  { return 40<<16 | 21 }
func (*ExchangeBind) id() ID      { return 40<<16 | 30 }
func (*ExchangeBindOK) id() ID    { return 40<<16 | 31 }
func (*ExchangeUnbind) id() ID    { return 40<<16 | 40 }
func (*ExchangeUnbindOK) id() ID  { return 40<<16 | 51 }

func (m *ExchangeDeclare) fields(c *codec) {
	c.short(new(uint16))
	c.shortstr(&m.Exchange)
	c.shortstr(&m.Type)
	c.bits(&m.Passive, &m.Durable, &m.AutoDelete, &m.Internal, &m.NoWait)
	c.table(&m.Arguments)
}

func (*ExchangeDeclareOK) fields(*codec) {}

func (m *ExchangeDelete) fields(c *codec) {
	c.short(new(uint16))
	c.shortstr(&m.Exchange)
	c.bits(&m.IfUnused, &m.NoWait)
}

func (*ExchangeDeleteOK) fields(*codec) {}

func (m *ExchangeBind) fields(c *codec) {
	c.short(new(uint16))
	c.shortstr(&m.Destination)
	c.shortstr(&m.Source)
	c.shortstr(&m.RoutingKey)
	c.bits(&m.NoWait)
	c.table(&m.Arguments)
}

func (*ExchangeBindOK) fields(*codec) {}

func (m *ExchangeUnbind) fields(c *codec) {
	c.short(new(uint16))
	c.shortstr(&m.Destination)
	c.shortstr(&m.Source)
	c.shortstr(&m.RoutingKey)
	c.bits(&m.NoWait)
	c.table(&m.Arguments)
}

func (*ExchangeUnbindOK) fields(*codec) {}

// The methods of the class queue.
//
//nolint:revive // AMQP documents each
type (
	QueueDeclare struct {
		Queue                                           string
		Passive, Durable, Exclusive, AutoDelete, NoWait bool
		Arguments                                       sim.Table
	}
	QueueDeclareOK struct {
		Queue                       string
		MessageCount, ConsumerCount uint32
	}
	QueueBind struct {
		Queue, Exchange, RoutingKey string
		NoWait                      bool
		Arguments                   sim.Table
	}
	QueueBindOK struct{}
	QueuePurge  struct {
		Queue  string
		NoWait bool
	}
	QueuePurgeOK struct{ MessageCount uint32 }
	QueueDelete  struct {
		Queue                     string
		IfUnused, IfEmpty, NoWait bool
	}
	QueueDeleteOK struct{ MessageCount uint32 }
	QueueUnbind   struct {
		Queue, Exchange, RoutingKey string
		Arguments                   sim.Table
	}
	QueueUnbindOK struct{}
)

func (*QueueDeclare) id() ID   { return 50<<16 | 10 }
func (*QueueDeclareOK) id() ID { return 50<<16 | 11 }
func (*QueueBind) id() ID      { return 50<<16 | 20 }
func (*QueueBindOK) id() ID    { return 50<<16 | 21 }
func (*QueuePurge) id() ID     { return 50<<16 | 30 }
func (*QueuePurgeOK) id() ID   { return 50<<16 | 31 }
func (*QueueDelete) id() ID    { return 50<<16 | 40 }
func (*QueueDeleteOK) id() ID  { return 50<<16 | 41 }
func (*QueueUnbind) id() ID    { return 50<<16 | 50 }
func (*QueueUnbindOK) id() ID  { return 50<<16 | 51 }

func (m *QueueDeclare) fields(c *codec) {
	c.short(new(uint16))
	c.shortstr(&m.Queue)
	c.bits(&m.Passive, &m.Durable, &m.Exclusive, &m.AutoDelete, &m.NoWait)
	c.table(&m.Arguments)
}

func (m *QueueDeclareOK) fields(c *codec) {
	c.shortstr(&m.Queue)
	c.long(&m.MessageCount)
	c.long(&m.ConsumerCount)
}

func (m *QueueBind) fields(c *codec) {
	c.short(new(uint16))
	c.shortstr(&m.Queue)
	c.shortstr(&m.Exchange)
	c.shortstr(&m.RoutingKey)
	c.bits(&m.NoWait)
	c.table(&m.Arguments)
}

func (*QueueBindOK) fields(*codec) {}

func (m *QueuePurge) fields(c *codec) {
	c.short(new(uint16))
	c.shortstr(&m.Queue)
	c.bits(&m.NoWait)
}

func (m *QueuePurgeOK) fields(c *codec) { c.long(&m.MessageCount) }

func (m *QueueDelete) fields(c *codec) {
	c.short(new(uint16))
	c.shortstr(&m.Queue)
	c.bits(&m.IfUnused, &m.IfEmpty, &m.NoWait)
}

func (m *QueueDeleteOK) fields(c *codec) { c.long(&m.MessageCount) }

func (m *QueueUnbind) fields(c *codec) {
	c.short(new(uint16))
	c.shortstr(&m.Queue)
	c.shortstr(&m.Exchange)
	c.shortstr(&m.RoutingKey)
	c.table(&m.Arguments)
}

func (*QueueUnbindOK) fields(*codec) {}
