package golang

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/export/design"
	"github.com/amqplay/amqplay/export/plan"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Replay returns the main.go that carries out a plan, and the lines that it should print.
func Replay(p *plan.Plan) (source string, predicted []string) {
	w := replayWriter{producers: map[*scenario.Step]string{}, sends: map[*scenario.Step][]*scenario.Step{}, names: code.Names{}}
	var inCode, inOutput []string
	for i, name := range p.ServerNamed {
		inCode = append(inCode, quote(name), fmt.Sprintf("r.serverNamed(%d)", i+1))
		inOutput = append(inOutput, name, fmt.Sprint("amq.gen-", i+1))
	}
	w.inCode, w.inOutput = strings.NewReplacer(inCode...), strings.NewReplacer(inOutput...)
	for _, a := range p.Actions {
		if a.Producer != nil {
			w.sends[a.Producer] = append(w.sends[a.Producer], &a.Step)
		}
	}
	for i, a := range p.Actions {
		w.action(a)
		if p.Rests(i) {
			w.add(lines("r.rest()"))
		}
	}
	for _, client := range slices.Sorted(maps.Keys(p.Held)) {
		var held []string
		for _, summary := range p.Held[client] {
			held = append(held, client+" still holds "+summary)
		}
		w.add(lines("r.showHeld("+quote(client)+")"), held...)
	}
	for _, s := range w.statements {
		predicted = append(predicted, s.predicted...)
	}
	steps, parts := inParts(fold(w.statements))
	body := code.Paragraphs(
		block("r.reserve(", items([]item{
			{value: stringList(p.Queues), why: "Queues:"},
			{value: stringList(p.Exchanges), why: "Exchanges:"},
		}), ")"),
		steps,
	)
	play := slices.Concat(
		lines("// play takes the scenario's steps. Each comment after a step is what the", "// playground predicts that it prints."),
		block("func play(r *replay) {", body, "}"),
	)
	return program(lines(strings.TrimSpace(header(p))), code.Paragraphs(slices.Concat([]code.Code{play}, w.declarations, parts)...), harness()), predicted
}

// harnessFiles are compiled and linted with the project, and pasted into each replay.
//
//go:embed harness/*.go
var harnessFiles embed.FS

// harness returns their declarations, in the order that a replay has them.
func harness() (source string) {
	for _, name := range []string{"harness", "topology", "messages", "channels", "clock", "rabbitmqctl", "output"} {
		file, _ := harnessFiles.ReadFile("harness/" + name + ".go") // without it, no replay compiles
		_, declarations, _ := strings.Cut(string(file), "\n\n// ")
		source += "\n\n// " + declarations
	}
	return source
}

func header(p *plan.Plan) string {
	text := "// This program replays an amqplay scenario on a real RabbitMQ, and prints what arrives.\n"
	if title := comment(p.Title); title != "" {
		text += "//\n// Scenario: " + title + "\n"
	}
	text += "//\n//\tAMQP_URL=amqp://guest:guest@localhost:5672/ go run .\n//\n" +
		"// It refuses to start if a queue or exchange that it names exists already, and\n// at the end removes what it made.\n"
	for _, note := range p.Notes {
		text += "//\n// Note: " + comment(note) + "\n"
	}
	return text
}

type replayWriter struct {
	statements       []statement
	declarations     []code.Code                         // of the producers
	producers        map[*scenario.Step]string           // the function that sends for each
	sends            map[*scenario.Step][]*scenario.Step // what each sends
	names            code.Names
	inCode, inOutput *strings.Replacer // of the names of server-named queues
}

func (w *replayWriter) rename(c code.Code) code.Code {
	for i := range c {
		c[i].Text = w.inCode.Replace(c[i].Text)
	}
	return c
}

// add appends a statement. It renames and quotes the predicted lines as the harness's say does.
func (w *replayWriter) add(c code.Code, predicted ...string) {
	for i, line := range predicted {
		predicted[i] = w.inOutput.Replace(line)
		if strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) {
			predicted[i] = quote(predicted[i])
		}
	}
	w.statements = append(w.statements, statement{code: w.rename(c), predicted: predicted})
}

func (w *replayWriter) action(a *plan.Action) {
	var replies []string
	var arrivals []*scenario.Observation
	for i := range a.Seen {
		if o := &a.Seen[i]; o.Event == scenario.Delivered || o.Event == scenario.Cancelled {
			arrivals = append(arrivals, o)
		} else if line := prediction(a, o); line != "" {
			replies = append(replies, line)
		}
	}
	switch refusal, refused := a.Refusal(); {
	case refused && (a.Op == scenario.Wait || a.Op == scenario.PolicySet):
		// No reply carries these: a timeout closes a channel, or the policy is not worth sending.
		note := lines("// The broker refuses here: " + comment(refusal.Text))
		if a.Op == scenario.Wait {
			note = append(w.step(a), note...)
		}
		w.add(note)
	case refused:
		c := w.step(a)
		w.add(append(lines("r.expectRefusal()"), c...), replies...)
	default:
		w.add(w.step(a), replies...)
	}
	if a.LearnsAddress {
		w.add(lines("r.learnReplyAddress(" + quote(a.On) + ")"))
	}
	for _, o := range arrivals {
		w.add(lines(fmt.Sprintf("r.receive(%q, %q)", o.Client, o.ConsumerTag)), prediction(a, o))
	}
}

func (w *replayWriter) step(a *plan.Action) code.Code {
	s, client := &a.Step, quote(a.On)
	tag := fmt.Sprint(s.DeliveryTag, " /* tag */")
	if a.Oldest {
		tag = "oldest"
	}
	on := func(method, first, results string) code.Code {
		params := "ch *amqp.Channel"
		if s.Op == scenario.Consume {
			params = "ctx context.Context, " + params
		}
		call := renamedCall(s, w.rename)
		body := call.Wrap("return ", "")
		if results == "error" && counts(s.Op) {
			body = append(call.Wrap("_, err := ", ""), lines("return err")...)
		}
		return block(fmt.Sprintf("r.%s(%s, %sfunc(%s) %s {", method, client, first, params, results), body, "})")
	}
	switch {
	case s.Op == scenario.Wait:
		return lines("r.wait(" + duration(s.Ms) + ")")
	case a.Producer != nil:
		return lines(w.producer(a.Producer) + "(r)")
	case a.Moves():
		return lines(fmt.Sprintf("r.move(%s, %s, %q)", client, tag, s.RoutingKey))
	case a.Replies():
		return lines(fmt.Sprintf("r.reply(%s, %s, %q)", client, tag, scenario.ReplyPrefix))
	case s.Op == scenario.Publish:
		return publish("publish"+code.When(a.Mode != sim.Confirming, "Unconfirmed"), a.On, s, nil)
	case s.Op == scenario.Ack:
		return lines(fmt.Sprintf("r.ack(%s, %s, %t /* multiple */)", client, tag, s.Multiple))
	case s.Op == scenario.Nack:
		return lines(fmt.Sprintf("r.nack(%s, %s, %t /* multiple */, %t /* requeue */)", client, tag, s.Multiple, s.Requeue))
	case s.Op == scenario.Reject:
		return lines(fmt.Sprintf("r.reject(%s, %s, %t /* requeue */)", client, tag, s.Requeue))
	case a.Drain:
		return lines(fmt.Sprintf("r.drain(%s, %q)", client, s.Queue))
	case s.Op == scenario.Get:
		return on("get", fmt.Sprint(max(s.Count, 1), " /* times */, "), "(amqp.Delivery, bool, error)")
	case s.Op == scenario.Consume:
		return on("consume", fmt.Sprintf("%q, %t /* auto ack */, ", s.ConsumerTag, s.AutoAck), "(<-chan amqp.Delivery, error)")
	case s.NoWait && !makes(a):
		return on("do", "", "error") // there is nothing to print, or to remove
	case s.Op == scenario.QueueDeclare && s.Passive:
		return on("inspect", "", "(amqp.Queue, error)")
	case s.Op == scenario.QueueDeclare:
		return on("declareQueue", "", "(amqp.Queue, error)")
	case s.Op == scenario.ExchangeDeclare && !s.Passive && !strings.HasPrefix(s.Exchange, "amq."):
		return on("declareExchange", quote(s.Exchange)+", ", "error")
	case s.Op == scenario.QueuePurge, s.Op == scenario.QueueDelete:
		return on("discard", "", "(int, error)")
	case s.Op == scenario.Recover:
		return on("recover", "", "error")
	case s.Op == scenario.TxCommit:
		return lines("r.commit(" + client + ")")
	case s.Op == scenario.TxRollback:
		return lines("r.rollback(" + client + unackedAgain(a.HeldAgain) + ")")
	case s.Op == scenario.ChannelOpen:
		return lines(fmt.Sprintf("r.openChannel(%q, %s)", s.By(), client))
	case s.Op == scenario.ChannelClose:
		return lines("r.closeChannel(" + client + ")")
	case s.Op == scenario.ConnectionOpen:
		return lines("r.connect(" + client + ")")
	case s.Op == scenario.Drop:
		return lines("r.cut(" + client + ")")
	case s.Op == scenario.Close:
		return lines("r.disconnect(" + client + ")")
	case s.Op == scenario.Restart:
		return lines("r.restart()")
	case s.Op == scenario.PolicyClear:
		return lines(fmt.Sprintf("r.clearPolicy(%q, %q)", policyKind(s), s.Name))
	case s.Op == scenario.PolicySet:
		p := s.Policy()
		return stringList(a.Names).Wrap(fmt.Sprintf("r.setPolicy(%q, %q, ", policyKind(s), p.Name),
			fmt.Sprintf(", %q, %d /* priority */, %q)", p.ApplyTo, p.Priority, sim.FormatValue(p.Definition)))
	}
	return on("do", "", "error")
}

// makes reports whether an action may declare something that the replay must remove. With no_wait,
// the call does not tell of a refusal, and the name might be one of the broker's own.
func makes(a *plan.Action) bool {
	n := a.Defines()
	name := sim.CleanName(n.Name)
	return (n.Kind == scenario.QueueNode || n.Kind == scenario.ExchangeNode) && name != "" && !strings.HasPrefix(name, "amq.")
}

func unackedAgain(tags []uint64) (list string) {
	for _, tag := range tags {
		list += fmt.Sprint(", ", tag)
	}
	return list + code.When(tags != nil, " /* unacked again */")
}

func policyKind(s *scenario.Step) string { return code.When(s.Operator, "operator_") + "policy" }

func publish(method, on string, s *scenario.Step, varied map[string]string) code.Code {
	return publishing(s, "r.user", varied).Wrap(
		fmt.Sprintf("r.%s(%q, %q, %s, %t /* mandatory */, ", method, on, s.Exchange, routingKey(s, varied), s.Mandatory), ")")
}

// producer returns the name of the function that sends a producer's next message,
// and declares it at the first use.
func (w *replayWriter) producer(definition *scenario.Step) string {
	if w.producers[definition] != "" {
		return w.producers[definition]
	}
	name, sends := w.names.New(definition.By()), w.sends[definition]
	// A client's numbers go on from those of its earlier producers.
	first := sends[0].ID[strings.LastIndex(sends[0].ID, "#")+1:]
	varied := map[string]string{}
	for _, v := range design.Variations(definition) {
		field := code.NameOf(v.Field)
		list := name.Camel(field[1:].Camel(field[0]) + "Of") // as in routingKeyOfCron
		w.declarations = append(w.declarations, block("var "+list+" = []int{", draws(v, sends), "}"))
		varied[v.Field] = fmt.Sprintf("%s[%s[n-%s]]", choices(v), list, first)
	}
	count := code.When(design.Counts(definition) || len(varied) > 0, "n := ") + fmt.Sprintf("r.number(%q)", definition.By())
	w.producers[definition] = name.Camel("send")
	w.declarations = append(w.declarations, w.rename(block("func "+w.producers[definition]+"(r *replay) {", append(lines(count), publish("publish", definition.By(), definition, varied)...), "}")))
	return w.producers[definition]
}

// draws lists which of the values the simulator drew for each message.
func draws(v design.Variation, sends []*scenario.Step) (rows code.Code) {
	for row := range slices.Chunk(sends, 40) {
		var text strings.Builder
		for _, s := range row {
			fmt.Fprintf(&text, " %d,", slices.Index(v.Values, cmp.Or(s.Text(v.Field), code.When(v.Numeric(), "0"))))
		}
		rows = append(rows, code.Line{Text: text.String()[1:]})
	}
	return rows
}
