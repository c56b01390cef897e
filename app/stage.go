package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/scene"
)

// stage draws all that rests as SVG. What moves goes on the canvas above it.
func (w *workbench) stage() app.UI {
	view := w.View()
	view.Selected = w.Selected
	var stopped string
	if w.AtRest() && w.Err() != nil {
		stopped = "The run stops here, at " + w.Err().Error()
	}
	return app.Div().Class("stage").Body(
		app.Div().Class("canvas").Body(shape(w.Layout().Draw(view)), app.Canvas().Aria("hidden", "true")),
		app.P().Class("stopped").Role("alert").Hidden(stopped == "").Text(stopped),
	)
}

func shape(s *scene.Shape) app.UI {
	e := svg(s.Tag)
	for _, attr := range s.Attrs {
		if attr[0] != "xmlns" {
			e = e.Attr(attr[0], attr[1])
		}
	}
	if s.Text != "" {
		return e.Text(s.Text)
	}
	children := make([]app.UI, len(s.Children))
	for i, child := range s.Children {
		children[i] = shape(child)
	}
	return e.Body(children...)
}
