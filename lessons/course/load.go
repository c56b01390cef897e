package course

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/amqplay/amqplay/sim/scenario"
)

var (
	folderName = regexp.MustCompile(`^(\d*)[-_. ]*(.*)$`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN]+`)
	fences     = regexp.MustCompile(`(?ms)\A(---[ \t]*\n.*?)^---[ \t]*$(.*)`)
	yamlFault  = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	yamlField  = regexp.MustCompile(`^field (.*) not found in type .*`)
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

func (r *review) parse(data []byte) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) {
		bad := max(bytes.IndexRune(data, utf8.RuneError), 0)
		r.in(lessonFile, 1+bytes.Count(data[:bad], []byte("\n")), "this is not UTF-8 text; save the file as UTF-8")
		return
	}
	// The first line stays, as it opens a YAML document too and keeps the line numbers right.
	parts := fences.FindSubmatch(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
	if parts == nil {
		r.in(lessonFile, 1, "the file must begin with YAML between two lines of ---")
		return
	}
	r.Story = Markdown(parts[2])
	r.complain(yaml.Unmarshal(parts[1], &r.outline))
	if r.readNodes(&r.outline); r.found != nil {
		return
	}
	decoder := yaml.NewDecoder(bytes.NewReader(parts[1]))
	decoder.KnownFields(true)
	r.complain(decoder.Decode(r.Lesson))
	for _, note := range r.Watch {
		r.Challenge.Cues = append(r.Challenge.Cues, note.Cue)
	}
}

// readNodes tries each KIND:NAME, as the YAML decoder would give up on one without its line.
func (r *review) readNodes(parent *yaml.Node) {
	for i, child := range parent.Content {
		if parent.Kind == yaml.MappingNode && i%2 == 1 && slices.Contains([]string{"node", "point"}, parent.Content[i-1].Value) {
			if err := new(scenario.Node).UnmarshalText([]byte(child.Value)); err != nil {
				r.in(lessonFile, child.Line, "%v", err)
			}
		}
		r.readNodes(child)
	}
}

// complain notes what the YAML library has found. It gives the line only within its text.
func (r *review) complain(err error) {
	if err == nil {
		return
	}
	faults, advice := []string{err.Error()}, "; put a text in double quotes if it begins with a sign or has a colon"
	if several, ok := errors.AsType[*yaml.TypeError](err); ok {
		faults, advice = several.Errors, ""
	}
	for _, fault := range faults {
		parts := yamlFault.FindStringSubmatch(fault)
		line, _ := strconv.Atoi(parts[1])
		r.in(lessonFile, line, "%s%s", yamlField.ReplaceAllString(parts[2], `there is no key "$1" here`), advice)
	}
}
