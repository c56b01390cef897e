//go:build js

// Command exporter generates code for the page, in a worker. So a large export
// does not hold up the tab, and the page starts without downloading the generators.
package main

import (
	"encoding/json"
	"strings"
	"syscall/js"
	"time"

	"github.com/amqplay/amqplay/export"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
)

func main() {
	js.Global().Set("generate", js.FuncOf(func(_ js.Value, args []js.Value) any {
		answer := js.Global().Get("Object").New()
		if err := generate(answer, args[0].String(), args[1].String()); err != nil {
			answer.Set("fault", err.Error())
		}
		return answer
	}))
	select {}
}

// generate fills in the answer: the text of each file, the download, and a preview,
// which is the project as JSON with its long parts cut. Only that enters the page's program.
func generate(answer js.Value, form, file string) error {
	s, err := scenario.Parse([]byte(file))
	if err != nil {
		return err
	}
	project, err := export.Generate(form, s)
	if err != nil {
		return err
	}
	download := []byte(project.Files[0].Content)
	if len(project.Files) > 1 {
		if download, err = project.Zip(form, time.Now()); err != nil {
			return err
		}
	}
	answer.Set("download", js.Global().Get("Uint8Array").New(len(download)))
	js.CopyBytesToJS(answer.Get("download"), download)

	answer.Set("texts", js.Global().Get("Array").New())
	for i, f := range project.Files {
		answer.Get("texts").SetIndex(i, f.Content)
		project.Files[i].Content = strings.Join(excerpt(strings.Split(f.Content, "\n")), "\n")
	}
	project.Predicted = excerpt(project.Predicted)
	preview, err := json.Marshal(project)
	answer.Set("preview", string(preview))
	return err
}

// excerpt keeps a long text from slowing the page.
func excerpt(lines []string) []string {
	const shown, width = 400, 1000
	if len(lines) > shown {
		lines = append(lines[:shown], "... and "+explain.Count(len(lines)-shown, "more line"))
	}
	for i := range lines {
		lines[i] = explain.Shorten(lines[i], width)
	}
	return lines
}
