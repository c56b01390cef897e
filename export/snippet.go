package export

import (
	"strings"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/export/design"
	"github.com/amqplay/amqplay/export/golang"
	"github.com/amqplay/amqplay/export/pika"
	"github.com/amqplay/amqplay/export/spring"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Code is a list of lines.
type Code = code.Code

// Line is a line of code that knows where in the scenario it comes from.
type Line = code.Line

// Language is a client library that snippets are written for.
type Language struct {
	Name, Title string
	Comment     string // what starts a comment, for a highlighter

	snippet func(*scenario.Step) Code
}

// Languages lists them, the default first.
var Languages = []Language{
	{"go", "Go (amqp091-go)", "//", golang.Snippet},
	{"pika", "Python (pika)", "#", pika.Snippet},
	{"spring", "Java (Spring AMQP)", "//", spring.Snippet},
}

// Snippet returns the code for one step, which need not be valid. It is nil for an
// unknown language, and for a step that has no code, such as a wait.
func Snippet(language string, step *scenario.Step) Code {
	for _, l := range Languages {
		if l.Name != language {
			continue
		}
		if command := rabbitmqctl(step); command != nil {
			return code.Join(code.Lines("AMQP cannot do this. In a shell:"), command).Indent(l.Comment + " ")
		}
		snippet := l.snippet(step)
		if fields := unwritten(step); snippet != nil && fields != nil {
			snippet = append(snippet, Line{Text: l.Comment + " Not in this snippet: " + strings.Join(fields, ", ") + "."})
		}
		return snippet
	}
	return nil
}

// unwritten lists the fields of a step that only a whole program has a place for.
func unwritten(s *scenario.Step) (fields []string) {
	for _, name := range []string{"manual", "work_ms", "reconnect_ms"} {
		if s.Text(name) != "" {
			fields = append(fields, name)
		}
	}
	if s.Op == scenario.Get && s.Count > 1 {
		fields = append(fields, "count")
	}
	c := design.NewConsumer(s)
	if !c.Fails.Always() {
		fields = append(fields, "when the rules make the work fail")
	}
	if c.DropsRules() {
		fields = append(fields, "rules that others overrule")
	}
	return fields
}

// Script returns the snippets of the steps that define something, in a row. Each
// line has the index of its step, and the blank lines between steps have -1.
func Script(language string, s *scenario.Scenario) (script Code) {
	for i := range s.Steps {
		step := &s.Steps[i]
		if step.Defines() == (scenario.Node{}) && step.Op != scenario.Consume && step.Op != scenario.Qos {
			continue
		}
		snippet := Snippet(language, step)
		if len(script) > 0 && len(snippet) > 0 {
			script = append(script, Line{Step: -1})
		}
		for _, line := range snippet {
			line.Step = i
			script = append(script, line)
		}
	}
	return script
}
