package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/amqplay/amqplay/export"
)

type exportCmd struct {
	File string `arg:"" help:"A scenario file, or - for standard input."`
	As   string `default:"go" placeholder:"FORM" help:"One of the forms above (default: go)."`
	output
}

func (*exportCmd) Help() string {
	var text strings.Builder
	for _, form := range export.Forms {
		fmt.Fprintf(&text, "%s: %s\n\n", form.Name, form.Summary)
	}
	return text.String() + `To try one:

  amqplay export --as go-replay -o replay scenario.json
  cd replay
  AMQP_URL=amqp://guest:guest@localhost:5672/ go run .`
}

// Validate makes an unknown form a misuse of the command line.
func (c *exportCmd) Validate() error {
	_, err := c.form()
	return err
}

func (c *exportCmd) form() (export.Form, error) {
	var names []string
	for _, form := range export.Forms {
		names = append(names, form.Name)
	}
	if i := slices.Index(names, c.As); i >= 0 {
		return export.Forms[i], nil
	}
	return export.Form{}, fmt.Errorf("--as must be one of %s, not %q", strings.Join(names, ", "), c.As)
}

func (c *exportCmd) Run(e *env) error {
	form, err := c.form()
	if err != nil {
		return err
	}
	s, err := e.readScenario(c.File)
	if err != nil {
		return err
	}
	project, err := export.Generate(form.Name, s)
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
	fmt.Fprintf(e.stdout, "Wrote %s. To use it, in that folder:\n\n  %s\n", c.Output, strings.Join(form.Run, "\n  "))
	return nil
}
