package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/sim/explain"
)

// dialog is the one modal dialog, whichever content it has.
type dialog struct {
	name   string
	serial int   // rises with each opening, so that its inputs start afresh
	fault  error // of the last action in it
}

func (w *workbench) dialogControls() (actions, inputs) {
	return actions{"dialog": w.openDialog, "close-dialog": plain(w.closeDialog)}, nil
}

func (w *workbench) openDialog(name string) {
	w.exporting.stop()
	w.dialog = dialog{name: name, serial: w.dialog.serial + 1}
	w.ctx.Defer(func(app.Context) {
		switch d := byID("dialog"); {
		case w.dialog.name == "": // it has been closed meanwhile
		case d.Get("open").Bool():
			d.Call("querySelector", "button").Call("focus")
		default:
			d.Call("showModal")
		}
	})
}

func (w *workbench) closeDialog() {
	byID("dialog").Call("close")
	w.dialog.name = ""
}

func (w *workbench) dialogView() app.UI {
	return app.Dialog().ID("dialog").Class(w.dialog.name).Aria("labelledby", "dialog-title").Body(
		remember(key(w.edits), w.dialogContent).as(key(w.dialog.serial, w.dialog.name)))
}

func (w *workbench) dialogContent() app.UI {
	var heading, fault string
	content := nothing
	switch w.dialog.name {
	case "export":
		heading, content = "Take it to a real RabbitMQ", w.exportView
	case "share":
		heading, content = "Share", w.shareView
	case "scenarios":
		heading, content = "Scenarios", w.libraryView
	case "json":
		heading, content = "The scenario as JSON", w.jsonView
	case "import":
		heading, content = "Import a broker's definitions", w.importView
	case "keys":
		heading, content = "Keys", w.keysSheet
	}
	if w.dialog.fault != nil {
		fault = explain.Fault(w.dialog.fault)
	}
	return app.Div().Body(
		app.Div().Class("heading").Body(app.H2().ID("dialog-title").Text(heading), iconButton("Close", "close-dialog", "close")),
		app.P().Class("fault").Role("alert").Text(fault),
		content(),
	)
}
