// Command page does natively what the page does with a scenario file, for the benchmarks.
//
//	page play FILE    steps through the run, and checks it
//	page seek FILE    jumps to the end of the run
//	page share FILE   makes a link, and opens it
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"runtime/debug"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/check"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/share"
	"github.com/amqplay/amqplay/sim/timeline"
)

func main() {
	debug.SetMemoryLimit(sim.HeapLimit)
	if len(os.Args) != 3 {
		log.Fatal("usage: page play|seek|share FILE")
	}
	if err := do(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func do(job, file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	s, err := scenario.Parse(data)
	if err != nil {
		return err
	}
	switch job {
	case "play":
		return play(s)
	case "seek":
		t := timeline.New(s)
		t.Seek(s.Duration(), math.MaxInt32)
		return t.Err()
	case "share":
		return passByLink(s)
	}
	return fmt.Errorf("there is no job %q", job)
}

func play(s *scenario.Scenario) error {
	t, end := timeline.New(s), s.Duration()
	for r := t.Peek(); r != nil && r.At <= end; r = t.Peek() {
		t.Step()
	}
	fmt.Println(t.Position(), "events,", len(check.Timeline(t)), "findings")
	return t.Err()
}

func passByLink(s *scenario.Scenario) error {
	fragment, err := share.Link{Scenario: s}.Fragment()
	if err == nil {
		_, err = share.ParseLink(context.Background(), fragment)
	}
	return err
}
