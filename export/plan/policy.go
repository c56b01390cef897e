package plan

import (
	"maps"
	"slices"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

type policyID struct {
	name     string
	operator bool
}

// governed has the queues to which each policy applies at some time in a run. Under the
// zero id are the exchanges that any policy changes.
type governed map[policyID]map[string]bool

func (g governed) add(e *scenario.Event) {
	put := func(id policyID, name string) {
		if g[id] == nil {
			g[id] = map[string]bool{}
		}
		g[id][name] = true
	}
	if e.Queue == "" {
		put(policyID{}, e.Exchange)
		return
	}
	for _, p := range []*sim.Policy{e.Policy, e.Operator} {
		if p != nil {
			put(policyID{p.Name, p.Operator}, e.Queue)
		}
	}
}

// confinePolicies renames each policy, and has it match only the replay's own names, so
// that it can neither touch nor replace anything of the user's. A queue that the broker
// names cannot be matched before it is there, so its policies are then set again.
func (p *Plan) confinePolicies(g governed, notes *code.Notes) {
	unnamed := map[string]bool{}
	for _, name := range p.ServerNamed {
		unnamed[name] = true
	}
	confine := func(a Action) *Action {
		a.Command = new(*a.Command)
		own := slices.Concat(slices.Collect(maps.Keys(g[policyID{a.Name, a.Operator}])), slices.Collect(maps.Keys(g[policyID{}])))
		slices.Sort(own)
		a.Name = prefix + a.Name
		for _, name := range slices.Compact(own) {
			switch {
			case a.Op == scenario.PolicyClear, unnamed[name], !sim.MatchesPattern(a.Pattern, name):
			case reserved(name) && g[policyID{}][name]:
				notes.List("The replay sets no policy on the broker's own exchanges, so it may differ from its prediction for", name)
			default:
				a.Names = append(a.Names, name)
			}
		}
		return &a
	}

	actions := make([]*Action, 0, len(p.Actions))
	var policies []*Action // every one that has been set
	inForce := map[policyID]*Action{}
	for _, a := range p.Actions {
		if a.Op != scenario.PolicySet && a.Op != scenario.PolicyClear || a.refused() {
			actions = append(actions, a)
		} else {
			actions = append(actions, confine(*a))
			delete(inForce, policyID{a.Name, a.Operator})
		}
		if a.Op == scenario.PolicySet && !a.refused() {
			policy := a.beside(a.Step)
			policy.Unseen = true
			policies, inForce[policyID{a.Name, a.Operator}] = append(policies, policy), policy
			notes.Add("Each policy is renamed, and its pattern narrowed to the replay's own names.")
		}
		if isServerNamed(a.NewQueue) {
			delete(unnamed, a.NewQueue)
			for _, policy := range policies {
				if id := (policyID{policy.Name, policy.Operator}); inForce[id] == policy && g[id][a.NewQueue] {
					actions = append(actions, confine(*policy))
				}
			}
		}
	}
	p.Actions = actions
}
