package app

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/export"
)

// exported is what the export dialog shows.
type exported struct {
	form    export.Form
	answer  app.Value // with the whole files; nil while it is awaited, and after a fault
	preview export.Project
	file    int
}

func (w *workbench) exportControls() (actions, inputs) {
	e := &w.exported
	return actions{
			"export": plain(func() {
				w.openDialog("export")
				w.export("go-replay") // the one that shows what the page does
			}),
			"export-as":       w.export,
			"copy-export":     plain(func() { bridge().Call("copy", e.answer.Get("texts").Index(e.file), w.control) }),
			"download-export": plain(func() { bridge().Call("download", e.download(), e.answer.Get("download")) }),
		}, inputs{
			"export-file": func(_, index string) { e.file, _ = strconv.Atoi(index) },
		}
}

func (w *workbench) export(form string) {
	file, err := w.Recording().Marshal()
	if w.exported, w.dialog.fault = (exported{form: export.FormNamed(form)}), err; err != nil {
		return
	}
	ctx := w.exporting.start()
	go func() {
		answer, err := w.exporter.ask(ctx, "export", app.ValueOf(form), byteArray(file))
		w.report(ctx, func() {
			if err == nil {
				w.exported.answer, err = answer, json.Unmarshal([]byte(answer.Get("preview").String()), &w.exported.preview)
			}
			w.dialog.fault = err
		})
	}()
}

// download returns the name of the download: the one file, or a zip of several.
func (e exported) download() string {
	if files := e.preview.Files; len(files) == 1 {
		return files[0].Name
	}
	return e.form.Name + ".zip"
}

func (w *workbench) exportView() app.UI {
	forms := app.Div().Class("actions").Body(app.Range(export.Forms).Slice(func(i int) app.UI {
		f := export.Forms[i]
		return button(f.Title, "export-as", f.Name).Aria("pressed", fmt.Sprint(f.Name == w.exported.form.Name))
	}))
	e := w.exported
	if e.answer == nil {
		return app.Div().Class("stack").Body(forms,
			app.Div().Class("exported", "awaited").Role("status").Body(app.Label().Hidden(w.dialog.fault != nil).Body(app.Text("Writing the code "), app.Progress())),
			app.Div().Class("actions").Body(button("Save the scenario", "save-file", "")))
	}
	project := &e.preview
	files, notes, commands := project.Files, project.Notes, e.form.Run
	if len(files) > 1 {
		commands = append([]string{"unzip " + e.download() + " && cd " + e.form.Name}, commands...)
	}
	lines := strings.Split(files[e.file].Content, "\n")
	return app.Div().Class("stack").Body(
		forms,
		app.Div().Class("exported").Body(
			app.Div().Body(
				app.P().Text(e.form.Summary),
				app.Pre().Class("code command").TabIndex(0).Role("group").Aria("label", "Commands").Text(strings.Join(commands, "\n")),
				app.Div().Class("stack").Body(app.Range(notes).Slice(func(i int) app.UI { return app.P().Class("note").Text(notes[i]) })),
				app.H3().Hidden(project.Predicted == nil).Text("It should print"),
				app.Pre().Class("predicted").Hidden(project.Predicted == nil).TabIndex(0).Role("group").Aria("label", "Predicted output").
					Text(strings.Join(project.Predicted, "\n")),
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
