package scenario

import (
	"strconv"
	"strings"

	"github.com/amqplay/amqplay/sim"
)

// Counter stands for the number of the message in a producer's body.
const Counter = "{n}"

// producer sends the message that its definition describes: count of them at
// once, or burst of them every every_ms until count is reached, if there is one.
// With neither, it only holds the defaults for publishing by hand.
type producer struct {
	*Step
	client *client
	sent   uint64
}

// burst returns how many messages a producer sends at one moment.
func (s *Step) burst() uint32 {
	if s.EveryMs == 0 {
		return s.Count
	}
	return max(s.Burst, 1)
}

// Publishing returns the publish step for the nth message of a producer.start step.
func (s *Step) Publishing(n int) Step {
	number := strconv.Itoa(n)
	return Step{
		Op: Publish, Client: s.Client, ID: s.By() + "#" + number,
		Exchange: s.Exchange, RoutingKey: s.RoutingKey, Mandatory: s.Mandatory, Properties: s.Properties, Generate: s.Generate,
		Body: strings.ReplaceAll(s.Body, Counter, number), BodyBase64: s.BodyBase64,
	}
}

// startProducer replaces whatever the client was producing.
func (r *Run) startProducer(definition *Step) {
	c := r.client(definition.By())
	r.unbook(c.producer)
	c.producer = &producer{Step: definition, client: c}
	r.report(sim.Event{Kind: Started, Client: c.name}, definition)
	if definition.burst() > 0 {
		r.book(c.producer, 0)
	}
}

func (p *producer) act(r *Run) error {
	more := func() bool { return p.client.producer == p && (p.Count == 0 || p.sent < uint64(p.Count)) }
	for i := uint32(0); i < p.burst() && more(); i++ {
		p.sent++
		p.client.produced++
		step := p.Publishing(p.client.produced)
		if err := r.command(p.client, &step); err != nil {
			return err
		}
	}
	if more() {
		r.book(p, Millis(p.EveryMs))
	}
	return nil
}
