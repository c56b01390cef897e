package design

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// MaxSends is how many of a client's single messages a starter spells out.
const MaxSends = 100

// Publisher is a producer, or the messages that one client publishes by hand.
// Publishers run side by side.
type Publisher struct {
	Name   code.Name
	Client string
	Sends  []Send

	sent uint32        // by a producer
	last time.Duration // when its last send began
}

// Endless reports whether the publisher never stops by itself.
func (p *Publisher) Endless() bool {
	last := &p.Sends[len(p.Sends)-1].Step
	return Loops(last) && last.Count == 0
}

// Send is one message or, for a producer.start, a loop over n from 1.
type Send struct {
	scenario.Step
	AfterMs uint64 // the pause before it
}

// Loops reports whether a step is a producer that sends by itself.
func Loops(s *scenario.Step) bool {
	return s.Op == scenario.ProducerStart && (s.Count > 0 || s.EveryMs > 0)
}

// Counts reports whether a step's body holds the number of the message.
func Counts(s *scenario.Step) bool {
	return s.Op == scenario.ProducerStart && strings.Contains(s.Body, scenario.Counter)
}

// Variation is a field whose value differs from message to message.
type Variation struct {
	Field  string
	Values []string
}

// Numeric reports whether the values are numbers.
func (v Variation) Numeric() bool { return v.Field == "priority" }

// Literals writes the values with commas between them. unset stands for no expiration.
func (v Variation) Literals(quote func(string) string, unset string) string {
	values := slices.Clone(v.Values)
	for i, value := range values {
		if v.Field == "expiration" && value == "" {
			values[i] = unset
		} else if !v.Numeric() {
			values[i] = quote(value)
		}
	}
	return strings.Join(values, ", ")
}

// Variations returns what a producer varies.
func Variations(s *scenario.Step) []Variation {
	var priorities []string
	for _, p := range s.Vary.Priority {
		priorities = append(priorities, strconv.Itoa(int(p)))
	}
	return slices.DeleteFunc(
		[]Variation{{"routing_key", s.Vary.RoutingKey}, {"priority", priorities}, {"expiration", s.Vary.Expiration}},
		func(v Variation) bool { return len(v.Values) == 0 })
}

// Sample returns the step to write code for: a producer that sends nothing by
// itself becomes its first message.
func Sample(s *scenario.Step) *scenario.Step {
	if s.Op == scenario.ProducerStart && !Loops(s) {
		return new(s.Publishing(0, 1))
	}
	return s
}

func (b *builder) startProducer(e *scenario.Event) {
	if old := b.producers[e.Client]; old != nil && len(old.Sends) > 0 { // it stops here
		old.Sends[0].Count = old.sent
		if old.sent == 0 {
			old.Sends = nil
		}
	}
	p := &Publisher{Client: e.Client}
	p.add(e.At, *e.Definition)
	b.producers[e.Client], b.Publishers = p, append(b.Publishers, p)
}

func (b *builder) publish(at time.Duration, step scenario.Step) {
	client := step.By()
	if strings.Contains(step.ID, "#") { // a producer's
		b.sending = b.producers[client]
		b.sending.sent++
		return
	}
	if b.byHand[client] == nil {
		b.byHand[client] = &Publisher{Client: client}
		b.Publishers = append(b.Publishers, b.byHand[client])
	}
	if len(b.byHand[client].Sends) == MaxSends {
		b.note("Only the first %d messages that %q publishes by hand are kept.", MaxSends, client)
		return
	}
	b.sending = b.byHand[client]
	b.sending.add(at, step)
}

func (p *Publisher) add(at time.Duration, step scenario.Step) {
	p.Sends, p.last = append(p.Sends, Send{step, uint64((at - p.last).Milliseconds())}), at
}

func (p *Publisher) refuseLast() {
	if n := len(p.Sends) - 1; n >= 0 {
		p.Sends, p.last = p.Sends[:n], p.last-scenario.Millis(p.Sends[n].AfterMs)
	}
}

func (b *builder) finishPublishers() {
	names := code.Names{}
	b.Publishers = slices.DeleteFunc(b.Publishers, func(p *Publisher) bool {
		p.Sends = slices.DeleteFunc(p.Sends, func(s Send) bool {
			if s.Exchange != "" && !strings.HasPrefix(s.Exchange, "amq.") && !b.has(scenario.ExchangeNode, s.Exchange) {
				b.note("What %q sends to %q is left out, as there is no such exchange.", p.Client, s.Exchange)
				return true
			}
			// Such a producer only holds the defaults of the messages that are sent by hand.
			return s.Op == scenario.ProducerStart && !Loops(&s.Step) && b.byHand[p.Client] != nil
		})
		for i := range p.Sends {
			s := &p.Sends[i].Step
			*s = *Sample(s)
			s.Properties.ReplyTo = b.name(s.Properties.ReplyTo)
			if s.Properties.ReplyTo == sim.DirectReplyTo {
				s.Properties.ReplyTo = replyQueue(p.Client)
			}
			if s.Exchange == "" {
				s.RoutingKey = b.name(s.RoutingKey)
			}
		}
		if len(p.Sends) > 0 {
			p.Name = names.New(p.Client)
		}
		return len(p.Sends) == 0
	})
}
