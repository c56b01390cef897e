package app

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/export"
	"github.com/amqplay/amqplay/sim/explain"
)

// exported is what the export dialog shows.
type exported struct {
	form    export.Form
	project *export.Project // nil after a fault
	file    int
}

func (w *workbench) exportControls() (actions, inputs) {
	e := &w.exported
	generate := func(name string) {
		*e = exported{form: export.Forms[slices.IndexFunc(export.Forms, func(f export.Form) bool { return f.Name == name })]}
		e.project, w.dialog.fault = export.Generate(name, w.Recording())
	}
	return actions{
			"export": plain(func() {
				w.openDialog("export")
				generate("go-replay") // the one that shows what the page does
			}),
			"export-as":   generate,
			"copy-export": plain(func() { copyText(e.project.Files[e.file].Content, w.control) }),
			"download-export": plain(func() {
				content := []byte(e.project.Files[0].Content)
				if len(e.project.Files) > 1 {
					content, w.dialog.fault = e.project.Zip(e.form.Name, time.Now())
				}
				if w.dialog.fault == nil {
					download(e.download(), content)
				}
			}),
		}, inputs{
			"export-file": func(_, index string) { e.file, _ = strconv.Atoi(index) },
		}
}

// download returns the name of the download: the one file, or a zip of several.
func (e exported) download() string {
	if len(e.project.Files) == 1 {
		return e.project.Files[0].Name
	}
	return e.form.Name + ".zip"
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
	forms := app.Div().Class("actions").Body(app.Range(export.Forms).Slice(func(i int) app.UI {
		f := export.Forms[i]
		return button(f.Title, "export-as", f.Name).Aria("pressed", fmt.Sprint(f.Name == w.exported.form.Name))
	}))
	e := w.exported
	if e.project == nil {
		return app.Div().Class("stack").Body(forms)
	}
	files, notes, commands := e.project.Files, e.project.Notes, e.form.Run
	if len(files) > 1 {
		commands = append([]string{"unzip " + e.download() + " && cd " + e.form.Name}, commands...)
	}
	lines := excerpt(strings.Split(files[e.file].Content, "\n"))
	return app.Div().Class("stack").Body(
		forms,
		app.Div().Class("exported").Body(
			app.Div().Body(
				app.P().Text(e.form.Summary),
				app.Pre().Class("code command").TabIndex(0).Role("group").Aria("label", "Commands").Text(strings.Join(commands, "\n")),
				app.Div().Class("stack").Body(app.Range(notes).Slice(func(i int) app.UI { return app.P().Class("note").Text(notes[i]) })),
				app.H3().Hidden(e.project.Predicted == nil).Text("It should print"),
				app.Pre().Class("predicted").Hidden(e.project.Predicted == nil).TabIndex(0).Role("group").Aria("label", "Predicted output").
					Text(strings.Join(excerpt(e.project.Predicted), "\n")),
			),
			app.Div().Body(
				app.Div().Class("code-header").Body(
					app.Select().DataSet("input", "export-file").Aria("label", "File").Body(
						app.Range(files).Slice(func(i int) app.UI { return option(files[i].Name, strconv.Itoa(i), i == e.file) })),
					button("Copy", "copy-export", "").Class("small")),
				codeBlock(files[e.file].Name, app.Range(lines).Slice(func(i int) app.UI { return highlight(lines[i]) })),
			),
		),
		app.Div().Class("actions").Body(
			button("Download "+e.download(), "download-export", "").Class("primary"),
			button("Save the scenario", "save-file", ""),
		),
	)
}
