package app

import (
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// shortcut gives an action some keys, and a line on the sheet that ? shows.
type shortcut struct {
	keys        []string
	action, arg string
	does        string // "" for one that the line before it covers
	builds      bool   // whether it is for the playground only
}

var shortcuts = []shortcut{
	{[]string{"Space", "."}, "play", "", "Play or pause", false},
	{[]string{"ArrowRight", "PageDown"}, "forward", "", "Step forward", false},
	{[]string{"ArrowLeft", "PageUp"}, "back", "", "Step back", false},
	{[]string{"Home"}, "restart", "", "Back to the start", false},
	{[]string{"d"}, "deadline", "", "Jump to the next deadline", false},
	{[]string{"p"}, "publish", "", "Publish what the form holds", false},
	{[]string{"+", "="}, "zoom", "in", "Zoom in", false},
	{[]string{"-"}, "zoom", "out", "Zoom out", false},
	{[]string{"0"}, "fit", "", "Fit the stage", false},
	{[]string{"Shift+ArrowLeft"}, "nudge", "left", "With any arrow: move the selected node, or the stage", false},
	{[]string{"Shift+ArrowRight"}, "nudge", "right", "", false},
	{[]string{"Shift+ArrowUp"}, "nudge", "up", "", false},
	{[]string{"Shift+ArrowDown"}, "nudge", "down", "", false},
	{[]string{"1"}, "add", "producer", "Add a producer", true},
	{[]string{"2"}, "add", "exchange", "Add an exchange", true},
	{[]string{"3"}, "add", "queue", "Add a queue", true},
	{[]string{"4"}, "add", "consumer", "Add a consumer", true},
	{[]string{"Delete", "Backspace"}, "delete", "", "Delete the selection", true},
	{[]string{"Ctrl+z"}, "undo", "", "Undo", true},
	{[]string{"Ctrl+y", "Ctrl+Shift+z"}, "redo", "", "Redo", true},
	{[]string{"f"}, "present", "", "Start or stop presenting", false},
	{[]string{"Escape"}, "escape", "", "Stop presenting, or clear the selection", false},
	{[]string{"?"}, "dialog", "keys", "Show this sheet", false},
}

func (w *workbench) pressed(e app.Event) {
	if e.Get("key").IsUndefined() { // a browser's autofill sends such events
		return
	}
	key := chord(e)
	if control, ok := closest(e, "g[data-action]"); ok && (key == "Enter" || key == "Space" && !w.presenting) {
		e.PreventDefault()
		w.activate(control)
		return
	}
	if body, ok := closest(e, "#field-body"); ok && key == "Enter" { // as in a chat; Shift+Enter breaks the line
		e.PreventDefault()
		body.Get("form").Call("requestSubmit")
	}
	// Fields and dialogs keep all their keys, buttons their Space, and panes their scrolling.
	keeps := "input, select, textarea, dialog"
	if key == "Space" {
		keeps += ", button, summary"
	}
	if key == "Home" || strings.HasPrefix(key, "Page") {
		keeps += ", .lesson, .scroll, .log, .code"
	}
	if _, kept := closest(e, keeps); kept {
		return
	}
	for _, s := range shortcuts {
		if slices.Contains(s.keys, key) && (!s.builds || w.builds()) {
			e.PreventDefault()
			w.do(s.action, s.arg)
		}
	}
}

// chord names a key with its modifiers. Ctrl stands for the Command key too.
func chord(e app.Event) string {
	key, control := e.Get("key").String(), e.Get("ctrlKey").Bool() || e.Get("metaKey").Bool()
	shifted := e.Get("shiftKey").Bool() && (len(key) > 1 || control) // in a character, Shift shows already
	if key == " " {
		key = "Space"
	} else if len(key) == 1 {
		key = strings.ToLower(key)
	}
	return when(e.Get("altKey").Bool(), "Alt+") + when(control, "Ctrl+") + when(shifted, "Shift+") + key
}

func (w *workbench) keysSheet() app.UI {
	names := strings.NewReplacer("ArrowRight", "Right", "ArrowLeft", "Left", "Page", "Page ")
	var rows []app.UI
	for _, s := range shortcuts {
		if s.does != "" && (!s.builds || w.builds()) {
			rows = append(rows, app.Div().Body(
				app.Dt().Body(app.Range(s.keys).Slice(func(i int) app.UI { return app.Kbd().Text(names.Replace(s.keys[i])) })),
				app.Dd().Text(s.does)))
		}
	}
	return app.Div().Body(
		app.P().Text("Tab reaches every node and message on the stage, and Enter selects it. To connect two nodes, select the first and use Connect to."),
		app.Dl().Class("keys").Body(rows...),
	)
}
