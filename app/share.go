package app

import (
	"cmp"
	"fmt"
	"html"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/library"
	"github.com/amqplay/amqplay/app/scene"
	"github.com/amqplay/amqplay/sim/explain"
)

// shared is what the share dialog offers.
type shared struct{ link, frame string }

func (w *workbench) shareControls() (actions, inputs) {
	return actions{
		"share":      plain(w.share),
		"copy-link":  plain(func() { copyText(w.shared.link, w.control) }),
		"copy-frame": plain(func() { copyText(w.shared.frame, w.control) }),
		"picture": func(format string) {
			shown := w.View()
			whole := w.Layout().Draw(scene.View{State: shown.State, Now: shown.Now})
			bridge().Call("savePicture", whole.SVG(), fileName(w.Scenario().Title, format))
		},
	}, nil
}

func (w *workbench) share() {
	w.openDialog("share")
	page, fragment := siteRoot(), ""
	if w.Lesson != nil {
		location := app.Window().Get("location")
		page = location.Get("origin").String() + location.Get("pathname").String()
	} else {
		fragment, w.dialog.fault = library.Link{Scenario: w.Scenario(), At: w.Present()}.Fragment()
		fragment = "#" + fragment
	}
	w.shared = shared{page + fragment, fmt.Sprintf(`<iframe src="%s" title="%s" width="100%%" height="600" style="border: 1px solid #ccc"></iframe>`,
		html.EscapeString(page+"?embed"+fragment), html.EscapeString("amqplay: "+cmp.Or(w.Scenario().Title, "a RabbitMQ scenario")))}
}

func (w *workbench) shareView() app.UI {
	// Chat programs and mail cut links at about this length.
	const longLink = 8000
	offer := func(label, text, action, help string) app.UI {
		return app.Div().Class("offer").Body(
			app.Label().For("%s", action).Text(label),
			app.Input().ID("%s", action).ReadOnly(true).Value(text),
			button("Copy", action, "").Aria("label", "Copy the "+strings.ToLower(label)),
			app.Small().Text(help))
	}
	help := "It holds the whole scenario and opens at " + explain.Clock(w.Present()) + ". Nothing is sent to a server."
	if w.Lesson != nil {
		help = "It opens this lesson from the start."
	} else if len(w.shared.link) > longLink {
		help += " It is long, and some programs will cut it: a file is safer."
	}
	return app.Div().Class("stack").Body(
		offer("Link", w.shared.link, "copy-link", help),
		offer("Embedding code", w.shared.frame, "copy-frame", "Paste it into a tutorial or a slide. It works on any site, and stores nothing."),
		app.Div().Class("actions").Body(
			button("Save the diagram as SVG", "picture", "svg"), button("Save it as PNG", "picture", "png"), button("Save as a file", "save-file", "")),
	)
}
