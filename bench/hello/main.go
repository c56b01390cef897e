// Command hello is the least that a go-app program can be: the floor that the
// benchmarks compare the page with.
package main

import "github.com/maxence-charriere/go-app/v10/pkg/app"

type hello struct {
	app.Compo
	clicked bool
}

func (h *hello) Render() app.UI {
	return app.Button().Aria("pressed", h.clicked).Text("Hello").OnClick(func(app.Context, app.Event) { h.clicked = true })
}

func main() {
	app.RouteWithRegexp(".*", func() app.Composer { return &hello{} })
	app.RunWhenOnBrowser()
}
