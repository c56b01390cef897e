package wire

import "fmt"

// Method is a pointer to one of this package's methods, such as a *[BasicPublish].
// Fields that AMQP 0-9-1 only reserves are left out.
type Method interface {
	id() ID
	fields(*codec) // reads or writes them, in their order on the wire
}

// ID is a method's class id in the upper 16 bits, and its method id in the lower.
type ID uint32

// IDOf returns the id of a method.
func IDOf(m Method) ID { return m.id() }

// Name returns a method's name, such as "queue.declare-ok".
func Name(m Method) string { return m.id().Name() }

// Name returns the name of the method, or "" if there is none with this id.
func (id ID) Name() string { return byID[id].name }

func (id ID) String() string { return fmt.Sprintf("{%d,%d}", id>>16, id&0xffff) }

// Lookup returns the id of the method with that name, or 0.
func Lookup(name string) ID { return byName[name] }

// New returns a method whose fields are zero, or nil if there is none with this id.
func New(id ID) Method {
	if k, known := byID[id]; known {
		return k.create()
	}
	return nil
}

// HasContent reports whether a content header and a body follow the method.
func HasContent(m Method) bool {
	switch m.(type) {
	case *BasicPublish, *BasicReturn, *BasicDeliver, *BasicGetOK:
		return true
	}
	return false
}

type kind struct {
	name   string
	create func() Method
}

func entry[T any, M interface {
	*T
	Method
}](name string) kind {
	return kind{name, func() Method { return M(new(T)) }}
}

var byID, byName = func() (map[ID]kind, map[string]ID) {
	ids, names := map[ID]kind{}, map[string]ID{}
	for _, k := range kinds {
		id := k.create().id()
		ids[id], names[k.name] = k, id
	}
	return ids, names
}()

var kinds = []kind{
	entry[ConnectionStart]("connection.start"),
	entry[ConnectionStartOK]("connection.start-ok"),
	entry[ConnectionSecure]("connection.secure"),
	entry[ConnectionSecureOK]("connection.secure-ok"),
	entry[ConnectionTune]("connection.tune"),
	entry[ConnectionTuneOK]("connection.tune-ok"),
	entry[ConnectionOpen]("connection.open"),
	entry[ConnectionOpenOK]("connection.open-ok"),
	entry[ConnectionClose]("connection.close"),
	entry[ConnectionCloseOK]("connection.close-ok"),
	entry[ConnectionBlocked]("connection.blocked"),
	entry[ConnectionUnblocked]("connection.unblocked"),
	entry[ConnectionUpdateSecret]("connection.update-secret"),
	entry[ConnectionUpdateSecretOK]("connection.update-secret-ok"),
	entry[ChannelOpen]("channel.open"),
	entry[ChannelOpenOK]("channel.open-ok"),
	entry[ChannelFlow]("channel.flow"),
	entry[ChannelFlowOK]("channel.flow-ok"),
	entry[ChannelClose]("channel.close"),
	entry[ChannelCloseOK]("channel.close-ok"),
	entry[AccessRequest]("access.request"),
	entry[AccessRequestOK]("access.request-ok"),
	entry[ExchangeDeclare]("exchange.declare"),
	entry[ExchangeDeclareOK]("exchange.declare-ok"),
	entry[ExchangeDelete]("exchange.delete"),
	entry[ExchangeDeleteOK]("exchange.delete-ok"),
	entry[ExchangeBind]("exchange.bind"),
	entry[ExchangeBindOK]("exchange.bind-ok"),
	entry[ExchangeUnbind]("exchange.unbind"),
	entry[ExchangeUnbindOK]("exchange.unbind-ok"),
	entry[QueueDeclare]("queue.declare"),
	entry[QueueDeclareOK]("queue.declare-ok"),
	entry[QueueBind]("queue.bind"),
	entry[QueueBindOK]("queue.bind-ok"),
	entry[QueuePurge]("queue.purge"),
	entry[QueuePurgeOK]("queue.purge-ok"),
	entry[QueueDelete]("queue.delete"),
	entry[QueueDeleteOK]("queue.delete-ok"),
	entry[QueueUnbind]("queue.unbind"),
	entry[QueueUnbindOK]("queue.unbind-ok"),
	entry[BasicQos]("basic.qos"),
	entry[BasicQosOK]("basic.qos-ok"),
	entry[BasicConsume]("basic.consume"),
	entry[BasicConsumeOK]("basic.consume-ok"),
	entry[BasicCancel]("basic.cancel"),
	entry[BasicCancelOK]("basic.cancel-ok"),
	entry[BasicPublish]("basic.publish"),
	entry[BasicReturn]("basic.return"),
	entry[BasicDeliver]("basic.deliver"),
	entry[BasicGet]("basic.get"),
	entry[BasicGetOK]("basic.get-ok"),
	entry[BasicGetEmpty]("basic.get-empty"),
	entry[BasicAck]("basic.ack"),
	entry[BasicReject]("basic.reject"),
	entry[BasicRecoverAsync]("basic.recover-async"),
	entry[BasicRecover]("basic.recover"),
	entry[BasicRecoverOK]("basic.recover-ok"),
	entry[BasicNack]("basic.nack"),
	entry[BasicCredit]("basic.credit"),
	entry[BasicCreditOK]("basic.credit-ok"),
	entry[BasicCreditDrained]("basic.credit-drained"),
	entry[ConfirmSelect]("confirm.select"),
	entry[ConfirmSelectOK]("confirm.select-ok"),
	entry[TxSelect]("tx.select"),
	entry[TxSelectOK]("tx.select-ok"),
	entry[TxCommit]("tx.commit"),
	entry[TxCommitOK]("tx.commit-ok"),
	entry[TxRollback]("tx.rollback"),
	entry[TxRollbackOK]("tx.rollback-ok"),
}
