package verify

import (
	"slices"
	"strings"
	"time"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// PolicyRefused is an event that only this package observes: the management API
// refused a policy. A recorded transcript leaves it out.
const PolicyRefused = "policy-error"

// plan is a simulated run, flattened for a real broker.
type plan struct {
	vhost, user string
	source      *scenario.Scenario
	moves       []move
}

// move is a plain command or the passing of time, with what the simulator saw follow.
type move struct {
	step    int // of the scenario
	at      time.Duration
	command scenario.Step // a Wait if only time passes
	queue   string        // the name of the queue that it made
	want    []scenario.Observation
}

func newPlan(s *scenario.Scenario, vhost, user string) (*plan, error) {
	options := scenario.Options{VHost: vhost, User: user}
	if err := s.Play(weighing(options)); err != nil { // Play validates and keeps to the limits, which the loop below does not
		return nil, err
	}
	var action []move // what the run's latest action did
	step, reported := 0, false
	options.OnCommand = func(at time.Duration, command scenario.Step) { action = append(action, move{at: at, command: command}) }
	options.OnEvent = func(e *scenario.Event) {
		step, reported = e.Step, true
		if action == nil {
			action = []move{pause(e.At)}
		}
		action[len(action)-1].note(e)
	}
	byStep := make([][]move, len(s.Steps))
	run, end := s.Start(options), s.Duration()
	for at, ok := run.Next(); ok && at <= end; at, ok = run.Next() {
		action, reported = nil, false
		if err := run.Do(); err != nil {
			return nil, err
		}
		if action == nil {
			continue
		}
		if !reported { // only the scenario's own commands can leave no event
			step += 1 + slices.IndexFunc(s.Steps[step:], func(next scenario.Step) bool { return next.Op != scenario.Wait })
		}
		byStep[step-1] = append(byStep[step-1], action...)
	}

	p := &plan{vhost: vhost, user: user, source: s}
	var clock time.Duration
	for i, moves := range byStep {
		if s.Steps[i].Op == scenario.Wait {
			clock += scenario.Millis(s.Steps[i].Ms)
			moves = append(moves, pause(clock))
		}
		for _, m := range moves {
			m.step = i + 1
			p.moves = append(p.moves, m)
		}
	}
	return p, nil
}

// weighing counts toward a run's limit what it will take to verify it: the plan, what up
// to three real runs see, and the simulations that judge their timing.
func weighing(options scenario.Options) scenario.Options {
	const commandBytes, copies = 6000, 6
	ledger := new(scenario.Ledger)
	options.Ledger = ledger
	options.OnCommand = func(time.Duration, scenario.Step) { ledger.Add(commandBytes) }
	options.OnEvent = func(e *scenario.Event) {
		ledger.Add(e.Size())
		if _, seen := observe(e); seen && e.Message != nil {
			ledger.Add(copies * e.Message.Size())
		}
	}
	return options
}

func pause(until time.Duration) move {
	return move{at: until, command: scenario.Step{Op: scenario.Wait}}
}

// note takes from an event what the move must send, or is expected to bring.
func (m *move) note(e *scenario.Event) {
	if o, seen := observe(e); seen {
		m.want = append(m.want, o)
	}
	switch c := &m.command; {
	case e.Kind == sim.QueueDeclared:
		m.queue = e.Queue
	case e.Kind == sim.Subscribed:
		c.ConsumerTag = e.ConsumerTag // amqp091-go never lets the server choose one
	case e.Kind == sim.Published && c.Generate != nil:
		c.Properties.MessageID, c.Properties.Timestamp, c.Generate = e.Message.MessageID, e.Message.Timestamp, nil
	}
}

func observe(e *scenario.Event) (scenario.Observation, bool) {
	if e.Kind == sim.PolicyRefused {
		return scenario.Observation{Step: e.Step, Event: PolicyRefused, Code: e.Err.Code, Text: e.Err.Text}, true
	}
	return scenario.Observe(e)
}

func (p *plan) transcript() (lines []scenario.Observation) {
	for i := range p.moves {
		lines = append(lines, p.moves[i].want...)
	}
	scenario.SortTranscript(lines)
	return lines
}

// until returns the plan up to the end of a step.
func (p *plan) until(step int) *plan {
	short := *p
	if i := slices.IndexFunc(p.moves, func(m move) bool { return m.step > step }); i >= 0 {
		short.moves = p.moves[:i]
	}
	return &short
}

// mistimed simulates the plan again with the time that a real run took, and
// returns the first step whose outcome that changes. The broker acted on each
// command at some point of its span, so both ends are tried.
func (p *plan) mistimed(run *run) (step int, changed bool) {
	for _, early := range []bool{true, false} {
		flat := scenario.Scenario{Version: scenario.Version, Origin: p.source.Origin, DefaultQueueType: p.source.DefaultQueueType}
		var steps []int // the scenario's step for each of flat's
		var clock uint64
		add := func(m *move, command scenario.Step) {
			flat.Steps, steps = append(flat.Steps, command), append(steps, m.step)
		}
		wait := func(m *move, until time.Duration) {
			ms := uint64(until.Milliseconds())
			add(m, scenario.Step{Op: scenario.Wait, Ms: ms - clock})
			clock = ms
		}
		for i := range p.moves {
			m, span := &p.moves[i], run.spans[i]
			if early {
				wait(m, span.sent)
			} else {
				wait(m, span.answered)
			}
			command := m.command
			command.ID = ""
			add(m, command)
			wait(m, span.rested)
		}
		var lines []scenario.Observation
		// A run that fails is cut short, which shows as a change.
		_ = flat.Play(scenario.Options{VHost: p.vhost, User: p.user, OnEvent: func(e *scenario.Event) {
			if o, seen := observe(e); seen {
				o.Step = steps[o.Step-1]
				lines = append(lines, o)
			}
		}})
		scenario.SortTranscript(lines)
		if d := Compare(lines, p.transcript()); d != nil && (!changed || d[0].Step < step) {
			step, changed = d[0].Step, true
		}
	}
	return step, changed
}

// standardize rewrites a transcript as a recorded case has it.
func (p *plan) standardize(lines []scenario.Observation) []scenario.Observation {
	names := strings.NewReplacer("in vhost '"+p.vhost+"'", "in vhost '/'", "user was '"+p.user+"'", "user was 'guest'")
	lines = slices.DeleteFunc(slices.Clone(lines), func(o scenario.Observation) bool { return o.Event == PolicyRefused })
	for i := range lines {
		lines[i].Text = names.Replace(lines[i].Text)
	}
	return lines
}
