package golang

import (
	_ "embed"
	"fmt"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/export/design"
	"github.com/amqplay/amqplay/sim/scenario"
)

// starter is compiled and linted with the project, and pasted into each starter.
//
//go:embed starter/starter.go
var starter string

// Starter returns a module whose main.go declares a design's topology and runs its clients.
func Starter(d *design.Design) []code.File {
	parts := []code.Code{run(d), declare(d.Declarations)}
	for _, p := range d.Publishers {
		parts = append(parts, publisher(p))
	}
	for _, c := range d.Consumers {
		parts = append(parts, handler(c), work(c))
	}
	header := lines("// This program talks to the RabbitMQ that AMQP_URL names. See README.md.")
	return Module("app", program(header, code.Paragraphs(parts...), starter))
}

var passOn = block("if err != nil {", lines("return err"), "}")

func orReturn(call code.Code) code.Code {
	return append(call.Wrap("if err := ", "; err != nil {"), passOn[1:]...)
}

func run(d *design.Design) code.Code {
	connect := func(variable, ctx, name string) code.Code {
		return code.Join(lines(fmt.Sprintf("%s, err := dial(%s, %q)", variable, ctx, name)), passOn, lines("defer hangUp("+variable+")"))
	}
	if len(d.Consumers)+len(d.Publishers) == 0 {
		body := append(connect("conn", "ctx", "main"), lines("return declare(conn)")...)
		return code.Join(lines("// run declares the topology."), block("func run(ctx context.Context) error {", body, "}"))
	}
	name := "consumers"
	if len(d.Consumers) == 0 {
		name = "main"
	}
	body, out := code.Join(lines("g := newGroup(ctx)", "defer g.cancel()"), connect("conn", "g.ctx", name), orReturn(lines("declare(conn)"))), "conn"
	if len(d.Consumers) > 0 && d.Publishes() {
		out = "out"
		body = code.Join(body, lines("", "// The broker slows a connection that publishes too fast, so publishing has its own."), connect(out, "g.ctx", "publishers"))
	}
	if d.Publishes() {
		body = code.Join(body, lines("p, err := newPublisher(g.ctx, "+out+")"), passOn)
	}
	body = append(body, lines("")...)
	for _, c := range d.Consumers {
		body = append(body, orReturn(subscription(c).Wrap("g.consume(conn, ", ")"))...)
	}
	for _, p := range d.Publishers {
		body = append(body, lines("g.start(func(ctx context.Context) error { return "+p.Name.Camel("send")+"(ctx, p) })")...)
	}
	return code.Join(
		lines("// run declares the topology, and then runs the clients until ctx ends or one fails."),
		block("func run(ctx context.Context) error {", append(body, lines("return g.wait()")...), "}"),
	)
}

func subscription(c *design.Consumer) code.Code {
	handle := c.Name.Camel("handle")
	if c.Publishes() {
		handle = "func(ctx context.Context, d amqp.Delivery) error { return " + handle + "(ctx, p, d) }"
	}
	fields := fmt.Sprintf("queue: %q, tag: %q, prefetch: %d", c.Queue, c.Tag(), c.PrefetchCount) +
		code.When(c.AutoAck, ", autoAck: true") + code.When(c.Exclusive, ", exclusive: true") +
		code.When(len(c.Arguments) > 0, ", arguments: "+literals.Write(c.Arguments))
	if c.Publishes() {
		return block("consumer{", lines(fields+",", "handle: "+handle+","), "}")
	}
	return lines("consumer{" + fields + ", handle: " + handle + "}")
}

func declare(steps []scenario.Step) code.Code {
	parts := []code.Code{Snippet(&scenario.Step{Op: scenario.ChannelOpen})}
	for i := range steps {
		parts = append(parts, Snippet(&steps[i]))
	}
	return code.Join(
		lines("// declare makes the exchanges, queues and bindings. Doing so again changes nothing."),
		block("func declare(conn *amqp.Connection) error {", append(code.Paragraphs(parts...), lines("return nil")...), "}"),
	)
}

func publisher(p *design.Publisher) code.Code {
	var body code.Code
	for i := range p.Sends {
		s := &p.Sends[i].Step
		varied := inTurn(s)
		send := publishing(s, "userID()", varied).Wrap(
			fmt.Sprintf("p.send(ctx, %q, %s, %t /* mandatory */, ", s.Exchange, routingKey(s, varied), s.Mandatory), ")")
		body = code.Join(body,
			lines(pause(p.Sends[i].AfterMs)).If(p.Sends[i].AfterMs > 0),
			loop(s, orReturn(send), pause))
	}
	name := p.Name.Camel("send")
	return code.Join(
		lines("// "+name+" publishes as "+comment(quote(p.Client))+" does in the scenario. YOUR MESSAGES GO HERE."),
		block("func "+name+"(ctx context.Context, p *publisher) error {", append(body, lines("return nil").If(!p.Endless())...), "}"),
	)
}

func handler(c *design.Consumer) code.Code {
	name := c.Name.Camel("handle")
	return code.Join(
		lines("// "+name+" decides what becomes of a delivery from "+comment(quote(c.Queue))+"."),
		block("func "+name+"(ctx context.Context, "+code.When(c.Publishes(), "p *publisher, ")+"d amqp.Delivery) error {", handling(c), "}"),
	)
}

// work writes the stand-in for the user's work.
func work(c *design.Consumer) code.Code {
	name, results, failure, success := c.Name.Camel("work"), "error", "", "nil"
	if c.Replies() {
		results, failure, success = "(answer []byte, err error)", "nil, ", "append([]byte("+quote(scenario.ReplyPrefix)+"), d.Body...), nil"
	}
	return code.Join(
		lines("// "+name+" does the job. A message can come twice, so make that harmless."),
		block("func "+name+"(_ context.Context, d amqp.Delivery"+code.When(c.Fails.FirstAttempts > 0, ", attempt int64")+") "+results+" {", code.Join(
			lines("// YOUR WORK GOES HERE, in place of these lines.", `log.Printf("%q got %q", d.ConsumerTag, d.Body)`),
			lines(sleep(c.WorkMs)).If(c.WorkMs > 0),
			phrases.When(c, c.Fails, lines("return "+failure+`errors.New("it fails in the scenario")`)).If(!c.Fails.Always()),
			lines("return "+success),
		), "}"),
	)
}
