package course

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/amqplay/amqplay/sim/scenario"
)

var (
	folderName = regexp.MustCompile(`^(\d*)[-_. ]*(.*)$`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN]+`)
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
		r := review{Lesson: &Lesson{dir: dir, Slug: slug(dir)}}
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

// folders returns those that hold a lesson, or part of one.
func folders(course fs.FS) (dirs []string, err error) {
	err = fs.WalkDir(course, ".", func(name string, entry fs.DirEntry, err error) error {
		switch dir := path.Dir(name); {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case (entry.Name() == lessonFile || entry.Name() == solutionFile) && !slices.Contains(dirs, dir):
			dirs = append(dirs, dir)
		}
		return nil
	})
	if err == nil && dirs == nil {
		err = errors.New("there is no lesson: each is a folder with a " + lessonFile)
	}
	number := func(name string) int {
		n, _ := strconv.Atoi(folderName.FindStringSubmatch(name)[1]) // none counts as 0
		return n
	}
	slices.SortFunc(dirs, func(a, b string) int {
		return slices.CompareFunc(strings.Split(a, "/"), strings.Split(b, "/"), func(a, b string) int {
			return cmp.Or(cmp.Compare(number(a), number(b)), cmp.Compare(a, b))
		})
	})
	return dirs, err
}

func slug(dir string) string {
	parts := folderName.FindStringSubmatch(path.Base(dir))
	return cmp.Or(strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(parts[2]), "-"), "-"), parts[1], "lesson")
}

func (r *review) load(course fs.FS) {
	read := func(name string) (data []byte, ok bool) {
		data, err := fs.ReadFile(course, path.Join(r.dir, name))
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
	}
}
