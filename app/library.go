package app

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/library"
	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// documentFragment, with an id, makes a reload come back to a stored scenario.
const documentFragment = "doc="

func (w *workbench) libraryControls() (actions, inputs) {
	return actions{
		"new":         plain(func() { w.open(session.New(context.Background(), &scenario.Scenario{Version: scenario.Version})) }),
		"open-stored": func(id string) { w.dialog.fault = w.openStored(id) },
		"save-stored": w.saveStored,
		"delete-stored": func(id string) {
			// The first press asks, as this cannot be undone.
			if w.doomed, id = id, w.doomed; id == w.doomed {
				w.library.Delete(id)
			}
		},
		"open-file": plain(func() { byID("file").Call("click") }),
		"save-file": plain(func() { w.saveFile(w.Recording()) }),
		"import": func(vhost string) {
			w.closeDialog()
			w.importVHost(w.importing, app.ValueOf(vhost))
		},
	}, nil
}

// connectLibrary opens what the URL names, and takes files from now on.
func (w *workbench) connectLibrary() {
	w.library, w.saved = library.Library{Storage: storage{}}, w.Scenario()
	if w.Lesson != nil {
		return
	}
	w.openFragment()
	on(app.Window(), "hashchange", func(app.Event) {
		w.openFragment()
		w.acted()
	})
	on(byID("file"), "change", func(e app.Event) {
		w.openFile(e.Get("target").Get("files"))
		e.Get("target").Set("value", "")
	})
	for _, event := range []string{"dragover", "drop"} {
		on(document(), event, func(e app.Event) {
			if transfer := e.Get("dataTransfer"); transfer.Get("types").Call("includes", "Files").Bool() {
				e.PreventDefault()
				w.openFile(transfer.Get("files")) // which is empty until the drop
			}
		})
	}
}

func (w *workbench) saveFile(s *scenario.Scenario) {
	file, err := s.Marshal()
	if w.complain(err); err == nil {
		download(fileName(s.Title, "json"), file)
	}
}

// saveStored downloads a stored scenario or, if it cannot be read, whatever is stored.
func (w *workbench) saveStored(id string) {
	file := w.library.File(id)
	if s, err := scenario.Parse(file); err == nil {
		w.saveFile(timeline.New(s).Story())
	} else {
		download("scenario.json", file)
	}
}

// autosave stores the scenario if it has changed, and leaves it where boot.js can
// offer it should the program die.
func (w *workbench) autosave() {
	if w.Scenario() == w.saved || w.pointer.down && w.pointer.dragged {
		return
	}
	w.saved = w.Scenario()
	file, err := w.writer.Marshal(w.saved)
	if err != nil {
		w.complain(err)
		return
	}
	if bridge().Set("scenario", string(file)); w.Lesson != nil || w.embedded {
		return
	}
	forked, err := w.library.Save(file, time.Now())
	switch {
	case err != nil:
		w.notice = notice{text: "Your scenario is not being saved: " + err.Error() + ".", bad: true, rescues: true}
	case forked:
		w.notice = notice{text: "Another tab has changed this scenario, so this one goes on in a copy. Both are under Scenarios."}
		fallthrough
	default:
		setFragment(documentFragment + w.library.ID)
	}
}

func (w *workbench) libraryView() app.UI {
	entries := w.library.List()
	return app.Div().Class("stack").Body(
		app.Div().Class("actions").Body(
			button("New", "new", "").Class("primary"), button("Open a file", "open-file", ""),
			button("Save as a file", "save-file", ""), button("Edit as JSON", "dialog", "json")),
		app.P().Text("Every change is saved in this browser. You can also drop a scenario, or a broker's definitions.json, anywhere on the page."),
		app.Ul().Class("stored").Body(app.Range(entries).Slice(func(i int) app.UI {
			e := entries[i]
			return app.Li().Body(
				button(explain.Shorten(e.Title, 60), "open-stored", e.ID).Class("link"),
				app.Small().Text(when(e.ID == w.library.ID, "open · ")+when(!e.Saved.IsZero(), e.Saved.Local().Format("2 Jan 2006, 15:04"))),
				button("Download", "save-stored", e.ID).Class("small"),
				button("Delete"+when(w.doomed == e.ID, " for good"), "delete-stored", e.ID).Class("small", "danger"))
		})),
	)
}

// fileName makes a title safe as the name of a download.
func fileName(title, extension string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := []rune(cmp.Or(strings.Join(words, "-"), "scenario"))
	return string(name[:min(len(name), 60)]) + "." + extension
}
