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

// polite is the context of a long job. Go shares the page's one thread, so whenever the job
// asks whether to go on, this may first let the browser draw and take input.
type polite struct {
	context.Context
	paused  time.Time
	onPause func()
}

func (p *polite) Err() error {
	const slice = 100 * time.Millisecond
	if p.Context.Err() == nil && time.Since(p.paused) > slice {
		p.onPause()
		time.Sleep(slice / 10)
		p.paused = time.Now()
	}
	return p.Context.Err()
}

// load opens what a stranger may have made, which can take long. Meanwhile the page goes on
// with what it has. read touches nothing of the page, and returns no scenario if there is none.
func (w *workbench) load(read func(context.Context) (*scenario.Scenario, error), then func()) {
	w.stopLoading()
	parent, cancel := context.WithCancel(context.Background())
	w.loading = cancel
	ctx := &polite{parent, time.Now(), w.redraw}
	go func() {
		s, err := read(ctx)
		var opened *session.Session
		if s != nil && ctx.Err() == nil {
			opened = session.New(s)
		}
		if opened != nil && ctx.Err() == nil {
			opened.Layout()
		}
		if ctx.Err() != nil {
			return
		}
		w.stopLoading()
		if w.complain(err); opened != nil {
			w.open(opened)
			then()
		}
		w.acted()
	}()
}

func (w *workbench) stopLoading() {
	if w.loading != nil {
		w.loading()
		w.loading = nil
	}
}

// open replaces what is on the page. What was there stays in storage under its own id.
func (w *workbench) open(s *session.Session) {
	w.stopLoading()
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
	}, func() {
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
		w.open(session.New(s))
		w.library = opened
		setFragment(documentFragment + id)
	}
	return err
}

func (w *workbench) openFile(files app.Value) {
	if files.Length() == 0 {
		return
	}
	file := files.Index(0)
	named := func(err error) error {
		if err == nil {
			return nil
		}
		return fmt.Errorf("could not open %s: %w", file.Get("name").String(), err)
	}
	readBytes(file, scenario.MaxFileSize+1, func(content []byte, err error) {
		switch w.closeDialog(); {
		case err != nil:
		case definitions.Is(content):
			err = w.beginImport(content)
		default:
			w.load(func(ctx context.Context) (*scenario.Scenario, error) {
				s, err := scenario.Read(ctx, bytes.NewReader(content))
				return s, named(err)
			}, w.storeAtOnce)
		}
		w.complain(named(err))
		w.acted()
	})
}
