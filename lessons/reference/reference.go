// Package reference holds the site's reference: each property, argument, header and
// error, with a scenario to try. An entry opens with the line that package explain
// has for the forms and the log, and adds what would not fit there. It runs when
// the site is built, never in the browser.
package reference

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/amqplay/amqplay/lessons/course"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
)

//go:embed reference.yaml
var source []byte

// Section is the entries of one kind.
type Section struct {
	Title   string
	Kind    string // as for [explain.Help]
	Entries []Entry
}

// Entry is one name that a user may meet.
type Entry struct {
	Name   string
	More   course.Markdown
	Lesson string // the slug of the built-in lesson that teaches it
	Steps  string // of its scenario, as JSON; without them, it has the lesson's solution

	ID       string             `yaml:"-"` // within the page
	Summary  string             `yaml:"-"`
	Scenario *scenario.Scenario `yaml:"-"` // nil for an error that has no example
}

// Load returns the reference. Its last section is the errors, in the order of their codes.
func Load() ([]Section, error) {
	var file struct {
		Sections []Section
		Errors   map[string]Entry // by the name that errorName gives
	}
	decoder := yaml.NewDecoder(bytes.NewReader(source))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil {
		return nil, err
	}
	builtin, err := course.Load(course.Builtin)
	if err != nil {
		return nil, err
	}

	refusals := Section{Title: "Errors", Kind: "error"}
	for _, r := range slices.SortedStableFunc(slices.Values(explain.Remedies), func(a, b explain.Remedy) int { return a.Code - b.Code }) {
		e := file.Errors[errorName(r)]
		e.Name, e.Summary = errorName(r), r.Meaning+" "+r.Fix
		refusals.Entries = append(refusals.Entries, e)
	}
	sections := slices.Concat(file.Sections, []Section{refusals})
	for _, section := range sections {
		for i := range section.Entries {
			if err := section.Entries[i].complete(section.Kind, builtin); err != nil {
				return nil, fmt.Errorf("reference: %s: %w", section.Entries[i].Name, err)
			}
		}
	}
	return sections, nil
}

// codeNames are AMQP's, which is what a user will have seen in a log.
var codeNames = map[int]string{
	400: "policy refused", 403: "ACCESS_REFUSED", 404: "NOT_FOUND", 405: "RESOURCE_LOCKED", 406: "PRECONDITION_FAILED",
	530: "NOT_ALLOWED", 540: "NOT_IMPLEMENTED", 541: "INTERNAL_ERROR",
}

func errorName(r explain.Remedy) string {
	return strings.TrimSuffix(strconv.Itoa(r.Code)+" "+codeNames[r.Code]+" - "+r.Phrase, " - ")
}

func (e *Entry) complete(kind string, builtin []*course.Lesson) (err error) {
	e.ID = strings.Join(strings.FieldsFunc(strings.ToLower(kind+" "+e.Name), func(r rune) bool { return strings.ContainsRune(" -*", r) }), "-")
	e.Summary = cmp.Or(e.Summary, explain.Help(kind, e.Name))
	if i := slices.IndexFunc(builtin, func(l *course.Lesson) bool { return l.Slug == e.Lesson }); i >= 0 {
		e.Scenario = builtin[i].Solved()
	} else if e.Lesson != "" {
		return fmt.Errorf("there is no lesson %q", e.Lesson)
	}
	if e.Steps != "" {
		e.Scenario, err = scenario.Parse(fmt.Appendf(nil, `{"version": 1, "title": %q, "steps": [%s]}`, e.Name, e.Steps))
	}
	return err
}
