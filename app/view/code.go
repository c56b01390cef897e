package view

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/export"
	"github.com/amqplay/amqplay/sim/scenario"
)

func (v *View) codeHeader(copyVerb session.Verb) app.UI {
	var languages []choice
	for _, l := range export.Languages {
		languages = append(languages, choice{l.Title, l.Name})
	}
	return app.Div().Class("code-header").Body(
		selector(session.Language, "", v.Display().Language.Name, languages).Aria("label", "Language"),
		button("Copy", copyVerb, "").Class("small"),
	)
}

func codeBlock(label string, lines app.UI) app.UI {
	return app.Pre().Class("code").TabIndex(0).Role("group").Aria("label", label).Body(lines)
}

// snippet shows the code for the visible form or the selection.
func (v *View) snippet() app.UI {
	var code export.Code
	if step := v.Subject(); step != nil {
		code = export.Snippet(v.Display().Language.Name, step)
	}
	return app.Div().Class("snippet").Hidden(code == nil).Body(
		v.codeHeader(CopySnippet),
		codeBlock("Code for the selection", app.Range(code).Slice(func(i int) app.UI {
			field := code[i].Field
			return highlight(code[i].Text).Class(when(field != "" && field == v.Display().Pointed.Field, "pointed")).DataSet("about", field)
		})),
	)
}

// wholeScript shows the code for the whole scenario. A node marks its lines, and a line its node.
func (v *View) wholeScript() app.UI {
	const shown = 600
	sc, marked := v.Scenario(), v.Selection().Node
	if v.Display().Pointed.Node.Kind != "" {
		marked = v.Display().Pointed.Node
	}
	// A recording only grows at its end, so a script of it that is too long to show whole stays good.
	live, _ := v.Live()
	part := when(live.Watching, key(live.Parts))
	stays := part != "" && part == v.script.part && len(v.script.code) > shown
	if v.script.of != sc && !stays || v.script.language != v.Display().Language.Name {
		v.script = scripted{sc, part, v.Display().Language.Name, export.Script(v.Display().Language.Name, sc)}
	}
	nodeOf := func(line export.Line) (n scenario.Node) {
		if line.Step >= 0 {
			n = sc.Steps[line.Step].Defines()
		}
		return n
	}
	// Of a long script, the part about the selection shows.
	code := v.script.code
	if len(code) > shown {
		first := slices.IndexFunc(code, func(line export.Line) bool {
			return v.Selection().Node.Kind != "" && nodeOf(line) == v.Selection().Node
		})
		first = min(max(first-shown/2, 0), len(code)-shown)
		code = code[first : first+shown]
	}
	return app.Div().Class("script").Body(
		v.codeHeader(CopyScript),
		codeBlock("Code for the scenario", app.Range(code).Slice(func(i int) app.UI {
			line, n := highlight(code[i].Text), nodeOf(code[i])
			if n.Kind == "" {
				return line
			}
			node := strconv.Quote(n.String())
			return line.Class(when(n == marked, "pointed")).DataSet("node", node).DataSet("action", session.Select).DataSet("arg", node)
		})),
		app.Small().Text(when(len(code) < len(v.script.code), "This is a part. Copy takes all of it.")),
	)
}

// scripted is the last script that was generated.
type scripted struct {
	of       *scenario.Scenario
	part     string // of a broker's recording, if it is of one
	language string
	code     export.Code
}

// tokens is enough of Go, Python, Java and JSON to colour a line. Its groups are named for their classes.
var tokens = regexp.MustCompile(`(?P<string>"(?:[^"\\]|\\.)*")|(?P<comment>(?://|#).*|/\*.*?\*/)|(?P<number>\b\d[\d.]*L?\b)|` +
	`(?P<keyword>\b(?:case|class|const|def|default|defer|else|except|for|func|if|import|new|package|public|raise|range|return|select|try|var|with)\b)`)

func highlight(line string) app.HTMLSpan {
	var parts []app.UI
	done := 0
	for _, match := range tokens.FindAllStringSubmatchIndex(line, -1) {
		class := tokens.SubexpNames()[1+slices.IndexFunc(match[2:], func(at int) bool { return at >= 0 })/2]
		parts = append(parts, app.Text(line[done:match[0]]), app.Span().Class(class).Text(line[match[0]:match[1]]))
		done = match[1]
	}
	return app.Span().Body(append(parts, app.Text(line[done:]+"\n"))...)
}
