// Package web builds the site's files, and serves them. The site is static: it
// uses only relative URLs, so it works on any host and under any path.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/lessons"
	"github.com/amqplay/amqplay/lessons/course"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

//go:embed assets templates example.json
var source embed.FS

// Site is the content of each file, by its path.
type Site map[string][]byte

// assetDir holds the files whose names change with their content, and that can
// therefore be cached for ever.
const assetDir = "assets/"

// page is what a template fills in.
type page struct {
	Title, Description string
	Section            string // of the navigation
	Root               string // the way up to the site's root
	Data               template.JS
	Stage              template.HTML

	Course         []*course.Lesson
	Lesson         *course.Lesson
	Number         int
	Previous, Next *course.Lesson
}

// Build returns the site for a program and a course.
func Build(program Program, all []*course.Lesson) (Site, error) {
	b := builder{site: Site{}, assets: map[string]string{}, wasmSize: len(program.Wasm)}
	if err := b.addAssets(program); err != nil {
		return nil, err
	}
	example, err := Example()
	if err != nil {
		return nil, err
	}
	if err := b.addWorkbench("index.html", "playground", example, nil, page{
		Title: "Playground", Section: "playground",
		Description: "Watch RabbitMQ route, prioritise, expire and dead-letter messages in your browser, and export the Go.",
	}); err != nil {
		return nil, err
	}
	for i, l := range all {
		p := page{Title: l.Title, Description: l.Summary, Section: "lessons", Lesson: l, Number: i + 1}
		if i > 0 {
			p.Previous = all[i-1]
		}
		if i+1 < len(all) {
			p.Next = all[i+1]
		}
		if err := b.addWorkbench("lessons/"+l.Slug+"/index.html", "lesson", l.Scenario, &l.Challenge.Challenge, p); err != nil {
			return nil, fmt.Errorf("lesson %s: %w", l.Slug, err)
		}
	}
	return b.site, b.addPage("lessons/index.html", "course", page{
		Title: "Lessons", Description: "Short RabbitMQ lessons in which you predict, watch and fix.", Section: "lessons", Course: all,
	})
}

// Example returns the scenario that the playground opens on.
func Example() (*scenario.Scenario, error) {
	file, err := source.ReadFile("example.json")
	if err != nil {
		return nil, err
	}
	return scenario.Parse(file)
}

type builder struct {
	site     Site
	assets   map[string]string // paths by plain name
	wasmSize int
}

func (b *builder) addAssets(program Program) error {
	files := map[string][]byte{"app.wasm": program.Wasm, "wasm_exec.js": program.Exec}
	names, err := fs.Glob(source, "assets/*")
	if err != nil {
		return err
	}
	for _, name := range names {
		content, err := source.ReadFile(name)
		if err != nil {
			return err
		}
		// The style sheets travel as one.
		if name = path.Base(name); path.Ext(name) == ".css" {
			name = "style.css"
		}
		files[name] = append(files[name], content...)
	}
	for name, content := range files {
		ext := path.Ext(name)
		sum := sha256.Sum256(content)
		b.assets[name] = fmt.Sprintf("%s%s.%x%s", assetDir, strings.TrimSuffix(name, ext), sum[:5], ext)
		b.site[b.assets[name]] = content
	}
	return nil
}

// addWorkbench adds a page that plays a scenario. Its HTML holds the first
// picture, drawn by the same code that takes over in the browser.
func (b *builder) addWorkbench(name, layout string, s *scenario.Scenario, challenge *lessons.Challenge, p page) error {
	file, err := s.Marshal()
	if err != nil {
		return err
	}
	data := session.Page{Scenario: file, Challenge: challenge}
	opened, err := session.Open(data)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(data) // escapes <, so no text can end the script element
	if err != nil {
		return err
	}
	p.Data, p.Stage = template.JS(encoded), template.HTML(opened.Layout().Draw(opened.View()).SVG())
	return b.addPage(name, layout, p)
}

func (b *builder) addPage(name, layout string, p page) error {
	p.Root = "./" + strings.Repeat("../", strings.Count(name, "/"))
	t, err := template.New("shell.html").Funcs(template.FuncMap{
		"asset":    func(name string) string { return p.Root + b.assets[name] },
		"policy":   func() string { return contentSecurityPolicy },
		"broker":   func() string { return sim.Version },
		"wasmSize": func() int { return b.wasmSize },
		"quote":    strconv.Quote,
		"inc":      func(i int) int { return i + 1 },
	}).ParseFS(source, "templates/shell.html", "templates/"+layout+".html")
	if err != nil {
		return err
	}
	var out bytes.Buffer
	err = t.Execute(&out, p)
	b.site[name] = out.Bytes()
	return err
}
