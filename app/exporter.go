package app

import (
	"encoding/json"
	"errors"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/export"
)

// exporter is the worker that runs wasm/exporter.
type exporter struct {
	worker app.Value // nil until it is needed
	hear   app.Func
	done   func(*answer, error) // nil while it is idle
}

// answer is an export. Whole files stay in JavaScript, from where they are copied or saved.
type answer struct {
	preview export.Project
	app.Value
}

func (a *answer) text(file int) app.Value { return a.Get("texts").Index(file) }

// ask starts an export, in place of any that is under way.
func (e *exporter) ask(form string, scenario []byte, done func(*answer, error)) {
	if e.done != nil {
		e.stop()
	}
	if e.worker == nil {
		e.worker = app.Window().Get("Worker").New(data(find("[data-exporter]"), "exporter"))
		e.hear = app.FuncOf(func(_ app.Value, events []app.Value) any {
			events[0].Call("preventDefault") // an error is handled here
			e.answer(events[0].Get("data"))
			return nil
		})
		e.worker.Set("onmessage", e.hear)
		e.worker.Set("onerror", e.hear)
	}
	e.done = done
	e.worker.Call("postMessage", app.Window().Get("Array").New(form, string(scenario)))
}

func (e *exporter) answer(data app.Value) {
	done := e.done
	switch e.done = nil; {
	case done == nil:
	case !data.Truthy():
		e.stop()
		done(nil, errors.New("the exporter could not be loaded, or has stopped; try again, or save the scenario and reload the page"))
	case data.Get("fault").Truthy():
		done(nil, errors.New(data.Get("fault").String()))
	default:
		a := &answer{Value: data}
		done(a, json.Unmarshal([]byte(data.Get("preview").String()), &a.preview))
	}
}

// stop ends the worker, which frees its memory.
func (e *exporter) stop() {
	if e.worker != nil {
		e.worker.Call("terminate")
		e.worker.Set("onerror", nil)
		e.hear.Release()
	}
	*e = exporter{}
}
