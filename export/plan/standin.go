package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// standIn changes the actions that amqp091-go cannot take into others with the same effect.
func (p *Plan) standIn(notes *code.Notes) {
	for _, a := range p.Actions {
		a.ConsumerTag = cmp.Or(a.ConsumerTag, a.NewConsumer) // it never lets the broker choose one
		refusal, refused := a.Refusal()
		switch {
		case a.Op == scenario.Drop:
			if a.Code != 0 || a.ReplyText != "" {
				notes.Add("At each connection.drop, the replay cuts the connection itself. The code and the reply_text are left out.")
			}
		case refused && sim.IsUnsupported(refusal.Text):
			// A real broker would take the step, and nothing after it could be predicted.
			what := string(a.Op)
			if n := a.Defines(); n.Kind != "" {
				what += fmt.Sprintf(" of the %s %q", n.Kind, n.Name)
			}
			notes.List("The simulator closed a connection over a step that it does not model. The replay cuts that connection, and the step is left out", what)
			a.Step = scenario.Step{Op: scenario.Drop, Client: a.Client}
		case a.NoWait && (a.Op == scenario.ConfirmSelect || a.Op == scenario.QueueDeclare && isServerNamed(a.NewQueue)):
			notes.List("amqp091-go needs the answer to confirm.select, and to the declaration of a queue without a name. So no_wait is left out of", string(a.Op))
			a.NoWait = false
		}
		if a.Op == scenario.Drop {
			a.Seen = slices.DeleteFunc(a.Seen, func(o scenario.Observation) bool { return o.Event == scenario.Refused })
		}
	}
}

func isServerNamed(queue string) bool { return strings.HasPrefix(queue, "amq.gen-") }

// findServerNames lists the names that differ on a real broker, and that the replay must learn
// there: those of queues, and the addresses of direct reply-to that a step spells out.
func (p *Plan) findServerNames(notes *code.Notes) {
	spelled := map[string]bool{}
	for _, a := range p.Actions {
		if !a.Moves() && !a.Replies() {
			spelled[a.Queue], spelled[a.RoutingKey], spelled[a.Properties.ReplyTo] = true, true, true
		}
	}
	for _, a := range p.Actions {
		address := strings.HasPrefix(a.NewQueue, sim.DirectReplyTo) && spelled[a.NewQueue]
		switch {
		case address && a.Mode == sim.Transactional:
			notes.Add("A channel in a transaction cannot learn its direct reply-to address, so the replay may differ from its prediction for %q.", a.On)
		case address:
			a.LearnsAddress = true
			p.ServerNamed = append(p.ServerNamed, a.NewQueue)
		case isServerNamed(a.NewQueue):
			p.ServerNamed = append(p.ServerNamed, a.NewQueue)
		}
	}
}
