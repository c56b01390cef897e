package app

import (
	"errors"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

func document() app.Value { return app.Window().Get("document") }

func byID(id string) app.Value { return document().Call("getElementById", id) }

// bridge is what boot.js offers.
func bridge() app.Value { return app.Window().Get("amqplay") }

// each visits the elements that match a selector.
func each(selector string, visit func(i int, element app.Value)) {
	found := document().Call("querySelectorAll", selector)
	for i := range found.Length() {
		visit(i, found.Index(i))
	}
}

// on listens for as long as the page lives.
func on(target app.Value, event string, handle func(app.Event)) {
	target.Call("addEventListener", event, callback(func(args []app.Value) { handle(app.Event{Value: args[0]}) }))
}

// closest returns the event's target or its nearest ancestor that matches a selector.
func closest(e app.Event, selector string) (element app.Value, found bool) {
	if target := e.Get("target"); target.Get("closest").Truthy() {
		element = target.Call("closest", selector)
		return element, element.Truthy()
	}
	return nil, false
}

func data(element app.Value, name string) string {
	if v := element.Get("dataset").Get(name); v.Truthy() {
		return v.String()
	}
	return ""
}

func byteArray(content []byte) app.Value {
	array := app.Window().Get("Uint8Array").New(len(content))
	app.CopyBytesToJS(array, content)
	return array
}

func download(name string, content []byte) { bridge().Call("download", name, byteArray(content)) }

// copyText copies to the clipboard, and lets the button that asked say how it went.
func copyText(text string, button app.Value) { bridge().Call("copy", text, button) }

func find(selector string) app.Value { return document().Call("querySelector", selector) }

// siteRoot returns the site's URL, wherever it is hosted.
func siteRoot() string { return find(".logo").Get("href").String() }

// setFragment changes the URL without a new entry in the history.
func setFragment(fragment string) {
	location := app.Window().Get("location")
	url := location.Get("pathname").String() + location.Get("search").String() + when(fragment != "", "#"+fragment)
	app.Window().Get("history").Call("replaceState", nil, "", url)
}

// readBytes reads at most limit bytes of a File.
func readBytes(file app.Value, limit int, done func([]byte, error)) {
	var settle app.Func
	settle = callback(func(results []app.Value) {
		settle.Release()
		if results[0].Get("byteLength").IsUndefined() {
			done(nil, errors.New("the browser cannot read it"))
			return
		}
		content := make([]byte, results[0].Get("byteLength").Int())
		app.CopyBytesToGo(content, app.Window().Get("Uint8Array").New(results[0]))
		done(content, nil)
	})
	file.Call("slice", 0, limit).Call("arrayBuffer").Call("then", settle, settle)
}
