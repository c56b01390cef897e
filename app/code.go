package app

import (
	"go/scanner"
	"go/token"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// snippet shows the Go for the visible tab.
func (w *workbench) snippet() app.UI {
	code := w.Snippet()
	return app.Section().Class("snippet").Hidden(code == nil).Body(
		app.Header().Body(app.H3().Text("As amqp091-go"), button("Copy", "copy-snippet", "").Class("small")),
		app.Pre().Class("code").TabIndex(0).Role("group").Aria("label", "Go code").Body(app.Range(code).Slice(func(i int) app.UI {
			line := code[i]
			return highlight(line.Text).Class(when(line.Field != "" && line.Field == w.pointed, "pointed")).DataSet("about", line.Field)
		})),
	)
}

// point marks the code that a field gives, or the field that some code comes from.
func (w *workbench) point(field string, source app.Value) {
	w.pointed = field
	inCode := source.Call("closest", ".code").Truthy()
	w.redraw()
	w.ctx.Defer(func(app.Context) {
		each(".scroll [data-about]", func(_ int, e app.Value) {
			e.Call("toggleAttribute", "data-pointed", inCode && data(e, "about") == field)
		})
		each(".code .pointed", func(i int, line app.Value) {
			if pre := line.Get("parentElement"); i == 0 && !inCode {
				pre.Set("scrollTop", line.Get("offsetTop").Int()-pre.Get("clientHeight").Int()/2)
			}
		})
	})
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
