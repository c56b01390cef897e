package app

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/export"
	"github.com/amqplay/amqplay/sim/scenario"
)

func (w *workbench) codeControls() (actions, inputs) {
	return actions{
			"copy-snippet": plain(func() { copyText(export.Snippet(w.language.Name, w.Subject()).String(), w.control) }),
			"copy-script":  plain(func() { copyText(export.Script(w.language.Name, w.Scenario()).String(), w.control) }),
		}, inputs{
			"language": func(_, name string) {
				w.language = export.Languages[slices.IndexFunc(export.Languages, func(l export.Language) bool { return l.Name == name })]
			},
		}
}

func (w *workbench) codeHeader(copyAction string) app.UI {
	return app.Div().Class("code-header").Body(
		app.Select().DataSet("input", "language").Aria("label", "Language").Body(app.Range(export.Languages).Slice(func(i int) app.UI {
			l := export.Languages[i]
			return option(l.Title, l.Name, l.Name == w.language.Name)
		})),
		button("Copy", copyAction, "").Class("small"),
	)
}

func codeBlock(label string, lines app.UI) app.UI {
	return app.Pre().Class("code").TabIndex(0).Role("group").Aria("label", label).Body(lines)
}

// snippet shows the code for the visible form or the selection.
func (w *workbench) snippet() app.UI {
	var code export.Code
	if step := w.Subject(); step != nil {
		code = export.Snippet(w.language.Name, step)
	}
	return app.Div().Class("snippet").Hidden(code == nil).Body(
		w.codeHeader("copy-snippet"),
		codeBlock("Code for the selection", app.Range(code).Slice(func(i int) app.UI {
			field := code[i].Field
			return highlight(code[i].Text).Class(when(field != "" && field == w.pointed.field, "pointed")).DataSet("about", field)
		})),
	)
}

// script shows the code for the whole scenario. A node marks its lines, and a line its node.
func (w *workbench) script() app.UI {
	const shown = 600
	sc, marked := w.Scenario(), w.Selected
	if w.pointed.node.Kind != "" {
		marked = w.pointed.node
	}
	if w.scripted.of != sc || w.scripted.language != w.language.Name {
		w.scripted = scripted{sc, w.language.Name, export.Script(w.language.Name, sc)}
	}
	nodeOf := func(line export.Line) (n scenario.Node) {
		if line.Step >= 0 {
			n = sc.Steps[line.Step].Defines()
		}
		return n
	}
	// Of a long script, the part about the selection shows.
	code := w.scripted.code
	if len(code) > shown {
		first := slices.IndexFunc(code, func(line export.Line) bool { return w.Selected.Kind != "" && nodeOf(line) == w.Selected })
		first = min(max(first-shown/2, 0), len(code)-shown)
		code = code[first : first+shown]
	}
	return app.Div().Class("script").Body(
		w.codeHeader("copy-script"),
		codeBlock("Code for the scenario", app.Range(code).Slice(func(i int) app.UI {
			line, n := highlight(code[i].Text), nodeOf(code[i])
			if n.Kind == "" {
				return line
			}
			node := strconv.Quote(n.String())
			return line.Class(when(n == marked, "pointed")).DataSet("node", node).DataSet("action", "select").DataSet("arg", node)
		})),
		app.Small().Text(when(len(code) < len(w.scripted.code), "This is a part. Copy takes all of it.")),
	)
}

// scripted is the last script that was generated.
type scripted struct {
	of       *scenario.Scenario
	language string
	code     export.Code
}

// pointed is what the pointer or the focus is on, which the code and the rest of
// the page both mark.
type pointed struct {
	field string
	node  scenario.Node
}

func (w *workbench) pointAt(e app.Event) {
	selector := "[data-about]"
	if w.Tab == session.CodeTab {
		selector = "[data-node]"
	}
	var at pointed
	if part, ok := closest(e, selector); ok {
		at = pointed{field: data(part, "about"), node: parseNode(unquote(data(part, "node")))}
	}
	if at == w.pointed || at == (pointed{}) && w.Tab != session.CodeTab { // a field stays marked while one reads its code
		return
	}
	_, inCode := closest(e, ".code")
	w.pointed = at
	w.redraw()
	w.ctx.Defer(func(app.Context) {
		each(".scroll [data-about]", func(_ int, e app.Value) {
			e.Call("toggleAttribute", "data-pointed", inCode && data(e, "about") == at.field)
		})
		if !inCode {
			w.scrollToPointed()
		}
	})
}

func (w *workbench) scrollToPointed() {
	if line := find(".panel .code .pointed"); line.Truthy() {
		pre := line.Get("parentElement")
		pre.Set("scrollTop", line.Get("offsetTop").Int()-pre.Get("clientHeight").Int()/3)
	}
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
