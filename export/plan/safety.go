package plan

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// A replay may run on a broker that is in use. This file keeps it off what is there.

// collectNames finds what the steps name, be it only as a routing key: a queue of
// that name on the user's broker would get the message.
func (p *Plan) collectNames() {
	var queues, exchanges []string
	var keys []string // with which a message may be dead-lettered
	var viaDefault, joined bool
	for i := range p.Actions {
		a := &p.Actions[i]
		deadLetterExchanges := texts(a.Arguments[sim.DeadLetterExchangeArg], a.Definition["dead-letter-exchange"])
		queues = append(queues, a.Queue)
		exchanges = append(exchanges, a.Exchange, a.Source, a.Destination)
		exchanges = append(exchanges, deadLetterExchanges...)
		exchanges = append(exchanges, texts(a.Arguments[sim.AlternateExchangeArg], a.Definition[sim.AlternateExchangeArg])...)
		keys = append(keys, texts(a.Arguments[sim.DeadLetterRoutingKeyArg], a.Definition["dead-letter-routing-key"])...)
		if a.Op == scenario.Publish {
			own := routingKeys(&a.Step)
			if keys = append(keys, own...); a.Exchange == "" {
				queues = append(queues, own...)
			}
		}
		viaDefault = viaDefault || slices.Contains(deadLetterExchanges, "")
		joined = joined || reserved(a.Source) && reserved(a.Destination)
	}
	if slices.ContainsFunc(exchanges, reserved) {
		p.Notes = append(p.Notes, "The scenario uses one of the broker's amq.* exchanges. Whatever else is bound to it gets the replay's messages too.")
	}
	if joined {
		p.Notes = append(p.Notes, "The scenario changes a binding between two amq.* exchanges. AMQP cannot tell whether it was there before, so the replay does not undo that.")
	}
	if viaDefault {
		queues = append(queues, keys...)
	}
	p.Queues, p.Exchanges = ownNames(queues), ownNames(exchanges)
}

// routingKeys returns the key of a publish, and those in its CC and BCC headers.
func routingKeys(s *scenario.Step) []string {
	cc, _ := s.Properties.Headers["CC"].([]any)
	bcc, _ := s.Properties.Headers["BCC"].([]any)
	return slices.Concat([]string{s.RoutingKey}, texts(cc...), texts(bcc...))
}

// texts returns those of a table's values that are strings.
func texts(values ...any) (found []string) {
	for _, v := range values {
		if text, ok := v.(string); ok {
			found = append(found, text)
		}
	}
	return found
}

func reserved(name string) bool { return strings.HasPrefix(name, "amq.") }

// ownNames returns, sorted and once each, the names that are not the broker's. It
// takes out line breaks, as the broker does.
func ownNames(names []string) []string {
	own := map[string]bool{}
	for _, name := range names {
		if !reserved(name) {
			own[sim.CleanName(name)] = true
		}
	}
	delete(own, "")
	return slices.Sorted(maps.Keys(own))
}

// confinePolicies rewrites each pattern to match only the replay's own names, and
// renames the policy, so that it can neither touch nor replace anything of the user's.
func (p *Plan) confinePolicies() {
	for i := range p.Actions {
		a := &p.Actions[i]
		if a.Op != scenario.PolicySet && a.Op != scenario.PolicyClear {
			continue
		}
		a.Name = "amqplay-replay-" + a.Name
		var names []string
		for _, name := range slices.Concat(p.Queues, p.Exchanges) {
			if sim.MatchesPattern(a.Pattern, name) {
				names = append(names, regexp.QuoteMeta(name))
			}
		}
		a.Pattern = "^(" + strings.Join(names, "|") + ")$"
	}
}
