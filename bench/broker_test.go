//go:build integration && linux

package bench_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

var (
	soakLength = flag.Duration("soak", 2*time.Minute, "the length of BenchmarkSoak")
	soakRate   = flag.Int("soak-rate", 2000, "its messages a second")
)

// server is a broker's process.
type server struct {
	url   string
	pid   int
	ready time.Duration // from its start to the first open connection
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// launch starts a command, and waits until a client can connect.
func launch(b *testing.B, command *exec.Cmd, addr string) *server {
	b.Helper()
	s, start := &server{url: "amqp://guest:guest@" + addr + "/"}, time.Now()
	command.Stderr = os.Stderr
	check(command.Start())
	for time.Since(start) < 2*time.Minute {
		if conn, err := amqp.Dial(s.url); err == nil {
			s.pid, s.ready = command.Process.Pid, time.Since(start)
			check(conn.Close())
			return s
		}
		time.Sleep(time.Since(start) / 50)
	}
	b.Fatal(command, "did not come up")
	return nil
}

func startAmqplay(b *testing.B) *server {
	b.Helper()
	program, free := build(b, "./cmd/amqplay"), must(net.Listen("tcp", "127.0.0.1:0"))
	free.Close()
	command := exec.Command(program, "broker", "--amqp", free.Addr().String(), "--addr", "127.0.0.1:0")
	b.Cleanup(func() {
		check(command.Process.Signal(os.Interrupt))
		check(command.Wait())
	})
	return launch(b, command, free.Addr().String())
}

// startRabbitMQ starts one of its own, to time that and to find it idle.
func startRabbitMQ(b *testing.B) *server {
	b.Helper()
	port := cmp.Or(os.Getenv("AMQPLAY_BROKER_PORT"), "5772")
	withBroker := func(script string) *exec.Cmd {
		command := exec.Command("../scripts/with-broker", "sh", "-c", script)
		command.Env = append(os.Environ(), "AMQPLAY_AMQP_URL=", "AMQPLAY_BROKER_PORT="+port)
		return command
	}
	output(b, withBroker("true")) // installs it if need be, and brings it into the disk's cache
	command := withBroker(`echo "$AMQPLAY_MANAGEMENT_URL"; cat`)
	stdin, stdout := must(command.StdinPipe()), must(command.StdoutPipe())
	b.Cleanup(func() {
		stdin.Close()
		check(command.Wait())
	})
	s := launch(b, command, "127.0.0.1:"+port)

	management := strings.TrimSpace(must(bufio.NewReader(stdout).ReadString('\n')))
	for s.pid = 0; s.pid == 0; time.Sleep(time.Second) { // it is listed with the first statistics
		var nodes []struct {
			PID string `json:"os_pid"`
		}
		response, err := http.Get(strings.Replace(management, "//", "//guest:guest@", 1) + "/api/nodes")
		check(err)
		check(cmp.Or(json.NewDecoder(response.Body).Decode(&nodes), response.Body.Close()))
		s.pid, _ = strconv.Atoi(nodes[0].PID)
	}
	return s
}

// cpu returns the time that the process's threads have run.
func (s *server) cpu() (total time.Duration) {
	for _, thread := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.pid))) {
		var ran time.Duration
		must(fmt.Sscan(string(must(os.ReadFile(thread))), &ran))
		total += ran
	}
	return total
}

// megabytes returns the process's resident memory.
func (s *server) megabytes() float64 {
	var size, resident int
	must(fmt.Sscan(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/statm", s.pid)))), &size, &resident))
	return float64(resident*os.Getpagesize()) / 1e6
}

// workload is a publisher with confirms and a consumer with acks, on a connection each, with a priority queue between them.
type workload struct {
	publisher  *amqp.Channel
	queue      string
	confirms   chan amqp.Confirmation
	deliveries <-chan amqp.Delivery
}

// window bounds the messages that are unconfirmed, and those that are unacked.
const window = 1000

func (s *server) workload(b *testing.B) *workload {
	b.Helper()
	channel := func() *amqp.Channel {
		conn := must(amqp.Dial(s.url))
		b.Cleanup(func() { conn.Close() })
		return must(conn.Channel())
	}
	w, consumer := &workload{publisher: channel()}, channel()
	w.queue = must(consumer.QueueDeclare("", false, false, true, false, amqp.Table{"x-max-priority": 5})).Name
	check(consumer.Qos(window, 0, false))
	w.deliveries = must(consumer.Consume(w.queue, "", false, false, false, false, nil))
	check(w.publisher.Confirm(false))
	w.confirms = w.publisher.NotifyPublish(make(chan amqp.Confirmation, window))
	return w
}

var body = make([]byte, 100)

func (w *workload) publish(n int) {
	check(w.publisher.Publish("", w.queue, false, false, amqp.Publishing{Body: body, Priority: uint8(n % 6), Expiration: "600000"}))
}

func (w *workload) confirmed() {
	if !(<-w.confirms).Ack {
		panic("a message was not confirmed")
	}
}

// stream passes messages as fast as they go, and returns when all are confirmed and acked.
func (w *workload) stream(messages int) {
	consumed := make(chan struct{})
	go func() {
		defer close(consumed)
		for range messages {
			check((<-w.deliveries).Ack(false))
		}
	}()
	for n := range messages + window {
		if n >= window {
			w.confirmed()
		}
		if n < messages {
			w.publish(n)
		}
	}
	<-consumed
}

// roundTrip returns the median time from a publish to its delivery, with one message under way at a time.
func (w *workload) roundTrip() time.Duration {
	times := make([]time.Duration, 3000)
	for n := range times {
		start := time.Now()
		w.publish(n)
		delivery := <-w.deliveries
		times[n] = time.Since(start)
		check(delivery.Ack(false))
		w.confirmed()
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// crowd holds 1,000 connections, passes a message through each, and returns the kilobytes that one takes.
func (s *server) crowd() float64 {
	const connections = 1000
	before := s.megabytes()
	var trips []func()
	for range connections {
		conn := must(amqp.Dial(s.url))
		defer conn.Close()
		ch := must(conn.Channel())
		queue := must(ch.QueueDeclare("", false, false, true, false, nil)).Name
		deliveries := must(ch.Consume(queue, "", false, false, false, false, nil))
		trips = append(trips, func() {
			check(ch.Publish("", queue, false, false, amqp.Publishing{Body: body}))
			check((<-deliveries).Ack(false))
		})
	}
	for _, trip := range trips {
		trip()
	}
	return (s.megabytes() - before) * 1000 / connections
}

// BenchmarkBroker sets "amqplay broker", which always records, beside RabbitMQ. The two
// take turns at each measurement, and the median of the turns is reported.
func BenchmarkBroker(b *testing.B) {
	servers := [2]*server{startRabbitMQ(b), startAmqplay(b)}
	compare := func(name, unit string, turns int, measure func(*testing.B, *server) float64) {
		b.Run(name, func(b *testing.B) {
			var figures [2][]float64
			for turn := range 2 * turns {
				figures[turn%2] = append(figures[turn%2], measure(b, servers[turn%2]))
			}
			theirs, ours := slices.Sorted(slices.Values(figures[0]))[turns/2], slices.Sorted(slices.Values(figures[1]))[turns/2]
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours, unit)
			b.ReportMetric(theirs, "RabbitMQ-"+unit)
			b.ReportMetric(ours/theirs, "x-RabbitMQ")
		})
	}
	const messages = 200_000
	compare("ready", "ms", 1, func(_ *testing.B, s *server) float64 { return s.ready.Seconds() * 1000 })
	compare("idle", "MB", 1, func(_ *testing.B, s *server) float64 { return s.megabytes() })
	compare("connections", "KB/connection", 1, func(_ *testing.B, s *server) float64 { return s.crowd() })
	compare("throughput", "messages/s", 3, func(b *testing.B, s *server) float64 {
		b.Helper()
		w, start := s.workload(b), time.Now()
		w.stream(messages)
		return messages / time.Since(start).Seconds()
	})
	compare("cpu", "µs/message", 3, func(b *testing.B, s *server) float64 {
		b.Helper()
		w, before := s.workload(b), s.cpu()
		w.stream(messages)
		return (s.cpu() - before).Seconds() * 1e6 / messages
	})
	compare("round-trip", "µs", 3, func(b *testing.B, s *server) float64 {
		b.Helper()
		return s.workload(b).roundTrip().Seconds() * 1e6
	})
}

// BenchmarkSoak keeps up steady traffic, with a short-lived client every second, and prints the broker's
// memory each minute. It reports the peak of the last quarter against that of the second.
func BenchmarkSoak(b *testing.B) {
	s := startAmqplay(b)
	w, seconds := s.workload(b), int(soakLength.Seconds())
	var peaks [4]float64
	clock := time.NewTicker(time.Second / 10)
	defer clock.Stop()
	for second := range seconds {
		for range 10 {
			<-clock.C
			w.stream(*soakRate / 10)
		}
		visitor := must(amqp.DialConfig(s.url, amqp.Config{Properties: amqp.Table{"connection_name": fmt.Sprint("visitor", second)}}))
		must(must(visitor.Channel()).QueueDeclare("", false, false, true, false, nil))
		check(visitor.Close())

		quarter := second * 4 / seconds
		peaks[quarter] = max(peaks[quarter], s.megabytes())
		if second%60 == 59 {
			fmt.Printf("minute %d: %.1f MB, %v of CPU\n", second/60+1, s.megabytes(), s.cpu().Round(time.Second/10))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(peaks[3], "MB")
	b.ReportMetric(peaks[3]/peaks[1], "x-second-quarter")
}
