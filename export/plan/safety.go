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
	queues, exchanges := map[string]bool{}, map[string]bool{}
	clean := strings.NewReplacer("\n", "", "\r", "")
	note := func(set map[string]bool, values ...any) {
		for _, v := range values {
			if name, _ := v.(string); clean.Replace(name) != "" && !strings.HasPrefix(name, "amq.") {
				set[clean.Replace(name)] = true
			}
		}
	}
	var keys []any
	var viaDefault, shared, joined bool
	for i := range p.Actions {
		a := &p.Actions[i]
		note(queues, a.Queue)
		note(exchanges, a.Exchange, a.Source, a.Destination, a.Arguments[sim.AlternateExchangeArg], a.Definition[sim.AlternateExchangeArg])
		for _, settings := range []struct{ exchange, key any }{
			{a.Arguments[sim.DeadLetterExchangeArg], a.Arguments[sim.DeadLetterRoutingKeyArg]},
			{a.Definition["dead-letter-exchange"], a.Definition["dead-letter-routing-key"]},
		} {
			note(exchanges, settings.exchange)
			keys, viaDefault = append(keys, settings.key), viaDefault || settings.exchange == ""
		}
		if a.Op == scenario.Publish {
			cc, _ := a.Properties.Headers["CC"].([]any)
			bcc, _ := a.Properties.Headers["BCC"].([]any)
			own := slices.Concat([]any{a.RoutingKey}, cc, bcc)
			if keys = append(keys, own...); a.Exchange == "" {
				note(queues, own...)
			}
		}
		shared = shared || strings.HasPrefix(a.Exchange+a.Source, "amq.") || strings.HasPrefix(a.Destination, "amq.")
		joined = joined || strings.HasPrefix(a.Source, "amq.") && strings.HasPrefix(a.Destination, "amq.")
	}
	if shared {
		p.Notes = append(p.Notes, "The scenario uses one of the broker's amq.* exchanges. Whatever else is bound to it gets the replay's messages too.")
	}
	if joined {
		p.Notes = append(p.Notes, "The scenario changes a binding between two amq.* exchanges. AMQP cannot tell whether it was there before, so the replay does not undo that.")
	}
	if viaDefault {
		note(queues, keys...)
	}
	p.Queues, p.Exchanges = slices.Sorted(maps.Keys(queues)), slices.Sorted(maps.Keys(exchanges))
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
