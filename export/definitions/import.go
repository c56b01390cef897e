package definitions

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Scenario returns the steps that declare one of the file's [File.VHosts], and a
// sentence on each thing that was left out or stood in for. The sentences are in
// the scenario's description too. The scenario plays without a refusal.
func (f *File) Scenario(vhost string) (s *scenario.Scenario, notSimulated []string, err error) {
	if names := f.VHosts(); !slices.Contains(names, vhost) {
		return nil, nil, fmt.Errorf("the file has no virtual host %q, only %q", vhost, names)
	}
	unnamed := f.unnamedVHost()
	here := func(name string) bool { return cmp.Or(name, unnamed) == vhost }
	m := &importer{queueType: f.defaultQueueType(vhost), declared: map[scenario.Node]string{}}
	for _, x := range sim.Predeclared() {
		m.declared[scenario.Node{Kind: scenario.ExchangeNode, Name: x.Name}] = x.Type
	}
	// Policies go first, as each later one would be tried on every queue again.
	for _, p := range f.policies {
		if here(p.VHost) {
			m.policy(p)
		}
	}
	for _, x := range f.exchanges {
		if here(x.VHost) {
			m.exchange(x)
		}
	}
	for _, q := range f.queues {
		if here(q.VHost) {
			m.queue(q)
		}
	}
	for _, b := range f.bindings {
		if here(b.VHost) && b.Source != "" { // every queue is bound to the default exchange anyway
			m.binding(b)
		}
	}
	for _, p := range f.parameters {
		if here(p.VHost) {
			m.note("The %s parameter %q is left out.", p.Component, p.Name)
		}
	}
	if f.sections != nil {
		m.note("These sections of the file are not read: %s.", strings.Join(slices.Sorted(slices.Values(f.sections)), ", "))
	}

	s = &scenario.Scenario{Version: scenario.Version, Title: "Virtual host " + vhost, Steps: m.steps}
	if m.queueType == sim.Quorum {
		s.DefaultQueueType = sim.Quorum
	}
	if m.notes != nil {
		s.Description = heading + "\n- " + strings.Join(m.notes, "\n- ")
	}
	if err := s.Validate(); err != nil {
		return nil, nil, err
	}
	return s, m.notes, nil
}

const heading = "Not simulated:"

// Incomplete reports whether a scenario comes from an import that could not take everything.
func Incomplete(s *scenario.Scenario) bool { return strings.HasPrefix(s.Description, heading) }

// importer collects the steps of one virtual host.
type importer struct {
	queueType string                   // the default
	declared  map[scenario.Node]string // with the type of each
	steps     []scenario.Step
	notes     []string
}

// uri is what a note leaves out of the values that it quotes.
var uri = regexp.MustCompile(`[\w+.-]+://[^\s"]*`)

func (m *importer) note(format string, args ...any) {
	m.notes = append(m.notes, uri.ReplaceAllString(code.OneLine(fmt.Sprintf(format, args...)), "(a URI)"))
}

func (m *importer) policy(p policy) {
	what := fmt.Sprintf("policy %q", p.Name)
	if p.operator {
		what = "operator " + what
	}
	step := scenario.Step{
		Op: scenario.PolicySet, Name: p.Name, Pattern: p.Pattern, ApplyTo: cmp.Or(p.ApplyTo, "all"), Priority: p.Priority,
		Operator: p.operator, Definition: sim.Table{"max-length": int64(1)}, // a valid one, to try the rest
	}
	if err := refusal(step); err != nil {
		m.note("The %s is left out: %v.", what, err)
		return
	}
	step.Definition = m.simulable(what, p.Definition, func(t sim.Table) error {
		step.Definition = t
		return refusal(step)
	})
	if step.Definition == nil {
		m.note("The %s is left out, as none of its keys remains. A policy of lower priority may apply in its place.", what)
		return
	}
	m.steps = append(m.steps, step)
}

// logExchange is the broker's own, and in every export of the default virtual host.
const logExchange = "amq.rabbitmq.log"

func (m *importer) exchange(x exchange) {
	what := fmt.Sprintf("exchange %q", x.Name)
	if x.Name == logExchange || slices.ContainsFunc(sim.Predeclared(), func(p sim.Exchange) bool { return p.Name == x.Name }) {
		return
	}
	step := scenario.Step{Op: scenario.ExchangeDeclare, Exchange: x.Name, Type: x.Type, Durable: x.Durable, AutoDelete: x.AutoDelete, Internal: x.Internal}
	builtIn := []string{sim.Direct, sim.Fanout, sim.Topic, sim.Headers}
	switch delayed, _ := x.Arguments["x-delayed-type"].(string); {
	case slices.Contains(builtIn, x.Type):
	case x.Type == "":
		step.Type = sim.Direct
		m.note("The %s has no type, and is taken as direct.", what)
	case slices.Contains(builtIn, delayed):
		step.Type = delayed
		m.note("The %s has the type %q. A %s exchange stands in for it, and delays nothing.", what, x.Type, delayed)
	default:
		step.Type = sim.Fanout
		m.note("The %s has the type %q. A fanout exchange stands in for it, and routes along every binding.", what, x.Type)
	}
	m.declare(what, step, step.Type, x.Arguments)
}

func (m *importer) queue(q queue) {
	what := fmt.Sprintf("queue %q", q.Name)
	step := scenario.Step{Op: scenario.QueueDeclare, Queue: q.Name, Durable: q.Durable, AutoDelete: q.AutoDelete}
	implied := sim.Classic
	if q.Durable && !q.AutoDelete {
		implied = m.queueType
	}
	argument, _ := q.Arguments[sim.QueueTypeArg].(string)
	kind, args := cmp.Or(queueType(argument), queueType(q.Type), implied), table{}
	maps.Copy(args, q.Arguments)
	switch {
	case kind != sim.Classic && kind != sim.Quorum:
		m.note("The %s has the type %q. A classic queue without its arguments stands in for it, to show what reaches it.", what, kind)
		args = table{sim.QueueTypeArg: sim.Classic}
	case argument != "" || kind != implied || kind != sim.Classic:
		args[sim.QueueTypeArg] = kind
	}
	m.declare(what, step, kind, args)
}

// queueType reads the name of a queue type, which some exports give as an Erlang
// module's. It returns "" for none.
func queueType(name string) string {
	if name == "undefined" {
		return ""
	}
	return strings.TrimSuffix(strings.TrimPrefix(name, "rabbit_"), "_queue")
}

// declare adds an exchange or a queue, with those of its arguments that can be simulated.
func (m *importer) declare(what string, step scenario.Step, kind string, args table) {
	if _, twice := m.declared[step.Defines()]; twice {
		m.note("The %s is in the file twice. The first counts.", what)
		return
	}
	try := func(t sim.Table) error {
		step.Arguments = t
		return refusal(step)
	}
	if err := try(subset(args, sim.QueueTypeArg)); err != nil {
		m.note("The %s is left out: %v.", what, err)
		return
	}
	step.Arguments = m.simulable(what, args, try)
	m.steps, m.declared[step.Defines()] = append(m.steps, step), kind
}

func (m *importer) binding(b binding) {
	what := fmt.Sprintf("binding from %q to %q", b.Source, b.Destination)
	if b.RoutingKey != "" {
		what += fmt.Sprintf(" with the key %q", b.RoutingKey)
	}
	source := scenario.Node{Kind: scenario.ExchangeNode, Name: b.Source}
	destination := scenario.Node{Kind: cmp.Or(b.DestinationType, scenario.QueueNode), Name: b.Destination}
	for _, end := range []scenario.Node{source, destination} {
		if _, declared := m.declared[end]; !declared {
			m.note("The %s is left out: there is no %s %q.", what, end.Kind, end.Name)
			return
		}
	}
	// Whether a binding is taken depends only on its key, its arguments and the type of its source.
	try := func(t sim.Table) error {
		return refusal(scenario.Step{
			Op: scenario.ExchangeBind, Source: "amq." + m.declared[source], Destination: "amq.match", RoutingKey: b.RoutingKey, Arguments: t,
		})
	}
	args := m.withoutURIs(what, b.Arguments)
	if err := try(args); err != nil {
		m.note("The %s is left out: %v.", what, err)
		return
	}
	step := scenario.Step{Op: scenario.QueueBind, Exchange: b.Source, Queue: b.Destination, RoutingKey: b.RoutingKey, Arguments: args}
	if destination.Kind == scenario.ExchangeNode {
		step = scenario.Step{Op: scenario.ExchangeBind, Source: b.Source, Destination: b.Destination, RoutingKey: b.RoutingKey, Arguments: args}
	}
	m.steps = append(m.steps, step)
}
