package app

import (
	"maps"
	"runtime"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// Every control names an action in data-action, and its argument in data-arg. So
// the stage's shapes, the page's static HTML, the keys and the views share one
// table, and no handler goes stale when go-app reuses an element for another row.
// Inputs do the same through data-input and data-field.

type (
	actions map[string]func(arg string)
	inputs  map[string]func(field, value string)
)

// plain makes an action of a function that needs no argument.
func plain(f func()) func(string) { return func(string) { f() } }

func (w *workbench) listen() {
	w.actions, w.inputs = actions{}, inputs{}
	for _, part := range []func() (actions, inputs){
		w.transportControls, w.stageControls, w.panelControls, w.formControls, w.logControls,
		w.codeControls, w.dialogControls, w.exportControls, w.libraryControls, w.jsonControls, w.shareControls, w.lessonControls,
	} {
		a, i := part()
		maps.Copy(w.actions, a)
		maps.Copy(w.inputs, i)
	}

	on(document(), "click", func(e app.Event) {
		if _, destroys := closest(e, ".danger"); destroys && e.Get("detail").Int() > 1 {
			return // a double click confirms nothing
		}
		if control, ok := closest(e, "[data-action]:not(form)"); ok && !w.pointer.dragged {
			w.activate(control)
		}
	})
	on(document(), "submit", func(e app.Event) {
		if form, ok := closest(e, "form[data-action]"); ok {
			e.PreventDefault()
			w.activate(form)
		}
	})
	on(document(), "input", func(e app.Event) { w.typed(e) })
	// A form that says so takes effect as each field is left, so nothing typed is lost.
	on(document(), "change", func(e app.Event) {
		if form, ok := closest(e, "form[data-eager]"); ok && w.typed(e) {
			w.activate(form)
		}
	})
	on(byID("dialog"), "close", func(app.Event) {
		if !byID("dialog").Get("open").Bool() { // the event comes late
			w.dialog.name = ""
			w.exporting.stop()
		}
	})
	on(document(), "keydown", w.pressed)
	for _, event := range []string{"focusin", "pointerover"} {
		on(document(), event, w.pointAt)
	}
	w.listenToPointer()
}

func (w *workbench) activate(control app.Value) {
	w.control = control
	w.do(data(control, "action"), unquote(data(control, "arg")))
}

func (w *workbench) do(action, arg string) {
	// go-app draws 8 ms after it is asked to. Asking first lets a long action use that time.
	w.redraw()
	runtime.Gosched()

	w.notice = notice{}
	w.actions[action](arg)
	w.acted()
}

// typed takes what a control holds now. It reports false for a form that is on its
// way out, whose text is not meant for the draft that has taken its place.
func (w *workbench) typed(e app.Event) (current bool) {
	if form, ok := closest(e, "form[data-draft]"); ok && data(form, "draft") != identity(w.Form()) {
		return false
	}
	control, ok := closest(e, "[data-input]")
	if !ok {
		return true
	}
	value := control.Get("value").String()
	switch control.Get("type").String() {
	case "checkbox":
		value = when(control.Get("checked").Bool(), "true")
	case "select-one":
		value = unquote(value)
	}
	w.control = control
	w.inputs[data(control, "input")](data(control, "field"), value)
	w.acted()
	return true
}

// unquote reads an argument or an option's value. They are quoted so that any text
// survives the page: go-app trims attributes.
func unquote(quoted string) string {
	text, _ := strconv.Unquote(quoted)
	return text
}
