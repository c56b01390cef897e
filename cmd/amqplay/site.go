package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/amqplay/amqplay/lessons/course"
	"github.com/amqplay/amqplay/web"
)

type serveCmd struct {
	siteFlags
	Addr string `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to listen (default: ${default}). Port 0 picks a free one; the host 0.0.0.0 lets other machines in."`
}

func (c *serveCmd) Run(e *env) error {
	listener, err := net.Listen("tcp", c.Addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	defer listener.Close()
	site, err := c.build(e)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: site.Handler(), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(e.ctx, func() { server.Close() })()
	fmt.Fprintf(e.stdout, "amqplay is at http://%s/ (Ctrl-C stops it)\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

type buildCmd struct {
	output
	siteFlags
}

func (*buildCmd) Help() string {
	return "The site needs no server of its own. It works on any static host, under any path."
}

func (c *buildCmd) Run(e *env) error {
	site, err := c.build(e)
	if err != nil {
		return err
	}
	if err := c.write(site); err != nil {
		return err
	}
	fmt.Fprintf(e.stdout, "Wrote %d files to %s.\n", len(site), c.Output)
	return nil
}

// siteFlags say what goes into the site.
type siteFlags struct {
	Lessons string `placeholder:"DIR" help:"A folder of your own lessons, in place of the built-in course."`
}

func (f siteFlags) course(e *env) ([]*course.Lesson, error) {
	if f.Lessons == "" {
		return course.Load(course.Builtin)
	}
	return loadCourse(f.Lessons, e.stderr)
}

func (f siteFlags) build(e *env) (web.Site, error) {
	lessons, err := f.course(e)
	if err != nil {
		return nil, err
	}
	program, err := web.LoadProgram(e.ctx, e.stderr)
	if err != nil {
		return nil, err
	}
	var name string
	if f.Lessons != "" {
		folder, err := filepath.Abs(f.Lessons)
		if err != nil {
			return nil, err
		}
		name = filepath.Base(folder)
	}
	return web.Build(program, name, lessons)
}
