package app

import (
	"fmt"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// memo draws its content again only when its key changes.
type memo struct {
	app.Compo
	Key    string
	id     string
	render func() app.UI
}

func (m *memo) Render() app.UI { return m.render() }

// CompoID makes go-app build the content anew when the id changes.
func (m *memo) CompoID() string { return m.id }

// remember returns render's content. render must read all that it needs from the
// workbench, as go-app keeps the first function that it gets.
func remember(key string, render func() app.UI) *memo { return &memo{Key: key, render: render} }

// as gives the content an identity. Inputs keep their text and focus within one.
func (m *memo) as(id string) *memo {
	m.id = id
	return m
}

func key(parts ...any) string { return fmt.Sprintln(parts...) }

func button(label, action, arg string) app.HTMLButton {
	return app.Button().Type("button").DataSet("action", action).DataSet("arg", strconv.Quote(arg)).Text(label)
}

func iconButton(label, action, icon string) app.HTMLButton {
	return app.Button().Type("button").Class("icon").DataSet("action", action).Aria("label", label).Title("%s", label).Body(
		svg("svg").Attr("viewBox", "0 0 16 16").Aria("hidden", "true").Body(svg("path").Attr("d", icons[icon])),
	)
}

var icons = map[string]string{
	"restart":  "M2 3h2v10H2zM14 3v10L5 8z",
	"back":     "M10 3v10L2 8zM12 3h2v10h-2z",
	"play":     "M4 2v12l10-6z",
	"pause":    "M3 2h4v12H3zM9 2h4v12H9z",
	"forward":  "M6 3v10l8-5zM2 3h2v10H2z",
	"deadline": "M3 1h10v2h-1v1.5L9.2 8 12 11.5V13h1v2H3v-2h1v-1.5L6.8 8 4 4.5V3H3z",
	"undo":     "M6 2v3h4a4.5 4.5 0 0 1 0 9H6v-2h4a2.5 2.5 0 0 0 0-5H6v3L1 6z",
	"redo":     "M10 2v3H6a4.5 4.5 0 0 0 0 9h4v-2H6a2.5 2.5 0 0 1 0-5h4v3l5-4z",
	"plus":     "M7 2h2v5h5v2H9v5H7V9H2V7h5z",
	"minus":    "M2 7h12v2H2z",
	"fit":      "M1 1h5v2H3v3H1zM15 1v5h-2V3h-3V1zM1 15v-5h2v3h3v2zM15 15h-5v-2h3v-3h2z",
	"close":    "M3.4 2L8 6.6 12.6 2 14 3.4 9.4 8l4.6 4.6-1.4 1.4L8 9.4 3.4 14 2 12.6 6.6 8 2 3.4z",
}

func svg(tag string) app.HTMLElem { return app.Elem(tag).XMLNS("http://www.w3.org/2000/svg") }

// option is a choice whose value is quoted, so that any text survives the page.
func option(label, value string, selected bool) app.UI {
	return app.Option().Value(strconv.Quote(value)).Selected(selected).Text(label)
}

func section(title string, body ...app.UI) app.UI {
	return app.Section().Body(append([]app.UI{app.H3().Text(title)}, body...)...)
}

// nothing holds a place, since go-app matches children by position.
func nothing() app.UI { return app.Div().Hidden(true) }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
