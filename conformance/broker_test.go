//go:build integration

package conformance_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/amqplay/amqplay/conformance/generate"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/verify"
	"github.com/amqplay/amqplay/verify/verifytest"
)

var (
	seed     = flag.Uint64("seed", 1, "the first seed to generate a scenario from")
	batch    = flag.Int("batch", 40, "how many scenarios to generate")
	jobs     = flag.Int("jobs", 10, "how many to play at once")
	restarts = flag.Bool("restarts", false, "restart the broker in each")
	alarms   = flag.Bool("alarms", false, "raise memory alarms in each, which needs -jobs 1")
	keep     = flag.String("keep", "", "a directory for the scenarios that differ")
)

func TestGeneratedScenariosMatchRabbitMQAndTheServer(t *testing.T) {
	b := verifytest.Broker(t)
	shared := &sharedRestart{restart: b.Restart}
	b.Restart = shared.await

	var mu sync.Mutex
	var wg sync.WaitGroup
	brokers := map[string]*verify.Broker{"RabbitMQ": b, "amqplay broker": verifytest.Server()}
	verdicts := map[string]map[verify.Verdict]int{"RabbitMQ": {}, "amqplay broker": {}}
	steps, slots := 0, make(chan struct{}, *jobs)
	for i := range uint64(*batch) {
		if *restarts && i%uint64(*jobs) == 0 {
			wg.Wait()
			shared.running = min(*jobs, *batch-int(i))
		}
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			defer shared.leave(t.Context())
			s := generate.Seeded(*seed+i, generate.Options{Restarts: *restarts, Alarms: *alarms, Protocol: true})
			var both sync.WaitGroup
			for name, b := range brokers {
				both.Go(func() {
					titled := *s
					titled.Title += ", on " + name
					r := verifytest.Check(t, b, &titled)
					mu.Lock()
					defer mu.Unlock()
					if r == nil || r.Differences != nil {
						save(t, s, *seed+i)
					}
					if r != nil {
						verdicts[name][r.Verdict]++
					}
				})
			}
			both.Wait()
			mu.Lock()
			defer mu.Unlock()
			steps += len(s.Steps)
		})
	}
	wg.Wait()
	t.Logf("%d steps: %v", steps, verdicts)
	for name := range brokers {
		expectJudged(t, verdicts[name], *batch)
	}
}

// expectJudged fails unless nine in ten scenarios had a verdict that says something. A race
// or a stalled machine leaves one without, and so would a difference that came only at times.
func expectJudged(t *testing.T, verdicts map[verify.Verdict]int, total int) {
	t.Helper()
	if judged := verdicts[verify.Same] + verdicts[verify.Different]; judged*10 < total*9 {
		t.Errorf("only %d of %d scenarios were judged: %v", judged, total, verdicts)
	}
}

func save(t *testing.T, s *scenario.Scenario, seed uint64) {
	t.Helper()
	data, err := s.Marshal()
	if err == nil && *keep != "" {
		err = os.WriteFile(filepath.Join(*keep, fmt.Sprint(seed, ".json")), data, 0o600)
	}
	if err != nil {
		t.Error(err)
	}
}

// sharedRestart restarts the broker when every scenario that is running waits for that.
type sharedRestart struct {
	restart func(context.Context) error
	mu      sync.Mutex
	running int
	waiting []chan error
}

func (s *sharedRestart) await(ctx context.Context) error {
	done := make(chan error, 1)
	s.change(ctx, func() { s.waiting = append(s.waiting, done) })
	return <-done
}

func (s *sharedRestart) leave(ctx context.Context) { s.change(ctx, func() { s.running-- }) }

func (s *sharedRestart) change(ctx context.Context, change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if change(); len(s.waiting) > 0 && len(s.waiting) == s.running {
		err := s.restart(ctx)
		for _, done := range s.waiting {
			done <- err
		}
		s.waiting = nil
	}
}

func TestRabbitMQAgreesBeyondTheTranscripts(t *testing.T) {
	verdicts := map[verify.Verdict]int{}
	for _, c := range beyond {
		s, _ := c.scenario(t)
		if r := verifytest.Check(t, verifytest.Broker(t), s); r != nil {
			verdicts[r.Verdict]++
		}
	}
	t.Log(verdicts)
	expectJudged(t, verdicts, len(beyond))
}

// verify leaves times out, so this test talks to the broker itself.
func TestRabbitMQKeepsTheSecondOfAFirstDeath(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	conn, err := amqp.Dial(verifytest.Broker(t).URL)
	must(err)
	defer conn.Close()
	ch, err := conn.Channel()
	must(err)
	q, err := ch.QueueDeclare("", false, false, true, false, amqp.Table{"x-dead-letter-exchange": ""})
	must(err)
	deliveries, err := ch.ConsumeWithContext(t.Context(), q.Name, "", false, false, false, false, nil)
	must(err)
	must(ch.PublishWithContext(t.Context(), "", q.Name, false, false, amqp.Publishing{}))

	before := time.Now().Truncate(time.Second)
	must((<-deliveries).Reject(false))
	second := <-deliveries
	after := time.Now()
	time.Sleep(time.Second) // into another second
	must(second.Reject(false))
	death := (<-deliveries).Headers["x-death"].([]any)[0].(amqp.Table)
	if at := death["time"].(time.Time); death["count"] != int64(2) || at.Before(before) || at.After(after) {
		t.Errorf("x-death holds %v for a first death between %v and %v", death, before, after)
	}
}
