package app

import (
	"go/scanner"
	"go/token"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/sim/scenario"
)

// snippet shows the Go for the visible tab.
func (w *workbench) snippet() app.UI {
	code := w.Snippet()
	return app.Section().Class("snippet").Hidden(code == nil || w.Tab != session.SelectionTab && w.Tab != session.PublishTab).Body(
		app.Header().Body(app.H3().Text("As amqp091-go"), button("Copy", "copy-snippet", "").Class("small")),
		app.Pre().Class("code").TabIndex(0).Role("group").Aria("label", "Go code").Body(app.Range(code).Slice(func(i int) app.UI {
			line := code[i]
			return highlight(line.Text).Class(when(line.Field != "" && line.Field == w.pointed.field, "pointed")).DataSet("about", line.Field)
		})),
	)
}

// pointed is what the pointer or the focus is on, which the code and the rest of
// the page both mark.
type pointed struct {
	field string
	node  scenario.Node
}

func (w *workbench) pointAt(e app.Event) {
	part, ok := closest(e, "[data-about], .node > .body, .token")
	if !ok {
		return
	}
	at := pointed{field: data(part, "about"), node: parseNode(unquote(data(part, "node")))}
	if _, onStage := closest(e, ".scene"); onStage && w.Tab != session.CodeTab || at == w.pointed {
		return
	}
	_, inCode := closest(e, ".code")
	w.pointed = at
	w.redraw()
	w.ctx.Defer(func(app.Context) {
		each(".scroll [data-about]:not(.code *)", func(_ int, e app.Value) {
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

// highlight colours one line of Go.
func highlight(line string) app.HTMLSpan {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(line))
	s.Init(file, []byte(line), nil, scanner.ScanComments)
	var parts []app.UI
	done := 0
	for pos, kind, text := s.Scan(); kind != token.EOF; pos, kind, text = s.Scan() {
		var class string
		switch {
		case kind == token.STRING, kind == token.COMMENT:
			class = map[token.Token]string{token.STRING: "string", token.COMMENT: "comment"}[kind]
		case kind == token.INT, kind == token.FLOAT:
			class = "number"
		case kind.IsKeyword():
			class = "keyword"
		default:
			continue
		}
		start := file.Offset(pos)
		parts = append(parts, app.Text(line[done:start]), app.Span().Class(class).Text(text))
		done = start + len(text)
	}
	return app.Span().Body(append(parts, app.Text(line[done:]+"\n"))...)
}
