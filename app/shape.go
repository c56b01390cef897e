package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/scene"
)

// part is a piece of the stage that go-app passes over for as long as its shape is the same one.
type part struct {
	app.Compo
	Shape *scene.Shape
	Depth int
}

func (p *part) Render() app.UI { return shape(p.Shape, p.Depth) }

// shape makes an element of a shape. Down to the given depth, its children are parts.
func shape(s *scene.Shape, depth int) app.UI {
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
		if depth > 0 {
			children[i] = &part{Shape: child, Depth: depth - 1}
		} else {
			children[i] = shape(child, 0)
		}
	}
	return e.Body(children...)
}
