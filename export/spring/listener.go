package spring

import (
	"cmp"
	"fmt"
	"math"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/export/design"
	"github.com/amqplay/amqplay/sim/scenario"
)

// A listener settles by itself. Left to Spring, a requeue is a basic.nack, which RabbitMQ 4.3
// does not count toward a delivery limit, and some exceptions discard a message.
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
	Ack:      "channel.basicAck(tag, /* multiple */ false);\nreturn;",
	Reject:   "channel.basicReject(tag, /* requeue */ false); // dead-lettered, or else dropped\nreturn;",
	Requeue:  "channel.basicReject(tag, /* requeue */ true);\nreturn;",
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
			lines("var factory = containers(connections, /* consumer arguments */ "+literals.Write(c.Arguments)+");").From("arguments"),
			lines("factory.setConsumerTagStrategy(queue -> "+quote(c.Tag())+");"),
			lines(prefetch+code.When(c.PrefetchCount == 0, " // the most, as Spring takes 0 for 1")).From("prefetch_count"),
			lines("factory.setAcknowledgeMode(AcknowledgeMode.NONE); // AMQP's auto ack").From("auto_ack").If(c.AutoAck),
			lines("factory.setAcknowledgeMode(AcknowledgeMode.MANUAL);",
				"factory.setForceStop(true); // on Ctrl-C the broker takes back what is not in hand").If(!c.AutoAck),
			lines("return factory;")),
		lines(""),
		lines(`@RabbitListener(queues = "#{@`+queueBean+`}", containerFactory = "`+factory+`"`+code.When(c.Exclusive, ", exclusive = true")+")").From("queue"),
		lines("void "+c.Name.Camel("handle")+"(Message message,"+code.When(!c.AutoAck, " Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag,")),
		block(margin+margin+`@Header(name = AmqpHeaders.RECEIVED_ROUTING_KEY, defaultValue = "") String routingKey) throws Exception`, handling(c)),
	)
}

func handling(c *design.Consumer) code.Code {
	call := code.When(c.Replies(), "answer = ") + c.Name.Camel("work") + "(message, routingKey" + code.When(c.Fails.FirstAttempts > 0, ", attempt") + ");"
	success := phrases.Decide(c, c.OnSuccess)
	return code.Join(
		lines("long attempt = countAttempt("+quote(c.Queue)+", message);").From("rules").If(c.CountsAttempts()),
		phrases.Decide(c, c.Before),
		lines("byte[] answer;").If(c.Replies()),
		lines("try {"),
		lines(margin+call).From("work_ms"),
		block("} catch (Exception e)",
			block("if (Application.isStopping())", lines("throw e; // the stop may be the cause, so the message stays unacked")).If(!c.AutoAck),
			lines(`log.warn("the work failed", e);`),
			phrases.Decide(c, c.OnFailure)),
		success[:len(success)-1], // less its last return
	)
}

// work writes the stand-in for the user's work.
func work(c *design.Consumer) code.Code {
	head := "private " + cmp.Or(code.When(c.Replies(), "byte[] "), "void ") + c.Name.Camel("work") +
		"(Message message, String routingKey" + code.When(c.Fails.FirstAttempts > 0, ", long attempt") + ") throws Exception"
	return code.Join(lines("/** Does the job. A message can come twice, so make that harmless. */"), block(head,
		lines("// YOUR WORK GOES HERE, in place of these lines.",
			`log.info("'{}' got '{}'", message.getMessageProperties().getConsumerTag(), new String(message.getBody(), UTF_8));`),
		lines(sleep(c.WorkMs)).If(c.WorkMs > 0),
		phrases.When(c, c.Fails, lines(`throw new IllegalStateException("it fails in the scenario");`)).If(!c.Fails.Always()),
		lines("return ("+quote(scenario.ReplyPrefix)+" + new String(message.getBody(), UTF_8)).getBytes(UTF_8);").If(c.Replies()),
	))
}
