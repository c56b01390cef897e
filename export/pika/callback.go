package pika

import (
	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/export/design"
)

func subscription(c *design.Consumer) code.Code {
	return code.Join(
		lines("queue="+quote(c.Queue)+",").From("queue"),
		lines("consumer_tag="+quote(c.Tag())+",").From("consumer_tag"),
		lines("auto_ack=True,").From("auto_ack").If(c.AutoAck),
		lines("exclusive=True,").From("exclusive").If(c.Exclusive),
		table("arguments", c.Arguments),
	)
}

var phrases = design.Phrases{
	Quote:         quote,
	BodyContains:  "{text}.encode() in body",
	RoutingKey:    "method.routing_key == {text}",
	FirstAttempts: "attempt <= {number}",
	Deaths:        "deaths(properties, {queue}) >= {number}",
	DiedIn:        "died_in(properties, {text})",
	Duplicate:     "is_duplicate(method, properties)",
	And:           " and ",

	If: "if {text}:", Margin: margin,
	Remember: "remember(method, properties)",
	Move:     "move(publisher, properties, body, {text})",
	Reply:    "reply(publisher, properties, answer)",
	Ack:      "channel.basic_ack(method.delivery_tag)\nreturn",
	Reject:   "channel.basic_reject(method.delivery_tag, requeue=False)  # dead-lettered, or else dropped\nreturn",
	Requeue:  "channel.basic_reject(method.delivery_tag, requeue=True)\nreturn",
	Done:     "return",

	NewID: "str(uuid.uuid4())", Now: "int(time.time())", UnixTime: "{number}",
	Transient: "pika.DeliveryMode.Transient", Persistent: "pika.DeliveryMode.Persistent",
}

// handling writes the body of a callback that works on a delivery and settles it.
func handling(c *design.Consumer) code.Code {
	success := phrases.Decide(c, c.OnSuccess)
	return code.Join(
		lines("attempt = count_attempt("+quote(c.Queue)+", properties, body)").From("rules").If(c.CountsAttempts()),
		phrases.Decide(c, c.Before),
		suite("try:", lines(code.When(c.Replies(), "answer = ")+signature(c)).From("work_ms")),
		suite("except Exception:", lines(`log.exception("%r failed", method.consumer_tag)`), phrases.Decide(c, c.OnFailure)),
		success[:len(success)-1], // less its last return
	)
}

// signature both calls and defines a consumer's work.
func signature(c *design.Consumer) string {
	return c.Name.Snake("work") + "(method, properties, body" + code.When(c.Fails.FirstAttempts > 0, ", attempt") + ")"
}
