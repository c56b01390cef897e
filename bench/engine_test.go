package bench_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/amqplay/amqplay/bench"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// These run natively and in WebAssembly.

// BenchmarkEngine publishes, delivers and acks with priority and TTL: as the
// command line does, and with the history that the page keeps.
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
		for !t.Seek(s.Duration(), 10000) {
			time.Sleep(time.Microsecond)
		}
		return t.Err()
	})
}

// BenchmarkSeek jumps about in 100,000 events with 10,000 messages waiting, and reports the slowest jump.
func BenchmarkSeek(b *testing.B) {
	const events, frame = 100_000, time.Second / 60
	t := timeline.New(bench.Traffic(10_000, 2000))
	t.Seek(time.Minute, events)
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

// BenchmarkDay leaves a scenario with 50 messages a second running.
func BenchmarkDay(b *testing.B) {
	t := timeline.New(bench.Traffic(1000, 50))
	megabytesAt := func(at time.Duration) float64 {
		t.Seek(at, math.MaxInt32)
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	hour, day := megabytesAt(time.Hour), megabytesAt(24*time.Hour)
	if t.Err() != nil {
		b.Fatal(t.Err())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(day, "MB")
	b.ReportMetric(day/hour, "x-hour")
}
