package library_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/amqplay/amqplay/app/library"
	"github.com/amqplay/amqplay/sim/scenario"
)

type memory map[string]string

func (m memory) Keys() []string        { return slices.Collect(maps.Keys(m)) }
func (m memory) Get(key string) string { return m[key] }
func (m memory) Remove(key string)     { delete(m, key) }

func (m memory) Set(key, value string) error {
	if len(value) > 1000 {
		return errors.New("full")
	}
	m[key] = value
	return nil
}

func file(t *testing.T, title string) []byte {
	t.Helper()
	file, err := titled(title).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func titled(title string) *scenario.Scenario {
	return &scenario.Scenario{Title: title, Steps: []scenario.Step{{Op: scenario.QueueDeclare, Queue: "q"}}}
}

func titles(l *library.Library) (list []string) {
	for _, e := range l.List() {
		list = append(list, e.Title)
	}
	return list
}

func TestTwoTabsNeverOverwriteEachOther(t *testing.T) {
	storage := memory{}
	one, two := &library.Library{Storage: storage}, &library.Library{Storage: storage}
	save := func(l *library.Library, title string, second int64, wantFork bool) {
		t.Helper()
		if forked, err := l.Save(file(t, title), time.Unix(second, 0)); err != nil || forked != wantFork {
			t.Fatalf("saving %s: forked %t, %v", title, forked, err)
		}
	}
	save(one, "first", 1, false)
	if _, err := two.Open(one.ID); err != nil {
		t.Fatal(err)
	}
	save(one, "one's", 2, false)
	save(two, "two's", 3, true)
	save(two, "two's again", 4, false)
	if got := titles(one); !slices.Equal(got, []string{"two's again", "one's"}) {
		t.Error(got)
	}

	if _, err := two.Save(file(t, strings.Repeat("x", 1000)), time.Unix(5, 0)); err == nil || titles(two)[0] != "two's again" {
		t.Errorf("a save that does not fit gives %v, and leaves %q", err, titles(two))
	}
}

func TestADamagedSaveIsKeptForDownload(t *testing.T) {
	const damaged = `{"saved":"2030-01-01T00:00:00Z","scenario":{"vers`
	l := &library.Library{Storage: memory{"amqplay.scenario.x": damaged, "another.app": "?"}}
	if _, err := l.Open("x"); err == nil || string(l.File("x")) != damaged || !slices.Equal(titles(l), []string{"(damaged)"}) {
		t.Errorf("%v, %s, %q", err, l.File("x"), titles(l))
	}
}

// The files in testdata/v1 are what users have stored. They never change.
func TestVersion1SavesAndLinksStillOpen(t *testing.T) {
	read := func(name string) string {
		t.Helper()
		content, err := os.ReadFile("testdata/v1/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(content))
	}
	saved, err := (&library.Library{Storage: memory{"amqplay.scenario.x": read("autosave.json")}}).Open("x")
	if err != nil {
		t.Fatal(err)
	}
	link, err := library.ParseLink(t.Context(), read("link.txt"))
	if err != nil || link.At != 1500*time.Millisecond {
		t.Fatal(link.At, err)
	}
	for _, s := range []*scenario.Scenario{saved, link.Scenario} {
		if s.Title != "Kept" || len(s.Steps) != 2 || s.Steps[1].Properties.Priority != 5 {
			t.Errorf("%+v", s)
		}
	}
}

func TestLinks(t *testing.T) {
	fragment, err := library.Link{Scenario: titled("<b>ünïcode</b>"), At: time.Second}.Fragment()
	if err != nil {
		t.Fatal(err)
	}
	for _, whole := range []string{fragment, fragment + ").", fragment + "&utm_source=chat"} {
		if link, err := library.ParseLink(t.Context(), whole); err != nil || link.Scenario.Title != "<b>ünïcode</b>" || link.At != time.Second {
			t.Errorf("%s: %+v, %v", whole, link, err)
		}
	}
	for cut := len("t="); cut < len(fragment); cut++ {
		if _, err := library.ParseLink(t.Context(), fragment[:cut]); err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Errorf("cut at %d of %d: %v", cut, len(fragment), err)
		}
	}
	if link, err := library.ParseLink(t.Context(), "a-heading"); link.Scenario != nil || err != nil {
		t.Errorf("an ordinary fragment gives %v, %v", link, err)
	}

	var bomb bytes.Buffer
	w := zlib.NewWriter(&bomb)
	_, err = w.Write(make([]byte, 2*scenario.MaxFileSize))
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := library.ParseLink(t.Context(), "s="+base64.RawURLEncoding.EncodeToString(bomb.Bytes())); err == nil || !strings.Contains(err.Error(), "larger than the limit") {
		t.Errorf("a link that unpacks to too much gives %v", err)
	}
}

func FuzzParseLink(f *testing.F) {
	fragment, _ := library.Link{Scenario: titled("seed")}.Fragment()
	f.Add(fragment)
	f.Fuzz(func(t *testing.T, fragment string) {
		if link, err := library.ParseLink(t.Context(), fragment); err != nil && link.Scenario != nil {
			t.Error("an error came with a scenario")
		}
	})
}
