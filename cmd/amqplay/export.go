package main

import (
	"fmt"

	"github.com/amqplay/amqplay/export"
)

type exportCmd struct {
	File string `arg:"" help:"A scenario file, or - for standard input."`
	As   string `enum:"go-replay" default:"go-replay" placeholder:"FORM" help:"What to write: ${enum}."`
	output
}

func (*exportCmd) Help() string {
	return `go-replay is a main.go, with go.mod and go.sum, that takes the scenario's steps
through amqp091-go and prints what arrives. To try it:

  amqplay export --as go-replay -o replay scenario.json
  cd replay
  AMQP_URL=amqp://guest:guest@localhost:5672/ go run .`
}

func (c *exportCmd) Run(e *env) error {
	s, err := e.readScenario(c.File)
	if err != nil {
		return err
	}
	project, err := export.GoReplay(s)
	if err != nil {
		return inFile(c.File, err)
	}
	files := map[string][]byte{}
	for _, f := range project.Files {
		files[f.Name] = []byte(f.Content)
	}
	if err := c.write(files); err != nil {
		return err
	}
	for _, note := range project.Notes {
		fmt.Fprintln(e.stderr, "Note:", note)
	}
	fmt.Fprintf(e.stdout, "Wrote %s. In that folder, \"go run .\" plays it on the broker that AMQP_URL names.\n", c.Output)
	return nil
}
