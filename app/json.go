package app

import (
	"cmp"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/sim/scenario"
)

// rewriting is JSON that has been typed and not applied. It outlasts the dialog,
// until the scenario changes in another way.
type rewriting struct {
	of   *scenario.Scenario
	text string
}

func (w *workbench) jsonControls() (actions, inputs) {
	return actions{
			"rewrite": plain(func() {
				if w.dialog.fault = w.Rewrite(byID("json").Get("value").String()); w.dialog.fault == nil {
					w.closeDialog()
				}
			}),
			"revert-json": plain(func() {
				w.rewriting = rewriting{}
				w.openDialog("json")
			}),
		}, inputs{
			"json": func(_, text string) { w.rewriting = rewriting{w.Scenario(), text} },
		}
}

func (w *workbench) jsonView() app.UI {
	text, typed := w.rewriting.text, w.rewriting.of == w.Scenario()
	if !typed {
		file, err := w.Recording().Marshal()
		text, w.dialog.fault = string(file), cmp.Or(w.dialog.fault, err)
	}
	return app.Form().Class("stack").DataSet("action", "rewrite").Body(
		app.Textarea().ID("json").Attr("value", text).DataSet("input", "json").Spellcheck(false).Wrap("off").Aria("label", "JSON"),
		app.Div().Class("actions").Body(
			app.Button().Type("submit").Class("primary").Text("Apply and replay"),
			button("Discard what you typed", "revert-json", "").Hidden(!typed),
			app.A().Class("button").Attr("href", siteRoot()+"scenario.schema.json").Target("_blank").Text("JSON Schema")),
	)
}
