package verify

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/amqplay/amqplay/sim/scenario"
)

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
	var log scenario.Log
	if err := log.Play(s, weighing(scenario.Options{VHost: vhost, User: user})); err != nil {
		return nil, err
	}
	p := &plan{vhost: vhost, user: user, source: s}
	var clock time.Duration
	commands := log.Commands
	for i := range s.Steps {
		for ; len(commands) > 0 && commands[0].Origin == i+1; commands = commands[1:] {
			p.moves = append(p.moves, newMove(commands[0], s.Seed))
		}
		if s.Steps[i].Op == scenario.Wait {
			clock += scenario.Millis(s.Steps[i].Ms)
			p.moves = append(p.moves, move{step: i + 1, at: clock, command: scenario.Step{Op: scenario.Wait}})
		}
	}
	return p, nil
}

func newMove(c *scenario.Command, seed int64) move {
	m := move{step: c.Origin, at: c.At, command: c.Step, queue: c.NewQueue, want: c.Seen}
	m.command.Properties, m.command.Generate = c.Generated(seed, c.Date), nil
	m.command.ConsumerTag = cmp.Or(c.ConsumerTag, c.NewConsumer) // amqp091-go never lets the server choose one
	for i := range m.want {
		m.want[i].Complete()
	}
	return m
}

// weighing counts toward a run's limit what it will take to verify it: the plan, what up
// to three real runs see, and the simulations that judge their timing.
func weighing(options scenario.Options) scenario.Options {
	const commandBytes, copies = 6000, 6
	ledger := new(scenario.Ledger)
	options.Ledger = ledger
	options.OnCommand = func(time.Duration, scenario.Step) { ledger.Add(commandBytes) }
	options.OnEvent = func(e *scenario.Event) { ledger.Add(e.Size()) }
	options.OnObservation = func(o *scenario.Observation) {
		if m := o.Message; m != nil {
			ledger.Add(copies * (m.Size() + m.Padding))
		}
	}
	return options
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
		_ = flat.Play(scenario.Options{VHost: p.vhost, User: p.user, OnObservation: func(o *scenario.Observation) {
			o.Complete()
			o.Step = steps[o.Step-1]
			lines = append(lines, *o)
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
	lines = slices.DeleteFunc(slices.Clone(lines), func(o scenario.Observation) bool { return o.Event == scenario.PolicyRefused })
	for i := range lines {
		lines[i].Text = names.Replace(lines[i].Text)
	}
	return lines
}
