package wire

// The methods of the class channel.
//
//nolint:revive // AMQP documents each
type (
	ChannelOpen   struct{}
	ChannelOpenOK struct{}
	ChannelFlow   struct{ Active bool }
	ChannelFlowOK struct{ Active bool }
	ChannelClose  struct {
		ReplyCode uint16
		ReplyText string
		Cause     ID // the method that was refused, or 0
	}
	ChannelCloseOK struct{}
)

func (*ChannelOpen) id() ID    { return 20<<16 | 10 }
func (*ChannelOpenOK) id() ID  { return 20<<16 | 11 }
func (*ChannelFlow) id() ID    { return 20<<16 | 20 }
func (*ChannelFlowOK) id() ID  { return 20<<16 | 21 }
func (*ChannelClose) id() ID   { return 20<<16 | 40 }
func (*ChannelCloseOK) id() ID { return 20<<16 | 41 }

func (*ChannelOpen) fields(c *codec) { c.shortstr(new(string)) }

func (*ChannelOpenOK) fields(c *codec) { c.longstr(new(string)) }

func (m *ChannelFlow) fields(c *codec) { c.bits(&m.Active) }

func (m *ChannelFlowOK) fields(c *codec) { c.bits(&m.Active) }

func (m *ChannelClose) fields(c *codec) {
	c.short(&m.ReplyCode)
	c.shortstr(&m.ReplyText)
	c.long((*uint32)(&m.Cause))
}

func (*ChannelCloseOK) fields(*codec) {}

// The methods of the class access.
//
//nolint:revive // AMQP documents each
type (
	AccessRequest struct {
		Realm                                   string
		Exclusive, Passive, Active, Write, Read bool
	}
	AccessRequestOK struct{ Ticket uint16 }
)

func (*AccessRequest) id() ID   { return 30<<16 | 10 }
func (*AccessRequestOK) id() ID { return 30<<16 | 11 }

func (m *AccessRequest) fields(c *codec) {
	c.shortstr(&m.Realm)
	c.bits(&m.Exclusive, &m.Passive, &m.Active, &m.Write, &m.Read)
}

func (m *AccessRequestOK) fields(c *codec) { c.short(&m.Ticket) }

// The methods of the class confirm.
//
//nolint:revive // AMQP documents each
type (
	ConfirmSelect   struct{ NoWait bool }
	ConfirmSelectOK struct{}
)

func (*ConfirmSelect) id() ID   { return 85<<16 | 10 }
func (*ConfirmSelectOK) id() ID { return 85<<16 | 11 }

func (m *ConfirmSelect) fields(c *codec) { c.bits(&m.NoWait) }

func (*ConfirmSelectOK) fields(*codec) {}

// The methods of the class tx.
//
//nolint:revive // AMQP documents each
type (
	TxSelect     struct{}
	TxSelectOK   struct{}
	TxCommit     struct{}
	TxCommitOK   struct{}
	TxRollback   struct{}
	TxRollbackOK struct{}
)

func (*TxSelect) id() ID     { return 90<<16 | 10 }
func (*TxSelectOK) id() ID   { return 90<<16 | 11 }
func (*TxCommit) id() ID     { return 90<<16 | 20 }
func (*TxCommitOK) id() ID   { return 90<<16 | 21 }
func (*TxRollback) id() ID   { return 90<<16 | 30 }
func (*TxRollbackOK) id() ID { return 90<<16 | 31 }

func (*TxSelect) fields(*codec) {}

func (*TxSelectOK) fields(*codec) {}

func (*TxCommit) fields(*codec) {}

func (*TxCommitOK) fields(*codec) {}

func (*TxRollback) fields(*codec) {}

func (*TxRollbackOK) fields(*codec) {}
