package course

import (
	"errors"
	"io/fs"
	"path"
	"testing"
	"testing/fstest"
)

// Any lesson.md beside a built-in lesson's scenarios gives mistakes, or a lesson that can be checked and shown.
func FuzzLoad(f *testing.F) {
	dirs, err := folders(Builtin)
	if err != nil {
		f.Fatal(err)
	}
	read := func(dir uint8, name string) []byte {
		data, _ := fs.ReadFile(Builtin, path.Join(dirs[int(dir)%len(dirs)], name)) // every lesson has every file
		return data
	}
	for dir := range uint8(len(dirs)) {
		f.Add(dir, read(dir, lessonFile))
	}
	f.Fuzz(func(t *testing.T, dir uint8, text []byte) {
		course := fstest.MapFS{"lesson/" + lessonFile: {Data: text}}
		for _, name := range []string{scenarioFile, solutionFile, wrongFile} {
			course["lesson/"+name] = &fstest.MapFile{Data: read(dir, name)}
		}
		all, err := Load(course)
		if _, ok := errors.AsType[Mistakes](err); err != nil && !ok {
			t.Fatalf("%v is not a list of mistakes", err)
		}
		for _, l := range all {
			_ = l.Check() // it may find anything, but must return
			if _, err := l.Story.HTML(); err != nil {
				t.Error(err)
			}
		}
	})
}
