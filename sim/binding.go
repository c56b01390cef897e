package sim

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
)

// Binding leads from an exchange to a queue or to another exchange.
type Binding struct {
	Source      string
	Destination string
	ToExchange  bool // whether Destination is an exchange
	Key         string
	Arguments   Table

	// Alternate marks, in a Routed event, the way to an alternate exchange,
	// which is no real binding.
	Alternate bool

	source *exchange
	target *destination
	words  []string // Key, split for topic matching
}

// SourceType returns the type of the exchange that a broker's binding leads from. It is
// empty for the ways that are no real bindings: to an alternate, and from the default exchange.
func (n *Binding) SourceType() string {
	if n.source == nil {
		return ""
	}
	return n.source.Type
}

// destination is what queues and exchanges share as the ends of bindings.
type destination struct {
	incoming []*Binding
	visited  uint64 // the last routing that got here, so that none does twice

	// One of these is set.
	queue    *queue
	exchange *exchange
}

// QueueBind binds a queue to an exchange. Repeating a binding changes nothing.
func (ch *Channel) QueueBind(queue, key, exchange string, args Table) error {
	return ch.bind(Binding{Source: exchange, Destination: queue, Key: key, Arguments: args}, true)
}

// QueueUnbind removes a binding. A missing one is no error.
func (ch *Channel) QueueUnbind(queue, key, exchange string, args Table) error {
	return ch.bind(Binding{Source: exchange, Destination: queue, Key: key, Arguments: args}, false)
}

// ExchangeBind routes from the source exchange to the destination exchange.
func (ch *Channel) ExchangeBind(destination, key, source string, args Table) error {
	return ch.bind(Binding{Source: source, Destination: destination, ToExchange: true, Key: key, Arguments: args}, true)
}

// ExchangeUnbind removes a binding between exchanges. A missing one is no error.
func (ch *Channel) ExchangeUnbind(destination, key, source string, args Table) error {
	return ch.bind(Binding{Source: source, Destination: destination, ToExchange: true, Key: key, Arguments: args}, false)
}

func (ch *Channel) bind(n Binding, add bool) error {
	return ch.do(func() (err error) {
		if n.Arguments, err = n.Arguments.normalized(); err != nil {
			return err
		}
		if err := ch.nameEnds(&n); err != nil {
			return err
		}
		endsErr := ch.findEnds(&n)
		if n.source == nil || n.target == nil {
			if !add && !errors.Is(endsErr, ErrNotSimulated) {
				return nil // no ends, no binding
			}
			return endsErr
		}
		candidates := n.target.incoming
		if sameKey := n.source.byKey[n.Key]; len(sameKey) < len(candidates) {
			candidates = sameKey
		}
		existing := slices.IndexFunc(candidates, func(o *Binding) bool {
			return o.source == n.source && o.target == n.target && o.Key == n.Key && reflect.DeepEqual(o.Arguments, n.Arguments)
		})
		if !add && existing < 0 {
			return nil
		}
		// That the queue is locked comes last.
		if n.source.Type == Headers {
			endsErr = cmp.Or(checkMatch(n.Arguments), endsErr)
		}
		switch {
		case endsErr != nil:
			return endsErr
		case !add:
			ch.broker.unbind(ch.conn.name, candidates[existing])
		case existing < 0:
			n.words = TopicWords(n.Key)
			n.source.bindings = append(n.source.bindings, &n)
			n.source.byKey[n.Key] = append(n.source.byKey[n.Key], &n)
			n.target.incoming = append(n.target.incoming, &n)
			ch.emit(Event{Kind: Bound, Binding: &n})
		}
		return nil
	})
}

// nameEnds spells out the names in a binding.
func (ch *Channel) nameEnds(n *Binding) (err error) {
	if n.ToExchange {
		err = checkNotDefault(CleanName(n.Destination))
	} else if n.Destination == "" {
		n.Destination, err = ch.expand("")
		n.Key = cmp.Or(n.Key, n.Destination)
	}
	n.Source, n.Destination = CleanName(n.Source), CleanName(n.Destination)
	return cmp.Or(err, checkNotDefault(n.Source))
}

// findEnds sets those ends of a binding that exist.
func (ch *Channel) findEnds(n *Binding) error {
	var sourceErr error
	n.source, sourceErr = ch.broker.findExchange(n.Source)
	if n.ToExchange {
		x, err := ch.broker.findExchange(n.Destination)
		if x != nil {
			n.target = &x.destination
		}
		return cmp.Or(sourceErr, err)
	}
	q, err := ch.lookUp(n.Destination)
	if q != nil {
		n.target = &q.destination
	}
	return cmp.Or(sourceErr, err)
}

// unbind removes bindings, and any auto-delete exchange that this leaves with none.
func (b *Broker) unbind(client string, bindings ...*Binding) {
	for _, n := range bindings {
		x := n.source
		if !slices.Contains(n.target.incoming, n) {
			continue // an exchange deleted on the way took it along
		}
		n.target.incoming = without(n.target.incoming, n)
		x.bindings = without(x.bindings, n)
		x.byKey[n.Key] = without(x.byKey[n.Key], n)
		b.emit(Event{Kind: Unbound, Client: client, Binding: n})
		if x.AutoDelete && len(x.bindings) == 0 && b.exchanges[x.Name] == x {
			b.deleteExchange(x, "", AutoDelete)
		}
	}
}
