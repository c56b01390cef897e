package definitions

import (
	"errors"
	"regexp"
	"strings"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// The simulator itself is asked what it can take, so that no list of that is kept here.

// refusal takes a step on an empty broker, and returns why that failed, if it did.
func refusal(step scenario.Step) (refused error) {
	s := scenario.Scenario{Steps: []scenario.Step{step}}
	err := s.Play(scenario.Options{OnEvent: func(e *scenario.Event) {
		if e.Err != nil {
			text := strings.NewReplacer(" in vhost '/'", "", "Validation failed", "").Replace(e.Err.Text)
			refused = errors.New("RabbitMQ " + sim.Version + " answers: " + strings.Join(strings.Fields(text), " "))
		}
	}})
	if err != nil {
		return errors.Unwrap(err) // without the step's number
	}
	return refused
}

// simulable returns the entries of a table that try accepts, and notes the others.
func (m *importer) simulable(what string, all table, try func(sim.Table) error) sim.Table {
	t := m.withoutURIs(what, all)
	for _, key := range []string{sim.DeadLetterStrategyArg, "dead-letter-strategy"} {
		if t[key] == "at-least-once" {
			t[key] = "at-most-once"
			m.note("The %s asks for at-least-once dead-lettering. At-most-once stands in for it.", what)
		}
	}
	if t == nil || try(t) == nil {
		return t
	}
	var mirroring []string
	for _, key := range t.Keys() {
		// An argument may depend on the queue's type, and one on the dead-letter exchange.
		alone := subset(table(t), key, sim.QueueTypeArg)
		if key == sim.DeadLetterRoutingKeyArg {
			alone = subset(table(t), key, sim.QueueTypeArg, sim.DeadLetterExchangeArg)
		}
		switch err := try(alone); {
		case err == nil:
			continue
		case strings.HasPrefix(key, "ha-"):
			mirroring = append(mirroring, key)
		default:
			m.note("%q of the %s is left out: %v.", key, what, err)
		}
		delete(t, key)
	}
	if mirroring != nil {
		m.note("The %s mirrors classic queues, which RabbitMQ 4 no longer does. Left out: %s.", what, strings.Join(mirroring, ", "))
	}
	if len(t) == 0 {
		return nil
	}
	if err := try(t); err != nil {
		m.note("The settings of the %s are left out: %v.", what, err)
		return subset(table(t), sim.QueueTypeArg)
	}
	return t
}

// privateURI finds a broker's address, and any other that could hold a password.
// Case is spelled out, as folding it would add milliseconds to the start of every page.
var privateURI = regexp.MustCompile(`[aA][mM][qQ][pP][sS]?://|://[^\s"]*@`)

// withoutURIs copies a table, less the entries that hold a private URI.
func (m *importer) withoutURIs(what string, t table) sim.Table {
	var kept []string
	for _, key := range sim.Table(t).Keys() {
		if privateURI.MatchString(sim.FormatValue(t[key])) {
			m.note("%q of the %s is left out, as it holds a URI.", key, what)
		} else {
			kept = append(kept, key)
		}
	}
	return subset(t, kept...)
}

// subset returns the entries that have one of the keys, or nil.
func subset(t table, keys ...string) (part sim.Table) {
	for _, key := range keys {
		if v, set := t[key]; set {
			if part == nil {
				part = sim.Table{}
			}
			part[key] = v
		}
	}
	return part
}
