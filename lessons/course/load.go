package course

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/amqplay/amqplay/sim/scenario"
)

// Load reads the lessons in the folders of a course, at any depth, in the order of
// their numbers. For faults in their files, the error is [Mistakes].
func Load(course fs.FS) ([]*Lesson, error) {
	dirs, err := folders(course)
	if err != nil {
		return nil, err
	}
	var all []*Lesson
	var found Mistakes
	for _, dir := range dirs {
		r := review{Lesson: &Lesson{dir: dir, Slug: slug(dir), files: map[string]string{}}}
		for _, file := range []string{lessonFile, scenarioFile, solutionFile, wrongFile} {
			r.files[file] = spelling(course, dir, file)
		}
		if i := slices.IndexFunc(all, func(l *Lesson) bool { return l.Slug == r.Slug }); i >= 0 {
			r.in(lessonFile, 1, "the folder %s has the URL lessons/%s/ already; rename one of the two", all[i].dir, r.Slug)
		}
		r.load(course)
		all, found = append(all, r.Lesson), append(found, r.found...)
	}
	if found != nil {
		return nil, found
	}
	return all, nil
}

func (r *review) load(course fs.FS) {
	read := func(name string) (data []byte, ok bool) {
		data, err := fs.ReadFile(course, path.Join(r.dir, r.files[name]))
		switch missing := errors.Is(err, fs.ErrNotExist); {
		case missing && name != wrongFile:
			r.in(name, 1, "the lesson needs this file")
		case !missing && err != nil:
			r.in(name, 1, "%v", err)
		}
		return data, err == nil
	}
	readScenario := func(name string) *scenario.Scenario {
		data, ok := read(name)
		if !ok {
			return nil
		}
		s, err := scenario.Parse(data)
		if fault, ok := errors.AsType[*scenario.Error](err); ok {
			r.in(name, fault.Line, "%v", fault.Err)
		}
		return s
	}
	if data, ok := read(lessonFile); ok {
		r.parse(data)
	}
	r.Scenario, r.Solution, r.Wrong = readScenario(scenarioFile), readScenario(solutionFile), readScenario(wrongFile)
	if r.found == nil {
		r.validate()
		r.loadImages(course)
	}
}
