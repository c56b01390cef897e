package sim

import (
	"errors"
	"slices"
)

// Confirmation is the broker's answer to a publish.
type Confirmation struct {
	// Ack is false if a full queue refused the message. A message that no queue
	// gets is acked all the same.
	Ack bool
	// Returned is true if the message was mandatory and no queue got it.
	Returned bool
}

// arrival is a routed message on its way into a queue.
type arrival struct {
	queue    *queue
	message  *Message
	share    *share
	exchange string   // the last one that it passed
	from     *Channel // nil for a dead letter
}

// Publish routes a message and returns its publisher confirm.
func (ch *Channel) Publish(p Publishing) (confirm Confirmation, err error) {
	err = ch.do(func() error {
		b := ch.broker
		x, m, err := ch.checkPublish(&p)
		if err != nil {
			if refusal, ok := errors.AsType[*Error](err); ok {
				m = &Message{Publishing: p}
				m.weigh()
				ch.fail(refusal, m)
			}
			return err
		}
		m.weigh()
		b.use(m.size)
		ch.report(Published, m).Exchange = x.Name
		reached := b.route(x, m, ch)

		// Take this message's arrivals out, so that the dead letters which they
		// cause come after all of them and cannot touch the confirm.
		routed := len(b.mail)
		confirm = Confirmation{Ack: true, Returned: !reached && p.Mandatory}
		for i := range routed {
			confirm.Ack = b.mail[i].queue.publish(b.mail[i]) && confirm.Ack
		}
		b.mail = slices.Delete(b.mail, 0, routed)

		if confirm.Returned {
			ch.report(Returned, m).Exchange = x.Name
		}
		if confirm.Ack {
			ch.report(Confirmed, m)
		} else {
			ch.report(Nacked, m)
		}
		return nil
	})
	return confirm, err
}

func (ch *Channel) checkPublish(p *Publishing) (*exchange, *Message, error) {
	b := ch.broker
	x, err := b.findExchange(p.Exchange)
	switch {
	case err != nil:
		return nil, nil, err
	case x.Internal:
		return nil, nil, refuse(AccessRefused, "cannot publish to internal "+b.resource("exchange", x.Name))
	case p.ReplyTo == DirectReplyTo && ch.replyQueue == nil:
		return nil, nil, refuse(PreconditionFailed, "fast reply consumer does not exist")
	}
	m, err := b.accept(p)
	if err == nil && m.ReplyTo == DirectReplyTo {
		m.ReplyTo = ch.replyQueue.Name
	}
	return x, m, err
}
