package sim

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/amqplay/amqplay/sim/pcre"
)

// Policy gives settings to the queues and exchanges whose names it matches. Of
// the policies that match, only the one with the highest priority applies.
type Policy struct {
	Name       string
	Pattern    string // a regular expression
	ApplyTo    string // all (the default), exchanges, queues, classic_queues, quorum_queues or streams
	Priority   int64
	Definition Table // named like arguments, without the "x-"

	// Operator makes it an operator policy, which applies beside the ordinary one and
	// can only tighten its limits.
	Operator bool
}

type policy struct {
	Policy
	compiled *pcre.Pattern
}

// unsupportedKeys make the broker skip a whole policy for a type of queue.
var unsupportedKeys = map[string][]string{
	Classic: {
		"max-age", "stream-max-segment-size-bytes", "initial-cluster-size", "delivery-limit", "dead-letter-strategy",
		"max-in-memory-length", "max-in-memory-bytes", "target-group-size",
	},
	Quorum: {"queue-mode", "queue-master-locator", "max-age", "stream-max-segment-size-bytes", "initial-cluster-size"},
}

// SetPolicy creates or replaces a policy, and applies it to what exists. An
// invalid one is refused with an [*Error] whose code is [BadRequest].
func (b *Broker) SetPolicy(p Policy) (err error) {
	p.ApplyTo = cmp.Or(p.ApplyTo, "all")
	if p.Definition, err = p.Definition.normalized(); err != nil {
		return err
	}
	compiled, refusal, err := checkPolicy(p)
	if err != nil {
		return err
	}
	if refusal != nil {
		b.emit(Event{Kind: PolicyRefused, Policy: &p, Err: refusal})
		return refusal
	}
	policies := append(b.policiesWithout(p), &policy{p, compiled})
	slices.SortFunc(policies, func(a, b *policy) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Name, b.Name))
	})
	return b.usePolicies(policies, Event{Kind: PolicySet, Policy: &p})
}

// ClearPolicy removes a policy. A missing one is no error.
func (b *Broker) ClearPolicy(name string, operator bool) error {
	p := Policy{Name: name, Operator: operator}
	return b.usePolicies(b.policiesWithout(p), Event{Kind: PolicyCleared, Policy: &p})
}

func (b *Broker) policiesWithout(p Policy) []*policy {
	return slices.DeleteFunc(slices.Clone(b.policies), func(o *policy) bool {
		return o.Name == p.Name && o.Operator == p.Operator
	})
}

func (b *Broker) usePolicies(policies []*policy, cause Event) error {
	if b.halted != nil {
		return b.halted
	}
	b.begin()
	b.policies = policies
	b.emit(cause)
	for _, x := range byName(b.exchanges) {
		b.configureExchange(x)
	}
	for _, q := range byName(b.queues) {
		policy, operator := b.queuePolicies(q)
		if policy.same(q.policy) && operator.same(q.operatorPolicy) {
			continue
		}
		q.policy, q.operatorPolicy = policy, operator
		args := q.effectiveArguments()
		next := settingsOf(args, q.kind)
		if next.atLeastOnce {
			b.halted = errAtLeastOnce
			break
		}
		configured := Event{Kind: Configured, Settings: args, Policy: cmp.Or(policy, operator).public(), Operator: operator.public()}
		q.describe(&configured)
		b.emit(configured)
		q.configure(next)
	}
	for _, c := range b.connections {
		for _, ch := range c.channels {
			ch.watchOldest()
		}
	}
	b.rest()
	return b.halted
}

func (b *Broker) configureExchange(x *exchange) {
	p := b.firstPolicy(x.Name, func(p *policy) bool { return !p.Operator && (p.ApplyTo == "all" || p.ApplyTo == "exchanges") })
	if p.same(x.policy) {
		return
	}
	x.policy = p
	args := p.definition()
	maps.Copy(args, x.Arguments)
	old := x.alternate
	if x.alternate, x.hasAlternate = args[AlternateExchangeArg].(string); x.alternate != old && x.Name != "" {
		b.emit(Event{Kind: Configured, Exchange: x.Name, Settings: Table{AlternateExchangeArg: x.alternate}, Policy: p.public()})
	}
}

func (b *Broker) queuePolicies(q *queue) (ordinary, operator *policy) {
	if q.broker.addresses[q.Name] {
		return nil, nil // it is no queue on a real broker
	}
	find := func(operator bool) *policy {
		return b.firstPolicy(q.Name, func(p *policy) bool {
			return p.Operator == operator &&
				(p.ApplyTo == "all" || p.ApplyTo == "queues" || p.ApplyTo == q.kind+"_queues") &&
				!slices.ContainsFunc(unsupportedKeys[q.kind], func(key string) bool { return p.Definition[key] != nil })
		})
	}
	return find(false), find(true)
}

func (b *Broker) firstPolicy(name string, applies func(*policy) bool) *policy {
	for _, p := range b.policies {
		if applies(p) && b.matches(p, name) {
			return p
		}
	}
	return nil
}

// The methods of policy accept nil, for no policy.

func (p *policy) public() *Policy {
	if p == nil {
		return nil
	}
	return &p.Policy
}

func (p *policy) same(o *policy) bool { return p == o || reflect.DeepEqual(p.public(), o.public()) }

// definition returns a copy of the definition.
func (p *policy) definition() Table {
	if p == nil {
		return Table{}
	}
	return maps.Clone(p.Definition)
}

// byName returns the values of m in a fixed order.
func byName[T *queue | *exchange](m map[string]T) []T {
	var values []T
	for _, name := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[name])
	}
	return values
}
