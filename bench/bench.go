// Package bench measures the product against baselines in the same run. This file
// holds the workloads, which the benchmarks in a browser (package e2e) share.
// docs/performance.md has the figures.
package bench

import (
	"bytes"
	"fmt"

	"github.com/andybalholm/brotli"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Brotli compresses as a static host would.
func Brotli(data []byte) ([]byte, error) {
	var out bytes.Buffer
	w := brotli.NewWriterOptions(&out, brotli.WriterOptions{Quality: 9, LGWin: 24})
	if _, err := w.Write(data); err != nil {
		return nil, err
	}
	err := w.Close()
	return out.Bytes(), err
}

// Traffic returns a priority queue with a TTL that a backlog waits in, while
// perSecond messages arrive and as many are delivered and acked, without end.
func Traffic(backlog, perSecond uint32) *scenario.Scenario {
	const pace = 1000 // deliveries a second of a worker that takes 1 ms
	producer := scenario.Step{
		Op: scenario.ProducerStart, Client: "backlog", RoutingKey: "jobs", Body: "job", Count: backlog,
		Properties: sim.Properties{Priority: 1, Expiration: "600000"},
	}
	steps := []scenario.Step{
		{Op: scenario.QueueDeclare, Queue: "jobs", Durable: true, Arguments: sim.Table{sim.MaxPriorityArg: 5}},
		producer,
	}
	workers := (perSecond + pace - 1) / pace
	for i := range workers {
		steps = append(steps, scenario.Step{
			Op: scenario.WorkerStart, Client: fmt.Sprint("worker", i+1), Queue: "jobs", PrefetchCount: 10, WorkMs: uint64(workers * pace / perSecond),
		})
	}
	producer.Client, producer.Count, producer.EveryMs, producer.Burst = "api", 0, 100, perSecond/10
	return &scenario.Scenario{Version: scenario.Version, Steps: append(steps, producer)}
}

// Size says how much a scenario has of each thing.
type Size struct{ Messages, Queues, Bindings, Steps int }

// Wide returns a scenario of that size: queues behind a topic exchange, a
// producer's messages through one worker, and messages that are steps of their own.
func Wide(size Size) *scenario.Scenario {
	steps := []scenario.Step{{Op: scenario.ExchangeDeclare, Exchange: "x", Type: sim.Topic, Durable: true}}
	for i := range size.Queues {
		steps = append(steps, scenario.Step{Op: scenario.QueueDeclare, Queue: fmt.Sprint("q", i), Durable: true})
	}
	for i := range size.Bindings {
		steps = append(steps, scenario.Step{Op: scenario.QueueBind, Queue: fmt.Sprint("q", i%size.Queues), Exchange: "x", RoutingKey: fmt.Sprint("k", i, ".*")})
	}
	steps = append(steps,
		scenario.Step{Op: scenario.WorkerStart, Client: "worker", Queue: "q0", PrefetchCount: 1},
		scenario.Step{Op: scenario.ProducerStart, Client: "api", Exchange: "x", RoutingKey: "k0.a", Body: "job {n}", Count: uint32(size.Messages)},
	)
	for i := range size.Steps {
		steps = append(steps, scenario.Step{Op: scenario.Publish, Exchange: "x", RoutingKey: fmt.Sprint("k", i%size.Bindings, ".b"), Body: fmt.Sprint("step ", i)})
	}
	return (&scenario.Scenario{Version: scenario.Version, Steps: steps}).Tidy()
}
