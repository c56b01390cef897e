package verify

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/amqplay/amqplay/sim/scenario"
)

// names pairs the names that the broker made up with those that the simulator did.
// Each has one partner, so a name in the wrong place still shows as a difference.
type names struct{ simulated, real []string }

func (n *names) pair(simulated, broker string) {
	if simulated != broker && !slices.Contains(n.simulated, simulated) && !slices.Contains(n.real, broker) {
		n.simulated, n.real = append(n.simulated, simulated), append(n.real, broker)
	}
}

var madeUp = regexp.MustCompile(`amq\.gen-[\w-]{22}|amq\.rabbitmq\.reply-to\.[\w+/=.-]{22,}`)

// learn pairs the names that no declaration returns: the addresses of direct
// reply-to, and the names of queues that the broker refused to make.
func (n *names) learn(want []scenario.Observation, in *inbox) {
	name := func(o *scenario.Observation) string { return madeUp.FindString(o.Properties.ReplyTo + o.Text) }
	for _, predicted := range want {
		if name(&predicted) == "" {
			continue
		}
		for _, a := range slices.Backward(in.peek()) {
			if a.Client == predicted.Client && a.DeliveryTag == predicted.DeliveryTag && name(&a.Observation) != "" {
				n.pair(name(&predicted), name(&a.Observation))
				break
			}
		}
	}
}

func (n *names) toReal(s scenario.Step) scenario.Step { return rename(s, n.simulated, n.real) }

func (n *names) toSimulated(o scenario.Observation) scenario.Observation {
	return rename(o, n.real, n.simulated)
}

// rename replaces names in every field of v, tables included. None needs escaping in JSON.
func rename[T scenario.Step | scenario.Observation](v T, from, to []string) T {
	data, err := json.Marshal(v)
	text := string(data)
	for i := range from {
		text = strings.ReplaceAll(text, from[i], to[i])
	}
	var renamed T
	if err != nil || text == string(data) || json.Unmarshal([]byte(text), &renamed) != nil {
		return v
	}
	return renamed
}
