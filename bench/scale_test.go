//go:build !wasm

package bench_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/amqplay/amqplay/app/library"
	"github.com/amqplay/amqplay/bench"
	"github.com/amqplay/amqplay/export"
	"github.com/amqplay/amqplay/export/definitions"
	"github.com/amqplay/amqplay/sim/check"
	"github.com/amqplay/amqplay/sim/scenario"
)

// A job prepares for one size of scenario, and returns what is to be measured.
type job func(s *scenario.Scenario) (func() error, error)

func simply(do func(s *scenario.Scenario) error) job {
	return func(s *scenario.Scenario) (func() error, error) { return func() error { return do(s) }, nil }
}

var jobs = []struct {
	name string
	job
}{
	{"run", func(s *scenario.Scenario) (func() error, error) {
		file, err := s.Marshal()
		return func() error {
			s, err := scenario.Parse(file)
			if err != nil {
				return err
			}
			return s.Transcript(scenario.Options{}, func(scenario.Observation) {})
		}, err
	}},
	{"check", simply(func(s *scenario.Scenario) error {
		_, err := check.Scenario(s)
		return err
	})},
	{"export", simply(func(s *scenario.Scenario) (err error) {
		for _, form := range export.Forms {
			_, failure := export.Generate(form.Name, s)
			err = errors.Join(err, failure)
		}
		return err
	})},
	{"import", func(s *scenario.Scenario) (func() error, error) {
		exported, err := export.Generate("definitions", s)
		return func() error {
			file, err := definitions.Read([]byte(exported.Files[0].Content))
			if err == nil {
				_, _, err = file.Scenario(file.VHosts()[0])
			}
			return err
		}, err
	}},
	{"share", simply(func(s *scenario.Scenario) error {
		fragment, err := library.Link{Scenario: s}.Fragment()
		if err == nil {
			_, err = library.ParseLink(context.Background(), fragment)
		}
		return err
	})},
}

// BenchmarkScale compares each job at ten times the size with the same at one.
func BenchmarkScale(b *testing.B) {
	for _, grown := range []struct {
		name string
		size func(n int) bench.Size
	}{
		{"messages", func(n int) bench.Size { return bench.Size{Messages: 4000 * n, Queues: 2, Bindings: 2} }},
		{"queues", func(n int) bench.Size { return bench.Size{Messages: 10, Queues: 500 * n, Bindings: 2} }},
		{"bindings", func(n int) bench.Size { return bench.Size{Messages: 10, Queues: 2, Bindings: 1000 * n} }},
		{"steps", func(n int) bench.Size { return bench.Size{Queues: 2, Bindings: 2, Steps: 2000 * n} }},
	} {
		for _, j := range jobs {
			b.Run(grown.name+"/"+j.name, func(b *testing.B) {
				smallTime, smallBytes := cost(b, j.job, bench.Wide(grown.size(1)), 10)
				largeTime, largeBytes := cost(b, j.job, bench.Wide(grown.size(10)), 1)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(largeTime.Seconds()*1000, "ms")
				b.ReportMetric(float64(largeTime)/float64(smallTime), "x-time")
				b.ReportMetric(largeBytes/smallBytes, "x-memory")
			})
		}
	}
}

// cost returns the time and the bytes of one run, from the best of a few batches. A small job
// needs a batch of several, or it would end before the collector took its share.
func cost(b *testing.B, j job, s *scenario.Scenario, batch int) (best time.Duration, bytes float64) {
	b.Helper()
	do, err := j(s)
	for i := 0; i < 5 && err == nil; i++ {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		start := time.Now()
		for range batch {
			err = errors.Join(err, do())
		}
		if each := time.Since(start) / time.Duration(batch); i == 0 || each < best {
			best = each
		}
		runtime.ReadMemStats(&after)
		bytes = float64(after.TotalAlloc-before.TotalAlloc) / float64(batch)
	}
	if err != nil {
		b.Fatal(err)
	}
	return best, bytes
}
