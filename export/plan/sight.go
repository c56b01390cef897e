package plan

import (
	"fmt"
	"strconv"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Sight is something that a client is predicted to see. It has only a short account
// of its message, of which a run may deliver any number of copies.
type Sight struct {
	scenario.Observation
	Message string // as the replay prints it
}

func sight(o *scenario.Observation) Sight {
	s := Sight{Observation: *o}
	s.Observation.Message = nil
	switch o.Event {
	case scenario.PolicyRefused:
		s.Event = scenario.Refused
	case scenario.Delivered, scenario.GetOK:
		s.Message = describe(o.Message, o.Redelivered)
	case scenario.Returned, scenario.Nacked:
		s.Message = excerpt(o.Message.Body)
	}
	return s
}

// excerpt and describe have their twins in the replay's harness.

func excerpt(body string) string {
	const most = 100
	if len(body) > most {
		return fmt.Sprintf("%q... (%d bytes)", body[:most], len(body))
	}
	return strconv.Quote(body)
}

func describe(m *sim.Message, redelivered bool) string {
	text := excerpt(m.Body)
	if m.Priority > 0 {
		text += fmt.Sprint(", priority ", m.Priority)
	}
	if redelivered {
		text += ", redelivered"
	}
	deaths, _ := m.Headers["x-death"].([]any)
	for _, entry := range deaths[:min(len(deaths), 10)] {
		if death, ok := entry.(sim.Table); ok {
			text += fmt.Sprintf(", x-death: %v in %v (count %v)", death["reason"], death["queue"], death["count"])
		}
	}
	return fmt.Sprintf("%.1000s", text)
}
