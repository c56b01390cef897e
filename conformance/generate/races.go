package generate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/amqplay/amqplay/sim"
)

// unpredictable reports whether a real broker may take the events of one moment another
// way. These are the races and the known differences that docs/fidelity.md lists.
func unpredictable(events []sim.Event) bool {
	// Every queue and channel is a process, and nothing orders the messages of two senders.
	senders := map[string]string{} // by receiver
	second := func(receiver, sender string) bool {
		first, known := senders[receiver]
		senders[receiver] = sender
		return known && first != sender
	}
	for _, e := range events {
		race := false
		switch e.Kind {
		case sim.Delivered:
			sender := e.Queue
			if e.ConsumerTag == "" {
				sender += " get"
			}
			race = second("client "+e.Client, sender)
		case sim.Routed:
			sender := "the publisher"
			if len(e.Message.Deaths) > 0 {
				sender = "queue " + e.Message.Deaths[0].Queue
			}
			receiver := "queue " + e.Binding.Destination
			if sender == receiver && senders[receiver] == "the publisher" {
				continue // the one causes the other
			}
			race = !e.Binding.ToExchange && second(receiver, sender)
		case sim.Cancelled: // a closing channel tells its queues one by one
			race = e.Reason == sim.ChannelClosed && slices.ContainsFunc(events, func(o sim.Event) bool {
				return o.Kind == sim.Enqueued && o.Queue == e.Queue && len(o.Message.Deaths) > 0 && o.Message.Deaths[0].Queue != e.Queue
			})
		case sim.QueueDeclared, sim.Configured:
			expires, set := e.Settings[sim.ExpiresArg].(int64)
			race = set && expires < 60_000 && e.Settings[sim.QueueTypeArg] == sim.Quorum
		case sim.PolicyRefused:
			race = strings.ContainsFunc(e.Err.Text, func(r rune) bool { return r > unicode.MaxASCII })
		}
		if race {
			return true
		}
	}
	return false
}
