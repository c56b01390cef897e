package app

import (
	"strings"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/export"
	"github.com/amqplay/amqplay/sim/explain"
)

func (w *workbench) doExport(action string, control app.Value) {
	w.exports++
	switch action {
	case "export":
		w.export, w.exportErr = export.GoReplay(w.Recording())
		w.ctx.Defer(func(app.Context) { byID("export").Call("showModal") })
	case "close-export":
		byID("export").Call("close")
	case "copy-export":
		copyText(w.export.Files[0].Content, control)
	case "download-export":
		var archive []byte
		if archive, w.exportErr = w.export.Zip("replay", time.Now()); w.exportErr == nil {
			download("replay.zip", archive)
		}
	case "download-scenario":
		var file []byte
		if file, w.exportErr = w.Recording().Marshal(); w.exportErr == nil {
			download("scenario.json", file)
		}
	}
}

func (w *workbench) exportDialog() app.UI {
	var content app.UI = app.P().Class("fault").Text(w.exportErr)
	if w.exportErr == nil {
		content = w.exported()
	}
	return app.Dialog().ID("export").Aria("labelledby", "export-title").Body(
		app.Header().Body(app.H2().ID("export-title").Text("Run this on a real RabbitMQ"), iconButton("Close", "close-export", "close")),
		content,
		app.Div().Class("actions").Body(
			button("Download replay.zip", "download-export", "").Class("primary").Disabled(w.export == nil),
			button("Copy main.go", "copy-export", "").Disabled(w.export == nil),
			button("Save the scenario", "download-scenario", ""),
		),
	)
}

func (w *workbench) exported() app.UI {
	const shownLines = 400
	if w.export == nil {
		return nothing()
	}
	notes, predicted := w.export.Notes, w.export.Predicted
	lines := strings.Split(w.export.Files[0].Content, "\n")
	if len(lines) > shownLines {
		lines = append(lines[:shownLines], "// ... and "+explain.Count(len(lines)-shownLines, "more line"))
	}
	if len(predicted) > shownLines {
		predicted = append(predicted[:shownLines:shownLines], "... and "+explain.Count(len(predicted)-shownLines, "more line"))
	}
	return app.Div().Class("exported").Body(
		app.Div().Body(
			app.P().Text("This program takes the same steps through amqp091-go, and prints what arrives. It removes what it made when it ends."),
			app.Pre().Class("code command").Text("unzip replay.zip && cd replay\nexport AMQP_URL=amqp://guest:guest@localhost/\ngo run ."),
			app.Range(notes).Slice(func(i int) app.UI { return app.P().Class("note").Text(notes[i]) }),
			app.H3().Text("It should print"),
			app.Pre().Class("predicted").TabIndex(0).Role("group").Aria("label", "Predicted output").Text(strings.Join(predicted, "\n")),
		),
		app.Pre().Class("code").TabIndex(0).Role("group").Aria("label", "main.go").Body(
			app.Range(lines).Slice(func(i int) app.UI { return highlight(lines[i]) })),
	)
}
