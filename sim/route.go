package sim

import "cmp"

// route follows the bindings from start and posts m to every queue that they
// reach, once each. from is nil for a dead letter. It reports whether there was any.
func (b *Broker) route(start *exchange, m *Message, from *Channel) (reached bool) {
	routing := b.next()
	reached = start.Name == "" && len(b.addresses) > 0 && b.dropLateReplies(m)
	start.visited = routing
	pending := []*exchange{start}
	last, posted := start, len(b.mail)
	var scratch [4]*Binding
	for ; len(pending) > 0; pending = pending[1:] {
		last = pending[0]
		for _, n := range b.matching(last, m, scratch[:0]) {
			if n.target.visited == routing {
				continue
			}
			n.target.visited = routing
			routed := b.report(Routed, m)
			routed.Exchange, routed.Binding = last.Name, n
			q := n.target.queue
			if q == nil {
				pending = append(pending, n.target.exchange)
				continue
			}
			reached = true
			if m.cycles(q.Name) {
				b.emit(Event{Kind: Dropped, Queue: q.Name, Reason: Cycle, Message: m})
			} else {
				b.mail = append(b.mail, arrival{queue: q, message: m, exchange: last.Name, from: from})
			}
		}
	}
	if copies := b.mail[posted:]; len(copies) > 1 {
		shared := new(share)
		for i := range copies {
			copies[i].share = shared
		}
	}
	if !reached {
		unroutable := Event{Kind: Unroutable, Exchange: last.Name, Message: m, DeadEnd: &DeadEnd{Type: last.Type, Bindings: last.bindings.len()}}
		if b.exchanges[last.alternate] == nil {
			unroutable.DeadEnd.MissingAlternate = last.alternate
		}
		if from != nil {
			unroutable.Client = from.conn.name
		}
		b.emit(unroutable)
	}
	return reached
}

// matching appends to found the bindings of x that m matches or, if there are
// none, the way to x's alternate exchange.
func (b *Broker) matching(x *exchange, m *Message, found []*Binding) []*Binding {
	keys := []string{m.RoutingKey}
	if len(m.extraKeys) > 0 {
		keys = m.keys()
	}
	if x.Name == "" {
		for _, key := range keys {
			if q := b.queues[key]; q != nil {
				found = append(found, &q.implicit)
			}
		}
	} else {
		found = x.matcher.match(m, keys, found)
	}
	if len(found) > 0 || !x.hasAlternate || x.Name == "" {
		return found
	}
	// As an alternate, the default exchange has no bindings to follow, and only
	// then does it use an alternate that a policy gave it.
	if name := cmp.Or(x.alternate, b.exchanges[""].alternate); name != "" && b.exchanges[name] != nil {
		return append(found, &Binding{
			Source: x.Name, Destination: name, ToExchange: true, Alternate: true,
			target: &b.exchanges[name].destination,
		})
	}
	return found
}
