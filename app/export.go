package app

import (
	"strings"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/export"
	"github.com/amqplay/amqplay/sim/explain"
)

// exported is what the export dialog shows.
type exported struct {
	project *export.Project // nil after a fault
}

func (w *workbench) exportControls() (actions, inputs) {
	return actions{
		"export": plain(func() {
			w.openDialog("export")
			w.exported.project, w.dialog.fault = export.GoReplay(w.Recording())
		}),
		"copy-snippet": plain(func() { copyText(w.Snippet().String(), w.control) }),
		"copy-export":  plain(func() { copyText(w.exported.project.Files[0].Content, w.control) }),
		"download-export": plain(func() {
			var archive []byte
			if archive, w.dialog.fault = w.exported.project.Zip("replay", time.Now()); w.dialog.fault == nil {
				download("replay.zip", archive)
			}
		}),
	}, nil
}

// excerpt keeps a long text from slowing the page. The download has all of it.
func excerpt(lines []string) []string {
	const shown = 400
	if len(lines) <= shown {
		return lines
	}
	return append(lines[:shown:shown], "... and "+explain.Count(len(lines)-shown, "more line"))
}

func (w *workbench) exportView() app.UI {
	p := w.exported.project
	if p == nil {
		return nothing()
	}
	lines := excerpt(strings.Split(p.Files[0].Content, "\n"))
	return app.Div().Class("stack").Body(
		app.Div().Class("exported").Body(
			app.Div().Body(
				app.P().Text("This program takes the same steps through amqp091-go, and prints what arrives. It removes what it made when it ends."),
				app.Pre().Class("code command").Text("unzip replay.zip && cd replay\nexport AMQP_URL=amqp://guest:guest@localhost/\ngo run ."),
				app.Range(p.Notes).Slice(func(i int) app.UI { return app.P().Class("note").Text(p.Notes[i]) }),
				app.H3().Text("It should print"),
				app.Pre().Class("predicted").TabIndex(0).Role("group").Aria("label", "Predicted output").Text(strings.Join(excerpt(p.Predicted), "\n")),
			),
			app.Pre().Class("code").TabIndex(0).Role("group").Aria("label", "main.go").Body(
				app.Range(lines).Slice(func(i int) app.UI { return highlight(lines[i]) })),
		),
		app.Div().Class("actions").Body(
			button("Download replay.zip", "download-export", "").Class("primary"),
			button("Copy main.go", "copy-export", ""),
			button("Save the scenario", "save-file", ""),
		),
	)
}
