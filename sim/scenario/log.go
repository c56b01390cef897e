package scenario

import (
	"time"

	"github.com/amqplay/amqplay/sim"
)

// Log is a run as a list of plain commands, without producers, workers or deliveries named by
// their message. It is what a real broker is sent to verify or replay the run.
type Log struct {
	Commands []*Command
	// CommandsOnly leaves out what the clients see, and so the waits.
	CommandsOnly bool
}

// Command is a plain step at its time, with what followed. If clients see something while
// only time passes, that is a wait with no Ms.
type Command struct {
	Step
	At     time.Duration
	Date   time.Time
	Origin int           // the scenario's step during which it was taken, from 1
	Seen   []Observation // not yet complete

	// The names that it brought into being, which the broker may have made up.
	NewQueue, NewConsumer string
}

// Play is [Scenario.Play], and adds the run to the log. The options' own watchers are called
// after that, so they find the command in hand with [Log.Last].
func (l *Log) Play(s *Scenario, options Options) error {
	if err := s.Validate(); err != nil {
		return err
	}
	var r *Run
	own := options
	options.OnCommand = func(at time.Duration, step Step) {
		l.Commands = append(l.Commands, &Command{Step: step, At: at, Date: r.broker.Date(), Origin: r.step})
		if own.OnCommand != nil {
			own.OnCommand(at, step)
		}
	}
	options.OnEvent = func(e *Event) {
		l.fillIn(e)
		if own.OnEvent != nil {
			own.OnEvent(e)
		}
	}
	if !l.CommandsOnly {
		options.OnObservation = func(o *Observation) {
			if last := l.Last(); last.At < r.Now() {
				l.Commands = append(l.Commands, &Command{Step: Step{Op: Wait}, At: r.Now(), Origin: r.step})
			}
			l.Last().Seen = append(l.Last().Seen, *o)
			if own.OnObservation != nil {
				own.OnObservation(o)
			}
		}
	}
	r = s.Start(options)
	return r.Finish()
}

// Last returns the latest command, or nil.
func (l *Log) Last() *Command {
	if len(l.Commands) == 0 {
		return nil
	}
	return l.Commands[len(l.Commands)-1]
}

func (l *Log) fillIn(e *Event) {
	c := l.Last()
	if c == nil || c.By() != e.Client { // after an alarm, the broker reads what was sent earlier
		return
	}
	switch e.Kind {
	case sim.QueueDeclared:
		c.NewQueue = e.Queue
	case sim.Subscribed:
		c.NewConsumer = e.ConsumerTag
	}
}
