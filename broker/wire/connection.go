package wire

import "github.com/amqplay/amqplay/sim"

// The methods of the class connection.
//
//nolint:revive // AMQP documents each
type (
	ConnectionStart struct {
		VersionMajor, VersionMinor uint8
		ServerProperties           sim.Table
		Mechanisms, Locales        string
	}
	ConnectionStartOK struct {
		ClientProperties            sim.Table
		Mechanism, Response, Locale string
	}
	ConnectionSecure   struct{ Challenge string }
	ConnectionSecureOK struct{ Response string }
	ConnectionTune     struct {
		ChannelMax uint16
		FrameMax   uint32
		Heartbeat  uint16
	}
	ConnectionTuneOK struct {
		ChannelMax uint16
		FrameMax   uint32
		Heartbeat  uint16
	}
	ConnectionOpen   struct{ VirtualHost string }
	ConnectionOpenOK struct{}
	ConnectionClose  struct {
		ReplyCode uint16
		ReplyText string
		Cause     ID // the method that was refused, or 0
	}
	ConnectionCloseOK        struct{}
	ConnectionBlocked        struct{ Reason string }
	ConnectionUnblocked      struct{}
	ConnectionUpdateSecret   struct{ NewSecret, Reason string }
	ConnectionUpdateSecretOK struct{}
)

func (*ConnectionStart) id() ID          { return 10<<16 | 10 }
func (*ConnectionStartOK) id() ID        { return 10<<16 | 11 }
func (*ConnectionSecure) id() ID         { return 10<<16 | 20 }
func (*ConnectionSecureOK) id() ID       { return 10<<16 | 21 }
func (*ConnectionTune) id() ID           { return 10<<16 | 30 }
func (*ConnectionTuneOK) id() ID         { return 10<<16 | 31 }
func (*ConnectionOpen) id() ID           { return 10<<16 | 40 }
func (*ConnectionOpenOK) id() ID         { return 10<<16 | 41 }
func (*ConnectionClose) id() ID          { return 10<<16 | 50 }
func (*ConnectionCloseOK) id() ID        { return 10<<16 | 51 }
func (*ConnectionBlocked) id() ID        { return 10<<16 | 60 }
func (*ConnectionUnblocked) id() ID      { return 10<<16 | 61 }
func (*ConnectionUpdateSecret) id() ID   { return 10<<16 | 70 }
func (*ConnectionUpdateSecretOK) id() ID { return 10<<16 | 71 }

func (m *ConnectionStart) fields(c *codec) {
	c.octet(&m.VersionMajor)
	c.octet(&m.VersionMinor)
	c.table(&m.ServerProperties)
	c.longstr(&m.Mechanisms)
	c.longstr(&m.Locales)
}

func (m *ConnectionStartOK) fields(c *codec) {
	c.table(&m.ClientProperties)
	c.shortstr(&m.Mechanism)
	c.longstr(&m.Response)
	c.shortstr(&m.Locale)
}

func (m *ConnectionSecure) fields(c *codec) { c.longstr(&m.Challenge) }

func (m *ConnectionSecureOK) fields(c *codec) { c.longstr(&m.Response) }

func (m *ConnectionTune) fields(c *codec) {
	c.short(&m.ChannelMax)
	c.long(&m.FrameMax)
	c.short(&m.Heartbeat)
}

func (m *ConnectionTuneOK) fields(c *codec) {
	c.short(&m.ChannelMax)
	c.long(&m.FrameMax)
	c.short(&m.Heartbeat)
}

func (m *ConnectionOpen) fields(c *codec) {
	c.shortstr(&m.VirtualHost)
	c.shortstr(new(string))
	c.octet(new(uint8))
}

func (*ConnectionOpenOK) fields(c *codec) { c.shortstr(new(string)) }

func (m *ConnectionClose) fields(c *codec) {
	c.short(&m.ReplyCode)
	c.shortstr(&m.ReplyText)
	c.long((*uint32)(&m.Cause))
}

func (*ConnectionCloseOK) fields(*codec) {}

func (m *ConnectionBlocked) fields(c *codec) { c.shortstr(&m.Reason) }

func (*ConnectionUnblocked) fields(*codec) {}

func (m *ConnectionUpdateSecret) fields(c *codec) {
	c.longstr(&m.NewSecret)
	c.shortstr(&m.Reason)
}

func (*ConnectionUpdateSecretOK) fields(*codec) {}
