package explain

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Told reports whether an event is worth a sentence. The rest go without saying.
func Told(e *scenario.Event) bool {
	switch e.Kind {
	case sim.Confirmed, scenario.Working:
		return false
	case sim.Cancelled:
		return e.Reason != sim.ChannelClosed
	case sim.Unbound:
		return e.Client != ""
	case sim.Closed:
		return e.Reason == ""
	}
	return true
}

// Sentence says what happened, and why. It ends in one full stop.
func Sentence(e *scenario.Event) string { return stop(about(e)) }

// Advised is the event's sentence and, if it is a refusal, the advice on it.
func Advised(e *scenario.Event) string {
	if e.Err == nil {
		return Sentence(e)
	}
	return join(Sentence(e), Advice(e.Err))
}

func about(e *scenario.Event) string {
	if e.Message != nil && e.Kind != sim.Refused {
		return aboutMessage(e)
	}
	client, queue := Name(e.Client), Name(e.Queue)
	switch e.Kind {
	case sim.ExchangeDeclared:
		x := e.NewExchange
		return fmt.Sprintf("%s declared the %s exchange %s%s.", client, x.Type, Name(x.Name), with(x.Arguments))
	case sim.QueueDeclared:
		if strings.HasPrefix(e.Queue, sim.DirectReplyTo) {
			return fmt.Sprintf("The broker gave %s the address %s for direct replies.", client, queue)
		}
		return fmt.Sprintf("%s declared the %s %s%s.%s", client, queueKind(e.NewQueue), queue, with(e.NewQueue.Arguments), governed(e.Policy))
	case sim.ExchangeDeleted:
		if e.Client == "" {
			return fmt.Sprintf("The auto-delete exchange %s went with its last binding.", Name(e.Exchange))
		}
		return fmt.Sprintf("%s deleted the exchange %s.", client, Name(e.Exchange))
	case sim.QueueDeleted:
		return queueDeleted(e)
	case sim.QueuePurged:
		return fmt.Sprintf("%s purged %s of %s.", client, queue, Count(e.Ready, "ready message"))
	case sim.QueueInspected:
		return fmt.Sprintf("%s found %s and %s on %s.", client, Count(e.Ready, "ready message"), Count(e.Consumers, "consumer"), queue)
	case sim.Bound:
		b := e.Binding
		return join(fmt.Sprintf("%s bound %s to %s%s.", client, Name(b.Destination), Name(b.Source), bindingTerms(b)), ignored(b))
	case sim.Unbound:
		return fmt.Sprintf("%s is no longer bound to %s%s.", Name(e.Binding.Destination), Name(e.Binding.Source), bindingTerms(e.Binding))
	case sim.PolicySet:
		p := e.Policy
		return fmt.Sprintf("The %s now gives %s to names that match %s (%s).", policy(p), Table(p.Definition), strconv.Quote(p.Pattern), p.ApplyTo)
	case sim.PolicyCleared:
		return fmt.Sprintf("The %s was cleared.", policy(e.Policy))
	case sim.PolicyRefused:
		return fmt.Sprintf("The broker refused the %s: %s", policy(e.Policy), Error(e.Err))
	case sim.Configured:
		if e.Policy == nil {
			return fmt.Sprintf("No policy applies to %s any more.", Name(e.Queue+e.Exchange))
		}
		settings := Table(e.Settings)
		if e.Queue == "" && e.Settings[sim.AlternateExchangeArg] == "" {
			settings = "no alternate exchange"
		}
		return fmt.Sprintf("The %s applies to %s, which now has %s.", policy(e.Policy), Name(e.Queue+e.Exchange), settings)
	case sim.Restarted:
		return "The broker restarted. Every client lost its connection."
	}
	return aboutClient(e)
}

func aboutClient(e *scenario.Event) string {
	client, queue := Name(e.Client), Name(e.Queue)
	switch e.Kind {
	case sim.Subscribed:
		terms := "no prefetch limit"
		if e.AutoAck {
			terms = "auto-ack"
		} else if e.Prefetch > 0 {
			terms = fmt.Sprint("prefetch ", e.Prefetch)
		}
		return fmt.Sprintf("%s began to consume from %s, with %s.", client, queue, terms)
	case sim.Cancelled:
		if e.Reason == sim.Deleted {
			return fmt.Sprintf("The broker cancelled the consumer of %s, because %s is gone.", client, queue)
		}
		return fmt.Sprintf("%s stopped consuming from %s. It keeps what it has not acked.", client, queue)
	case sim.GotNothing:
		return fmt.Sprintf("%s asked %s for a message, but none was ready.", client, queue)
	case sim.Refused:
		what := "channel"
		if e.Err.ClosesConnection() {
			what = "connection"
		}
		if e.Message != nil {
			return fmt.Sprintf("The broker refused %s and closed the %s of %s: %s", titled(e.Message), what, client, Error(e.Err))
		}
		return fmt.Sprintf("The broker closed the %s of %s: %s", what, client, Error(e.Err))
	case sim.Closed:
		return client + " closed its connection."
	case scenario.Started:
		return client + " " + Behaviour(e.Definition) + "."
	case scenario.Skipped:
		return fmt.Sprintf("Skipped a %s: %s does not hold %s%s.", e.Definition.Op, client, Name(e.Definition.Message),
			when(e.Definition.Attempt > 0, fmt.Sprint(" on attempt ", e.Definition.Attempt)))
	}
	return string(e.Kind)
}

func queueKind(q *sim.Queue) string {
	switch {
	case q.Exclusive:
		return "exclusive queue"
	case q.AutoDelete:
		return "auto-delete queue"
	case q.Durable:
		return "durable queue"
	}
	return "transient queue"
}

func queueDeleted(e *scenario.Event) string {
	if e.Reason == sim.Absent {
		return fmt.Sprintf("%s asked to delete the queue %s, which does not exist. The broker answers as if it had been empty.", Name(e.Client), Name(e.Queue))
	}
	cause := map[sim.Reason]string{
		sim.AutoDelete:    "it is auto-delete, and its last consumer left",
		sim.Unused:        "nobody used it for as long as x-expires allows",
		sim.ChannelClosed: "it is exclusive, and its connection closed",
		sim.Restart:       "the broker restarted, and it is not durable",
	}[e.Reason]
	contents := when(e.Ready > 0, ", with "+Count(e.Ready, "message"))
	if cause == "" {
		return fmt.Sprintf("%s deleted the queue %s%s.", Name(e.Client), Name(e.Queue), contents)
	}
	return fmt.Sprintf("The queue %s is gone%s: %s.", Name(e.Queue), contents, cause)
}

func with(args sim.Table) string { return when(len(args) > 0, " with "+Table(args)) }

func policy(p *sim.Policy) string { return when(p.Operator, "operator ") + "policy " + Name(p.Name) }

func governed(p *sim.Policy) string {
	if p == nil {
		return ""
	}
	return " The " + policy(p) + " applies to it."
}
