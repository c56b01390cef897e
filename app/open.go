package app

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/library"
	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/export/definitions"
	"github.com/amqplay/amqplay/sim/scenario"
)

// load opens what a stranger may have made, which can take long. Meanwhile the page goes on
// with what it has. read touches nothing of the page, and returns no scenario if there is none.
// Unless it fails, then follows.
func (w *workbench) load(read func(context.Context) (*scenario.Scenario, error), then func(opened bool)) {
	ctx := &polite{w.loading.start(), time.Now()}
	go func() {
		s, err := read(ctx)
		var opened *session.Session
		var writer scenario.Writer
		// What the first picture and the first save need is made here too, with a pause after each part.
		for _, prepare := range []func(){
			func() { opened = session.New(ctx, s) },
			func() { opened.Layout() },
			func() { opened.Findings() },
			func() { _, err = writer.Marshal(opened.Scenario()) },
		} {
			if s != nil && ctx.Err() == nil {
				prepare()
			}
		}
		w.report(ctx.Context, func() {
			w.loading.stop()
			if w.complain(err); opened != nil {
				w.open(opened)
				w.writer = writer
			}
			if err == nil {
				then(opened != nil)
			}
		})
	}()
}

// open replaces what is on the page. What was there stays in storage under its own id.
func (w *workbench) open(s *session.Session) {
	w.loading.stop()
	w.closeDialog()
	s.Still, s.Playing = w.Still, true
	*w.Session = *s // in place, as the actions hold its methods
	w.saved, w.published, w.search = w.Scenario(), "", ""
	w.opened++
	w.library.Detach()
	setFragment("")
}

// storeAtOnce makes the next autosave happen although nothing has changed.
func (w *workbench) storeAtOnce() { w.saved = nil }

func (w *workbench) openFragment() {
	fragment := strings.TrimPrefix(app.Window().Get("location").Get("hash").String(), "#")
	if id, stored := strings.CutPrefix(fragment, documentFragment); stored {
		w.complain(w.openStored(id))
		return
	}
	var link library.Link
	w.load(func(ctx context.Context) (_ *scenario.Scenario, err error) {
		link, err = library.ParseLink(ctx, fragment)
		return link.Scenario, err
	}, func(opened bool) {
		if !opened {
			return
		}
		if setFragment(fragment); link.At > 0 {
			w.Playing = false
			w.JumpTo(link.At)
		}
	})
}

func (w *workbench) openStored(id string) error {
	opened := w.library
	s, err := opened.Open(id)
	if err == nil {
		w.open(session.New(context.Background(), s))
		w.library = opened
		setFragment(documentFragment + id)
	}
	return err
}

func (w *workbench) openFile(files app.Value) {
	if files.Length() == 0 {
		return
	}
	name := files.Index(0).Get("name").String()
	readBytes(files.Index(0), scenario.MaxFileSize+1, func(content []byte, err error) {
		switch w.closeDialog(); {
		case err != nil:
			w.complain(inFile(name, err))
		case definitions.Is(content):
			w.importVHost(importing{name: name, file: byteArray(content)}, app.Null())
		default:
			w.load(func(ctx context.Context) (*scenario.Scenario, error) {
				s, err := scenario.Read(ctx, bytes.NewReader(content))
				return s, inFile(name, err)
			}, func(bool) { w.storeAtOnce() })
		}
		w.acted()
	})
}

func inFile(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("could not open %s: %w", name, err)
}
