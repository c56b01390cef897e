package scenario

import (
	"cmp"
	"slices"
	"time"

	"github.com/amqplay/amqplay/sim"
)

// Observation is one line of a transcript: something that a client sees.
type Observation struct {
	Step          int            `json:"step"`
	Client        string         `json:"client"`
	Event         string         `json:"event"`
	Queue         string         `json:"queue,omitempty"`
	ConsumerTag   string         `json:"consumer_tag,omitempty"`
	DeliveryTag   uint64         `json:"delivery_tag,omitempty"`
	Redelivered   bool           `json:"redelivered,omitempty"`
	Code          int            `json:"code,omitempty"`
	Text          string         `json:"text,omitempty"`
	Exchange      string         `json:"exchange,omitempty"`
	RoutingKey    string         `json:"routing_key,omitempty"`
	Body          string         `json:"body,omitempty"`
	BodyBase64    []byte         `json:"body_base64,omitempty"`
	Properties    sim.Properties `json:"properties,omitzero"`
	MessageCount  int            `json:"message_count,omitempty"`
	ConsumerCount int            `json:"consumer_count,omitempty"`
}

// The events of a transcript. The first five are replies to a step.
const (
	GetOK     = "get-ok"
	GetEmpty  = "get-empty"
	DeclareOK = "declare-ok"
	PurgeOK   = "purge-ok"
	DeleteOK  = "delete-ok"
	Returned  = "return"
	Nacked    = "nack"
	Delivered = "deliver"
	Cancelled = "cancel"
	Refused   = "error"
)

// Transcript plays the scenario and passes each line of its transcript to
// observe. On an error, it has passed what was observed until then.
func (s *Scenario) Transcript(options Options, observe func(Observation)) error {
	var step []*Observation // a step's lines are sorted, so they are kept until it ends
	options.Ledger = new(Ledger)
	flush := func() {
		slices.SortStableFunc(step, compareObservations)
		for _, o := range step {
			observe(*o)
		}
		clear(step)
		step, *options.Ledger = step[:0], Ledger{}
	}
	options.OnEvent = func(e *Event) {
		if len(step) > 0 && step[0].Step != e.Step {
			flush()
		}
		if o, ok := Observe(e); ok {
			step = append(step, new(o))
			options.Ledger.AddObservation(&o, e.Message)
		}
	}
	defer flush()
	return s.Play(options)
}

// SortTranscript orders observations by step, client and kind, and otherwise
// by arrival. On a real broker, the order within a step is a race.
func SortTranscript(lines []Observation) {
	slices.SortStableFunc(lines, func(a, b Observation) int { return compareObservations(&a, &b) })
}

func compareObservations(a, b *Observation) int {
	rank := func(o *Observation) int {
		return slices.Index([]string{Returned, Nacked, Delivered, Cancelled, Refused}, o.Event)
	}
	return cmp.Or(cmp.Compare(a.Step, b.Step), cmp.Compare(a.Client, b.Client), cmp.Compare(rank(a), rank(b)))
}

// Observe returns what a client sees of an event, if anything.
func Observe(e *Event) (o Observation, seen bool) {
	o, seen = Glimpse(e)
	switch e.Kind {
	case sim.Delivered:
		o.SetMessage(&e.Message.Publishing)
	case sim.Returned:
		o.SetMessage(&sim.Publishing{Exchange: e.Exchange, RoutingKey: e.Message.RoutingKey, Body: e.Message.Body})
	case sim.Nacked:
		o.SetMessage(&sim.Publishing{Body: e.Message.Body})
	}
	return o, seen
}

// Glimpse is [Observe] without the message, whose size it does not pay for.
func Glimpse(e *Event) (o Observation, seen bool) {
	o = Observation{Step: e.Step, Client: e.Client}
	switch e.Kind {
	case sim.Delivered:
		o.Event, o.ConsumerTag = Delivered, e.ConsumerTag
		if e.ConsumerTag == "" {
			o.Event, o.Queue, o.MessageCount = GetOK, e.Queue, e.Ready
		}
		o.DeliveryTag, o.Redelivered = e.DeliveryTag, e.Copy.Redelivered
	case sim.GotNothing:
		o.Event, o.Queue = GetEmpty, e.Queue
	case sim.QueueInspected:
		o.Event, o.Queue, o.MessageCount, o.ConsumerCount = DeclareOK, e.Queue, e.Ready, e.Consumers
	case sim.QueuePurged:
		o.Event, o.Queue, o.MessageCount = PurgeOK, e.Queue, e.Ready
	case sim.QueueDeleted:
		o.Event, o.Queue, o.MessageCount = DeleteOK, e.Queue, e.Ready
		return o, e.Client != ""
	case sim.Returned:
		o.Event, o.Code, o.Text = Returned, sim.NoRoute, "NO_ROUTE"
	case sim.Nacked:
		o.Event = Nacked
	case sim.Cancelled:
		o.Event, o.ConsumerTag = Cancelled, e.ConsumerTag
		return o, e.Reason == sim.Deleted
	case sim.Refused:
		o.Event, o.Code, o.Text = Refused, e.Err.Code, e.Err.Text
	default:
		return o, false
	}
	return o, true
}

// SetMessage fills in the fields that describe a message. It leaves out
// timestamps in headers, as no two real runs agree on those of x-death.
func (o *Observation) SetMessage(p *sim.Publishing) {
	o.Exchange, o.RoutingKey, o.Properties = p.Exchange, p.RoutingKey, p.Properties
	o.Body, o.BodyBase64 = splitBody(p.Body)
	o.Properties.Headers = nil
	if len(p.Headers) > 0 {
		o.Properties.Headers, _ = withoutTimes(p.Headers).(sim.Table)
	}
}

func withoutTimes(value any) any {
	switch v := value.(type) {
	case sim.Table:
		table := sim.Table{}
		for key, item := range v {
			if _, isTime := item.(time.Time); !isTime {
				table[key] = withoutTimes(item)
			}
		}
		return table
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = withoutTimes(item)
		}
		return list
	}
	return value
}
