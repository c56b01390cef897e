package golang

import (
	"fmt"
	"slices"

	"github.com/amqplay/amqplay/sim/scenario"
)

// Snippet returns the code for one step. It belongs in a function that has a
// context ctx and a channel ch, and returns an error. It is nil for a step that
// AMQP has no method for.
func Snippet(s *scenario.Step) Code {
	switch s.Op {
	case scenario.Publish:
		return publishSnippet(s)
	case scenario.ProducerStart:
		first := s.Publishing(0, 1)
		return publishSnippet(&first)
	case scenario.WorkerStart:
		return workerSnippet(s)
	case scenario.Consume:
		return consumeSnippet(s, false)
	case scenario.Get:
		return slices.Concat(call(s, "").Wrap("d, ok, err := ", ""), check("get"), block("if ok {", lines(`log.Printf("got %q", d.Body)`), "}"))
	case scenario.QueueDeclare, scenario.QueuePurge, scenario.QueueDelete:
		return checked("_, err", call(s, ""), string(s.Op))
	}
	if c := call(s, "d.DeliveryTag"); c != nil {
		return checked("err", c, string(s.Op))
	}
	return nil
}

func fail(doing string) Code { return lines(fmt.Sprintf("return fmt.Errorf(%q, err)", doing+": %w")) }

func check(doing string) Code { return block("if err != nil {", fail(doing), "}") }

func checked(results string, call Code, doing string) Code {
	return append(call.Wrap("if "+results+" := ", "; err != nil {"), check(doing)[1:]...)
}

func publishSnippet(s *scenario.Step) Code {
	c := slices.Concat(
		publishing(s, quote("guest")).Wrap("msg := ", ""),
		lines("", "// Once for each channel:"),
		checked("err", lines("ch.Confirm(false /* no wait */)"), "confirm.select"),
	)
	if s.Mandatory {
		c = append(c, lines("returns := ch.NotifyReturn(make(chan amqp.Return, 1))").From("mandatory")...)
	}
	c = slices.Concat(c, lines(""),
		block("confirm, err := ch.PublishWithDeferredConfirmWithContext(", items([]item{
			{value: lines("ctx")},
			{value: lines(quote(s.Exchange)), label: "exchange", field: "exchange"},
			{value: lines(quote(s.RoutingKey)), label: "routing key", field: "routing_key"},
			{value: lines(fmt.Sprint(s.Mandatory)), label: "mandatory", field: "mandatory"},
			{value: lines("false"), label: "immediate"},
			{value: lines("msg")},
		}), ")"),
		check("publish"),
		lines("wait, cancel := context.WithTimeout(ctx, 5*time.Second)", "defer cancel()", "acked, err := confirm.WaitContext(wait)"),
		check("await the confirm"),
		block("if !acked {", lines(`return errors.New("the broker did not take the message")`), "}"),
	)
	if s.Mandatory {
		c = append(c, lines(
			"// An unroutable message is confirmed too.",
			"select {",
			"case r := <-returns:",
			"\treturn fmt.Errorf(\"returned: %d %s\", r.ReplyCode, r.ReplyText)",
			"default:",
			"}",
		).From("mandatory")...)
	}
	return c
}

func workerSnippet(s *scenario.Step) Code {
	qos := scenario.Step{Op: scenario.Qos, PrefetchCount: s.PrefetchCount}
	consume := scenario.Step{Op: scenario.Consume, Queue: s.Queue, ConsumerTag: s.By()}
	requeue := len(s.Rules) > 0 && s.Rules[0].Then == scenario.ThenRequeue
	return slices.Concat(checked("err", call(&qos, ""), "basic.qos"), consumeSnippet(&consume, requeue))
}

// consumeSnippet writes a consumer's loop. requeue is what it does with a failure.
func consumeSnippet(s *scenario.Step, requeue bool) Code {
	handle := checked("err", lines("handle(d)"), "handle")
	if !s.AutoAck {
		handle = slices.Concat(
			block("if handle(d) != nil {",
				lines(fmt.Sprintf("err = d.Reject(%t /* requeue */)", requeue)).From("rules"), "} else {"),
			block("", lines("err = d.Ack(false /* multiple */)"), "}")[1:],
			check("settle"),
		)
	}
	return slices.Concat(
		lines("closed := ch.NotifyClose(make(chan *amqp.Error, 1))"),
		call(s, "").Wrap("deliveries, err := ", ""),
		check("basic.consume"),
		block("for d := range deliveries {", handle, "}"),
		block("if ctx.Err() != nil {", lines("return nil"), "}"),
		block("if ch.IsClosed() {", lines(`return fmt.Errorf("channel closed: %v", <-closed)`), "}"),
		lines(`return errors.New("the broker cancelled the consumer")`),
	)
}
