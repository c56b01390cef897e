// Package course loads lessons from folders of Markdown and scenarios, and holds
// the built-in ones. It runs when the site is built, never in the browser.
// The format is described in docs/lessons.md.
package course

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"strings"

	"github.com/yuin/goldmark"
	"go.yaml.in/yaml/v3"

	"github.com/amqplay/amqplay/lessons"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Builtin holds the lessons that come with amqplay.
//
//go:embed */*.md */*.json
var Builtin embed.FS

// Lesson is one folder of a course.
type Lesson struct {
	Title   string
	Section string
	Summary string
	Predict struct {
		Question Markdown
		Options  []Option
	}
	Challenge struct {
		Title             string
		Text              Markdown
		lessons.Challenge `yaml:",inline"`
		Hints             []Markdown
		Solution          Markdown
	}
	Recap Markdown

	Slug     string             `yaml:"-"` // the folder's name without its number; part of the URL
	Story    Markdown           `yaml:"-"`
	Scenario *scenario.Scenario `yaml:"-"`
	Solution *scenario.Scenario `yaml:"-"` // only its editable fields count
	Wrong    *scenario.Scenario `yaml:"-"` // a plausible answer that must fail
}

// Option is one answer to a lesson's prediction.
type Option struct {
	Text    Markdown
	Because Markdown
	Right   bool
	Claims  lessons.Goal // what the option says will happen, so that it can be checked
}

// Markdown is prose. HTML in it is left out when it is rendered.
type Markdown string

// HTML renders the text as paragraphs.
func (m Markdown) HTML() (template.HTML, error) {
	var out strings.Builder
	err := goldmark.Convert([]byte(m), &out)
	return template.HTML(out.String()), err
}

// Inline renders a single paragraph without its tags.
func (m Markdown) Inline() (template.HTML, error) {
	html, err := m.HTML()
	return template.HTML(strings.TrimSuffix(strings.TrimPrefix(string(html), "<p>"), "</p>\n")), err
}

// Load reads the lessons of a course, in the order of their folders' names.
func Load(course fs.FS) ([]*Lesson, error) {
	files, err := fs.Glob(course, "*/lesson.md")
	if err != nil {
		return nil, err
	}
	all := make([]*Lesson, len(files))
	for i, file := range files {
		if all[i], err = load(course, path.Dir(file)); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func load(course fs.FS, dir string) (*Lesson, error) {
	l := &Lesson{Slug: strings.TrimLeft(dir, "0123456789-")}
	read := func(name string, parse func([]byte) error) error {
		data, err := fs.ReadFile(course, path.Join(dir, name))
		if err == nil {
			err = parse(data)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path.Join(dir, name), err)
		}
		return nil
	}
	into := func(s **scenario.Scenario) func([]byte) error {
		return func(data []byte) (err error) {
			*s, err = scenario.Parse(data)
			return err
		}
	}
	return l, errors.Join(
		read("lesson.md", l.parse),
		read("scenario.json", into(&l.Scenario)),
		read("solution.json", into(&l.Solution)),
		read("wrong.json", into(&l.Wrong)),
	)
}

func (l *Lesson) parse(data []byte) error {
	// The first line stays, as it opens a YAML document too and keeps the line numbers right.
	head, story, found := bytes.Cut(data, []byte("\n---\n"))
	if !found || !bytes.HasPrefix(head, []byte("---\n")) {
		return errors.New("the file must begin with YAML between two lines of ---")
	}
	l.Story = Markdown(story)
	dec := yaml.NewDecoder(bytes.NewReader(head))
	dec.KnownFields(true)
	return dec.Decode(l)
}
