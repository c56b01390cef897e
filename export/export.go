// Package export turns a scenario into code and files that do the same on a real broker.
package export

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"time"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/export/golang"
	"github.com/amqplay/amqplay/export/pika"
	"github.com/amqplay/amqplay/export/plan"
	"github.com/amqplay/amqplay/export/spring"
	"github.com/amqplay/amqplay/sim/scenario"
)

// File is one generated file.
type File = code.File

// Project is the result of an export.
type Project struct {
	Files     []File   // the one to read comes first
	Notes     []string // what its user should know before running it
	Predicted []string // the lines that a replay should print, without their times
}

// Form is one kind of export.
type Form struct {
	Name    string // as in "amqplay export --as NAME"
	Title   string
	Summary string
	Run     []string // shell lines that use it, from within its folder

	generate func(*scenario.Scenario) (*Project, error)
}

const (
	setURL = "export AMQP_URL=amqp://guest:guest@localhost:5672/"
	exits  = "When it loses a connection or a consumer, it exits with the reason,\nso run it under something that restarts it."
)

// Forms lists what [Generate] can write.
var Forms = []Form{
	starter("go", "Go starter",
		"A project to build on, for amqp091-go: the topology, a publisher for each producer and a consumer for each worker.",
		golang.Starter, "It needs Go 1.22 or later. "+exits, "go run ."),
	{
		"go-replay", "Go replay",
		"One program that takes the scenario's steps through amqp091-go, prints what arrives, and removes what it made.",
		[]string{setURL, "go run ."}, GoReplay,
	},
	starter("pika", "Python starter",
		"The starter project in Python, for pika.",
		pika.Starter, "It needs Python 3. "+exits,
		"python3 -m venv .venv", ".venv/bin/pip install -r requirements.txt", ".venv/bin/python main.py"),
	starter("spring", "Spring starter",
		"The starter project in Java, for Spring Boot and Spring AMQP.",
		spring.Starter, "It needs Java 17 or later, and Maven. Listeners reconnect by themselves. Every message is\n"+
			"published as mandatory, and carries two `spring_` headers that match it to its confirm.",
		"mvn package", "java -jar target/app.jar"),
	{
		"definitions", "definitions.json",
		"The exchanges, queues, bindings and policies, as a file that a broker imports.",
		[]string{"rabbitmqctl import_definitions < definitions.json"}, brokerDefinitions,
	},
}

// Generate writes a scenario in one of the [Forms].
func Generate(form string, s *scenario.Scenario) (*Project, error) {
	for _, f := range Forms {
		if f.Name == form {
			return f.generate(s)
		}
	}
	return nil, fmt.Errorf("there is no form of export named %q", form)
}

// GoReplay returns a Go program that takes the scenario's steps on a real
// broker, and prints what arrives.
func GoReplay(s *scenario.Scenario) (*Project, error) {
	p, err := plan.New(s)
	if err != nil {
		return nil, err
	}
	main, predicted := golang.Replay(p)
	return &Project{Files: golang.Module("replay", main), Notes: p.Notes, Predicted: predicted}, nil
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
