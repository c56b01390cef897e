package session

import (
	"slices"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Shortcuts add the several steps of a common design to the selected queue or exchange.

// AddDeadLetterQueue gives the selected queue somewhere to send what dies in it.
func (s *Session) AddDeadLetterQueue() {
	sc, x := s.catcher(".dlx", ".dead")
	i := sc.Find(s.Selected)
	step := sc.Steps[i]
	deadLetter(&step, x)
	s.show(sc.Replace(i, step), s.Selected)
}

// AddAlternateExchange gives the selected exchange somewhere to send what matches nothing.
func (s *Session) AddAlternateExchange() {
	sc, x := s.catcher(".alternate", ".unrouted")
	i := sc.Find(s.Selected)
	step := sc.Steps[i]
	step.CopyField(&scenario.Step{Arguments: sim.Table{sim.AlternateExchangeArg: x.Name}}, sim.AlternateExchangeArg)
	s.show(sc.Replace(i, step), s.Selected)
}

// catcher declares a fanout exchange with a queue, named after the selection.
func (s *Session) catcher(exchangeSuffix, queueSuffix string) (*scenario.Scenario, scenario.Node) {
	x := s.unused(scenario.ExchangeNode, s.Selected.Name+exchangeSuffix)
	q := s.unused(scenario.QueueNode, s.Selected.Name+queueSuffix)
	return declare(s.Scenario(),
		scenario.Step{Op: scenario.ExchangeDeclare, Exchange: x.Name, Type: sim.Fanout, Durable: true},
		scenario.Step{Op: scenario.QueueDeclare, Queue: q.Name, Durable: true},
		scenario.Step{Op: scenario.QueueBind, Queue: q.Name, Exchange: x.Name},
	), x
}

func declare(sc *scenario.Scenario, steps ...scenario.Step) *scenario.Scenario {
	for _, step := range steps {
		sc, _ = sc.Declare(step)
	}
	return sc
}

// FailWord is what a body must contain for the workers of [Session.AddRetry] to fail on it.
const FailWord = "fail"

// AddRetry makes the selected queue's workers retry a failure after 1 s, then
// after 3 s, and then park it. Each delay has its own queue, so that each is punctual.
func (s *Session) AddRetry() {
	queue := s.Selected
	delay := func(suffix string, ms int64) scenario.Step {
		step := scenario.Step{
			Op: scenario.QueueDeclare, Queue: s.unused(scenario.QueueNode, queue.Name+suffix).Name, Durable: true,
			Arguments: sim.Table{sim.MessageTTLArg: ms},
		}
		deadLetter(&step, queue)
		return step
	}
	first, second := delay(".retry.1s", 1000), delay(".retry.3s", 3000)
	parked := s.unused(scenario.QueueNode, queue.Name+".parked").Name
	sc := declare(s.Scenario(), first, second, scenario.Step{Op: scenario.QueueDeclare, Queue: parked, Durable: true})

	works := func(step scenario.Step) bool { return step.Op == scenario.WorkerStart && step.Queue == queue.Name }
	if !slices.ContainsFunc(sc.Steps, works) {
		sc = declare(sc, newWorker(s.unused(scenario.ConsumerNode, firstNames[scenario.ConsumerNode]).Name, queue.Name))
	}
	for i, step := range sc.Steps {
		if works(step) {
			step.Rules = append([]scenario.Rule{
				{BodyContains: FailWord, DiedIn: second.Queue, Then: scenario.ThenMove, To: parked},
				{BodyContains: FailWord, DiedIn: first.Queue, Then: scenario.ThenMove, To: second.Queue},
				{BodyContains: FailWord, Then: scenario.ThenMove, To: first.Queue},
			}, step.Rules...)
			sc = sc.Replace(i, step)
		}
	}
	s.show(sc, queue)
}

// Retries reports whether a worker of the selected queue moves its failures already.
func (s *Session) Retries() bool {
	moves := func(rule scenario.Rule) bool { return rule.Then == scenario.ThenMove && rule.BodyContains == FailWord }
	return slices.ContainsFunc(s.Scenario().Steps, func(step scenario.Step) bool {
		return step.Queue == s.Selected.Name && slices.ContainsFunc(step.Rules, moves)
	})
}

func newWorker(name, queue string) scenario.Step {
	return scenario.Step{Op: scenario.WorkerStart, Client: name, Queue: queue, PrefetchCount: 1, WorkMs: 1000, ReconnectMs: 1000}
}
