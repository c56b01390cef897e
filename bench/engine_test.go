package bench_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/amqplay/amqplay/bench"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// BenchmarkEngine publishes, delivers and acks with priority and TTL: as the command line
// does, with the history that a seek leaves, and with a record of each event, as the page plays.
func BenchmarkEngine(b *testing.B) {
	const perSecond, seconds = 10_000, 100
	s := bench.Traffic(1000, perSecond).Until(seconds * time.Second)
	measure := func(name string, run func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := run(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(b.N)*perSecond*seconds/b.Elapsed().Seconds(), "msgs/s")
		})
	}
	measure("run", func() error { return s.Play(scenario.Options{OnEvent: func(*scenario.Event) {}}) })
	measure("history", func() error {
		t := timeline.New(s)
		t.Seek(s.Duration(), math.MaxInt32)
		return t.Err()
	})
	measure("records", func() error {
		t := timeline.New(s)
		for t.Now() < s.Duration() {
			t.Step()
		}
		return t.Err()
	})
}

// BenchmarkSeek jumps about in 100,000 events with 10,000 messages waiting, and reports the slowest jump.
func BenchmarkSeek(b *testing.B) {
	const events, frame = 100_000, time.Second / 60
	t := timeline.New(bench.Traffic(10_000, 2000))
	for t.Position() < events {
		t.Step()
	}
	random := rand.New(rand.NewPCG(1, 1))
	var slowest time.Duration
	for range 200 {
		start := time.Now()
		t.SeekPosition(random.IntN(events))
		slowest = max(slowest, time.Since(start))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(slowest)/float64(frame), "frames")
}
