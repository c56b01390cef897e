package spring

import (
	"cmp"
	"fmt"
	"math"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/export/design"
	"github.com/amqplay/amqplay/sim/scenario"
)

// A listener acks by returning, and rejects or requeues by throwing.
var phrases = design.Phrases{
	Quote:         quote,
	BodyContains:  "new String(message.getBody(), UTF_8).contains({text})",
	RoutingKey:    "routingKey.equals({text})",
	FirstAttempts: "attempt <= {number}L",
	Deaths:        "deaths(message, {queue}) >= {number}L",
	DiedIn:        "diedIn(message, {text})",
	Duplicate:     "isDuplicate(message)",
	And:           " && ",

	If: "if ({text}) {", Margin: margin, EndIf: "}",
	Remember: "remember(message);",
	Move:     "sender.move(message, {text});",
	Reply:    "sender.reply(message, answer);",
	Ack:      "return;",
	Reject:   `throw new AmqpRejectAndDontRequeueException("dead-lettered, or else dropped");`,
	Requeue:  `throw new ImmediateRequeueAmqpException("to be tried again");`,
	Done:     "return;",

	NewID: "UUID.randomUUID().toString()", Now: "new Date()", UnixTime: "Date.from(Instant.ofEpochSecond({number}L))",
	Transient: "MessageDeliveryMode.NON_PERSISTENT", Persistent: "MessageDeliveryMode.PERSISTENT",
}

// listener writes a consumer's container factory and its listener method. That
// names the queue by its bean, as Spring would expand ${…} and #{…} in a name.
func listener(c *design.Consumer, queueBean string) code.Code {
	factory := c.Name.Camel("containersFor")
	prefetch := fmt.Sprintf("factory.setPrefetchCount(%d);", cmp.Or(c.PrefetchCount, math.MaxUint16))
	return code.Join(
		lines("@Bean // static, as Spring needs it before this class is ready"),
		block("static SimpleRabbitListenerContainerFactory "+factory+"(ConnectionFactory connections)",
			lines("var factory = containers(connections);", "factory.setConsumerTagStrategy(queue -> "+quote(c.Tag())+");"),
			lines(prefetch+code.When(c.PrefetchCount == 0, " // the most, as Spring takes 0 for 1")).From("prefetch_count"),
			lines("factory.setAcknowledgeMode(AcknowledgeMode.NONE); // AMQP's auto ack").From("auto_ack").If(c.AutoAck),
			lines("factory.setContainerCustomizer(container -> container.setConsumerArguments("+literals.Write(c.Arguments)+"));").From("arguments").If(len(c.Arguments) > 0),
			lines(fmt.Sprintf("factory.setDefaultRequeueRejected(%t); // when the listener throws; Spring's default is true", c.Requeues())).From("rules"),
			lines("return factory;")),
		lines(""),
		lines(`@RabbitListener(queues = "#{@`+queueBean+`}", containerFactory = "`+factory+`"`+code.When(c.Exclusive, ", exclusive = true")+")").From("queue"),
		lines("void "+c.Name.Camel("handle")+"(Message message,"),
		block(margin+margin+`@Header(name = AmqpHeaders.RECEIVED_ROUTING_KEY, defaultValue = "") String routingKey) throws Exception`, handling(c)),
	)
}

func handling(c *design.Consumer) code.Code {
	call := code.When(c.Replies(), "answer = ") + c.Name.Camel("work") + "(message, routingKey" + code.When(c.Fails.FirstAttempts > 0, ", attempt") + ");"
	work := lines(call).From("work_ms")

	// The container's own default deals with a failure that ends in a reject or a requeue.
	last := len(c.OnFailure) - 1
	failure := code.Join(lines(`log.warn("the work failed", e);`), phrases.Decide(c, c.OnFailure))
	throws := c.OnFailure[last].Then == scenario.ThenReject || c.Requeues()
	if throws {
		failure = append(phrases.Decide(c, c.OnFailure[:last]), code.Line{Text: "throw e;", Field: "rules"})
	}
	if !throws || last > 0 {
		work = code.Join(lines("try {"), work.Indent(margin), block("} catch (Exception e)", failure))
	}
	success := phrases.Decide(c, c.OnSuccess)
	if end := len(success) - 1; success[end].Text == phrases.Ack {
		success = success[:end]
	}
	return code.Join(
		lines("long attempt = countAttempt("+quote(c.Queue)+", message);").From("rules").If(c.CountsAttempts()),
		phrases.Decide(c, c.Before),
		lines("byte[] answer;").If(c.Replies()),
		work,
		success,
	)
}

// work writes the stand-in for the user's work.
func work(c *design.Consumer) code.Code {
	head := "private " + cmp.Or(code.When(c.Replies(), "byte[] "), "void ") + c.Name.Camel("work") +
		"(Message message, String routingKey" + code.When(c.Fails.FirstAttempts > 0, ", long attempt") + ") throws Exception"
	return code.Join(lines("/** Does the job. A message can come twice, so make that harmless. */"), block(head,
		lines("// YOUR WORK GOES HERE, in place of these lines.",
			`log.info("{} got '{}'", message.getMessageProperties().getConsumerTag(), new String(message.getBody(), UTF_8));`),
		lines(sleep(c.WorkMs)).If(c.WorkMs > 0),
		phrases.When(c, c.Fails, lines(`throw new IllegalStateException("it fails in the scenario");`)).If(!c.Fails.Always()),
		lines("return ("+quote(scenario.ReplyPrefix)+" + new String(message.getBody(), UTF_8)).getBytes(UTF_8);").If(c.Replies()),
	))
}
