package course

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/amqplay/amqplay/lessons"
)

const lastWords = "The **web** site sends three.\n" // of the worked example, on line 32

// rewritten returns the worked example with a change to its lesson.md.
func rewritten(t *testing.T, old, with string) fstest.MapFS {
	t.Helper()
	files := example(t)
	file := files[exampleDir+lessonFile]
	if !strings.Contains(string(file.Data), old) {
		t.Fatalf("the example does not say %q", old)
	}
	file.Data = []byte(strings.Replace(string(file.Data), old, with, 1))
	return files
}

// These do not keep a site from being built, so only the check tells of them.
func TestTheCheckNamesWhatWouldNotWorkAsWritten(t *testing.T) {
	const goal = "  goals:\n"
	never := func(terms string) string { return goal + "    - {text: Never, count: 0, " + terms + "}\n" }
	for _, c := range []struct{ old, with, want string }{
		{"title: A full queue", "title: Queue #2 is full", `2: YAML takes "#2 is full" for a comment`},
		{"title: A full queue", "title: !important queues", `2: YAML takes "!important" for a tag`},
		{"title: A full queue", "title: A `full` queue", "2: this is plain text"},
		{"refuse a message instead", "refuse a # instead", `28: YAML takes "# instead of dropping one." for a comment`},
		{"so the queue is full.", "so the\n      queue #2 is full.", `19: YAML takes "#2 is full." for a comment`},
		{"so the queue is full.", "so the queue\n      #2 is full.", `19: YAML takes "#2 is full." for a comment`},
		{"text: Two messages wait, so the queue is full.", "text: |\n      | a | b |\n      |---|---|", "18: this text shows as one line"},
		{"recap: A full", "recap: >\n  | a | b |\n  |---|---|\n  A full", "32: this table shows as text"},
		{"text: C is turned away", "text: 'C fits *.eu and order.*'", "26: Markdown takes the stars"},
		{lastWords, "\n\n![A](gone.png)", `34: the image "gone.png" will not show: the lesson's folder has no such file`},
		{lastWords, "![A](https://example.com/a.png)", "32: the image \"https://example.com/a.png\" will not show: the site shows only its own"},
		{lastWords, "![A](../a.png)", "32: the image \"../a.png\" will not show: the site shows only its own"},
		{lastWords, "![A](scenario.json)", "32: the image \"scenario.json\" will not show: its name must end in"},
		{lastWords, "[Slides](slides.pdf)", `32: the link to "slides.pdf" will lead nowhere`},
		{goal, never("messages: [A], fate: lost, reason: expried"), `25: the fate "lost" has no reason "expried"; did you mean "expired"?`},
		{goal, never("messages: [A], fate: dead-lettered, reason: unroutable"), `25: the fate "dead-lettered" has no reason "unroutable"`},
		{goal, never("fate: refused, reason: 406"), `25: the fate "refused" has no reason "406"`},
		{goal, never("messages: [A], fate: queued, has: {headers.trace: x}"), `25: no message has "headers.trace"`},
		{goal, never("messages: [A], fate: queued, has: {headers: x}"), `25: no message has "headers"`},
		{goal, never("messages: [A], fate: nacked, queue: tickets"), `25: the fate "nacked" does not happen in a queue`},
		{goal, never("messages: [A], fate: queued, client: web"), `25: the fate "queued" does not happen at a client`},
		{goal, never("messages: [A], fate: delivered, client: web"), `25: the client "web" consumes nothing`},
		{goal, never("messages: [A], fate: lost, from_ms: 900, by_ms: 100"), `25: "from_ms" is later`},
		{goal, never("messages: [A], fate: lost, from_ms: 9000"), "25: the run ends at 2000 ms"},
		{goal, never("messages: [A], fate: lost, times: -1"), `25: "times" and "count" cannot`},
		{goal, never("fate: refused, times: 2"), `25: "has", "before" and "times" need`},
		{"[C], fate: lost", "[C], fate: lost, reason: maxlength", `10: the fate "lost" has no reason "maxlength"`},
	} {
		files := rewritten(t, c.old, c.with)
		if _, err := Load(files); err != nil {
			t.Errorf("with %q, the course does not load: %v", c.with, err)
		}
		if found := mistakesIn(t, files); len(found) != 1 || !strings.HasPrefix(found.Error(), exampleDir+"lesson.md:"+c.want) {
			t.Errorf("with %q, want %s, but got:\n%s", c.with, c.want, found)
		}
	}
}

func TestTheCheckLetsBeWhatWorks(t *testing.T) {
	for old, with := range map[string]string{
		"title: A full queue": `title: "Queue #2 is full" # a real comment`,
		"Who gives way":       "Who\u2028\u2028\u2028  gives\u0085  way",
		"at_ms: 500":          "at_ms: 500 # half a second",
		"section: Limits\n":   "section: Limits of C# and shop#1\n#summary: An older one\n",
		"      right: true\n": "      # The only one.\n      right: true\n",
		lastWords:             "See [the next](../next/), [the docs](https://example.com/a.pdf) and `*.eu or order.*`.\n",
	} {
		if found := mistakesIn(t, rewritten(t, old, with)); found != nil {
			t.Errorf("with %q: %v", with, found)
		}
	}
}

func TestImagesTablesAndCodeShow(t *testing.T) {
	files := rewritten(t, lastWords, "![A queue](./pictures/a%20queue.PNG)\n\n| Name | Size |\n| --- | ---: |\n| <A> | 2 |\n")
	files[exampleDir+"pictures/a queue.PNG"] = &fstest.MapFile{Data: []byte("picture")}
	files[exampleDir+"private.png"] = &fstest.MapFile{Data: []byte("not shown")}
	if found := mistakesIn(t, files); found != nil {
		t.Fatal(found)
	}
	all, _ := Load(files)
	if got := slices.Collect(maps.Keys(all[0].Images)); !slices.Equal(got, []string{"pictures/a queue.PNG"}) {
		t.Errorf("the images are %q", got)
	}
	story, _ := all[0].Story.HTML()
	for _, want := range []string{`<img src="./pictures/a%20queue.PNG" alt="A queue">`, "<td>&lt;A&gt;</td>", `<td align="right">2</td>`} {
		if !strings.Contains(string(story), want) {
			t.Errorf("the story lacks %s:\n%s", want, story)
		}
	}
}

func TestTheCaseOfAFilesNameDoesNotCount(t *testing.T) {
	files := fstest.MapFS{}
	for name, file := range rewritten(t, "title: A full queue", "title: Queue #2") {
		files[strings.NewReplacer("lesson.md", "Lesson.md", "solution.json", "SOLUTION.JSON").Replace(name)] = file
	}
	if found := mistakesIn(t, files); len(found) != 1 || found[0].File != exampleDir+"Lesson.md" || found[0].Line != 2 {
		t.Errorf("got %v", found)
	}
}

func TestFilesThatNoLessonReadsAreNamed(t *testing.T) {
	for _, name := range []string{"2-next/lesson.md.txt", "2-next/scenario.json", exampleDir + "wrong.json.txt", exampleDir + "Lesson.md"} {
		files := example(t)
		files[name] = &fstest.MapFile{}
		if got := mistakesIn(t, files).Error(); !strings.HasPrefix(got, name+":1: no lesson uses this file") {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAFolderMayBeASymbolicLink(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	if err := os.CopyFS(elsewhere, example(t)); err != nil {
		t.Fatal(err)
	}
	for name, target := range map[string]string{"1-linked": filepath.Join(elsewhere, exampleDir), "2-gone": "nowhere", "3-loop": "."} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	all, err := Load(os.DirFS(dir))
	if err != nil || len(all) != 1 || all[0].Slug != "linked" {
		t.Fatalf("got %v, %v", all, err)
	}
	if found, err := Strays(os.DirFS(dir), all); err != nil || found.Error() != "2-gone:1: this link leads nowhere" {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestTheCheckAsksForDoneWhereAckedIsTooLittle(t *testing.T) {
	l := lessonNamed(t, "capstone")
	for i, g := range l.Challenge.Goals {
		if g.Fate == lessons.Done {
			l.Challenge.Goals[i].Fate = lessons.Acked
		}
	}
	if got := l.Check().Error(); !strings.Contains(got, `write "fate: done"`) {
		t.Errorf("got %q", got)
	}
}
