package main

import (
	"errors"
	"fmt"

	"github.com/amqplay/amqplay/sim/check"
	"github.com/amqplay/amqplay/sim/explain"
)

type checkCmd struct {
	File string `arg:"" help:"A scenario file, or - for standard input."`
}

func (*checkCmd) Help() string {
	return "Each finding comes with its reason and a fix. The exit code is 1 if there is any."
}

func (c *checkCmd) Run(e *env) error {
	s, err := e.readScenario(c.File)
	if err != nil {
		return err
	}
	findings, err := check.Scenario(s)
	if err != nil {
		return inFile(c.File, err)
	}
	for _, f := range findings {
		fmt.Fprintf(e.stdout, "%s: %s\n  Fix: %s\n\n", f.Check, f.Problem, f.Fix)
	}
	if len(findings) > 0 {
		return errors.New(explain.Count(len(findings), "finding"))
	}
	fmt.Fprintln(e.stdout, "No findings.")
	return nil
}
