// Package export turns a scenario into files that do the same on a real broker.
package export

import (
	"archive/zip"
	"bytes"
	"io"
	"time"

	"github.com/amqplay/amqplay/export/golang"
	"github.com/amqplay/amqplay/export/plan"
	"github.com/amqplay/amqplay/sim/scenario"
)

// File is one generated file.
type File struct {
	Name    string
	Content string
}

// Project is the result of an export.
type Project struct {
	Files     []File   // the one to read comes first
	Notes     []string // what its user should know before running it
	Predicted []string // the lines that a replay should print, without their times
}

// GoReplay returns a Go program that takes the scenario's steps on a real
// broker, and prints what arrives.
func GoReplay(s *scenario.Scenario) (*Project, error) {
	p, err := plan.New(s)
	if err != nil {
		return nil, err
	}
	main, predicted := golang.Replay(p)
	mod, sum := golang.Module("replay", main)
	return &Project{
		Files:     []File{{"main.go", main}, {"go.mod", mod}, {"go.sum", sum}},
		Notes:     p.Notes,
		Predicted: predicted,
	}, nil
}

// Zip packs the files into a folder of the given name.
func (p *Project) Zip(folder string, modified time.Time) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range p.Files {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: folder + "/" + f.Name, Method: zip.Deflate, Modified: modified})
		if err != nil {
			return nil, err
		}
		if _, err := io.WriteString(w, f.Content); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
