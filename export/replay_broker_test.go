//go:build integration

package export_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/amqplay/amqplay/export"
	"github.com/amqplay/amqplay/export/definitions"
	"github.com/amqplay/amqplay/sim/scenario"
)

func restarts(s sample) bool {
	return slices.ContainsFunc(s.Steps, func(step scenario.Step) bool { return step.Op == scenario.Restart })
}

var awkwardReplays = []sample{
	{"policy-on-a-server-named-queue", parse(`
		{"op": "policy.set", "name": "cap", "pattern": "^amq\\.gen-", "definition": {"max-length": 1}},
		{"op": "queue.declare", "exclusive": true}, {"op": "queue.bind", "exchange": "amq.fanout"},
		{"op": "producer.start", "exchange": "amq.fanout", "body": "{n}", "count": 3}`)},
	{"between-shared-exchanges", parse(`
		{"op": "queue.declare", "queue": "q"}, {"op": "queue.bind", "queue": "q", "exchange": "amq.fanout"},
		{"op": "exchange.bind", "source": "amq.topic", "destination": "amq.fanout", "routing_key": "k"},
		{"op": "exchange.bind", "source": "amq.topic", "destination": "amq.fanout", "routing_key": "stays"},
		{"op": "basic.publish", "exchange": "amq.topic", "routing_key": "k", "body": "bound"},
		{"op": "exchange.unbind", "source": "amq.topic", "destination": "amq.fanout", "routing_key": "k"},
		{"op": "basic.publish", "exchange": "amq.topic", "routing_key": "k", "body": "unbound", "mandatory": true}`)},
	{"declined-moves", parse(`
		{"op": "queue.declare", "queue": "q"},
		{"op": "worker.start", "client": "w", "queue": "q", "rules": [{"then": "move", "to": "parked"}]},
		{"op": "producer.start", "routing_key": "q", "body": "{n}", "count": 2, "properties": {"expiration": "500", "headers": {"CC": ["q"]}}},
		{"op": "wait", "ms": 500},
		{"op": "queue.declare", "queue": "parked", "arguments": {"x-max-length": 1, "x-overflow": "reject-publish"}},
		{"op": "wait", "ms": 2000}`)},
}

// replaySamples returns every pattern and lesson, and a sample of the generated scenarios and the
// conformance cases that can be replayed for certain, one of them with a restart.
func replaySamples(t *testing.T) []sample {
	t.Helper()
	samples := slices.Concat(patternSamples(), lessonSamples(), []sample{hostile(), testdata("workers"), testdata("by-hand")}, awkwardReplays, protocolSamples())
	uncertain := func(s sample) bool {
		// A name on which the broker's own code fails cannot be looked for, so the replay does not start.
		p := generate(t, "go-replay", s)
		warns := isTight(p) || strings.Contains(strings.Join(p.Notes, ""), "may differ from its prediction")
		return s.Duration() > 5*time.Second || warns || strings.Contains(strings.Join(p.Predicted, ""), "INTERNAL_ERROR")
	}
	// Each command for a policy takes a second.
	slow := func(s sample) bool { return uncertain(s) || asksForCommands(generate(t, "go-replay", s)) }
	samples = append(samples, slices.DeleteFunc(generatedSamples(0, uint64(sampleSize()/10)), slow)...)
	cases := slices.DeleteFunc(conformanceSamples(), uncertain)
	samples = append(samples, cases[slices.IndexFunc(cases, restarts)])
	cases = slices.DeleteFunc(cases, restarts)
	for i := 0; i < len(cases); i += max(len(cases)/sampleSize(), 1) {
		samples = append(samples, cases[i])
	}
	return samples
}

func asksForCommands(p *export.Project) bool {
	return strings.Contains(strings.Join(p.Notes, ""), "-rabbitmqctl")
}

// sampleSize is 30, unless AMQPLAY_REPLAY_CASES asks for another number.
func sampleSize() int {
	size := 30
	_, _ = fmt.Sscan(os.Getenv("AMQPLAY_REPLAY_CASES"), &size)
	return max(size, 1)
}

var clock = regexp.MustCompile(`(?m)^ *\d+\.\ds  `)

func TestReplayPrintsWhatWasPredicted(t *testing.T) {
	samples := replaySamples(t)
	bin := filepath.Join(buildGo(t, "go-replay", samples), "bin")
	test := func(t *testing.T, s sample) {
		t.Helper()
		v := newVHost(t)
		p := v.start(nil, filepath.Join(bin, s.name), "-rabbitmqctl", os.Getenv("AMQPLAY_RABBITMQCTL"))
		status := p.exit()
		v.expectOnly()
		p.expectPlainText(t)
		want := slices.Concat(generate(t, "go-replay", s).Predicted, []string{""})
		if diff := cmp.Diff(want, strings.Split(clock.ReplaceAllString(p.stdout.String(), ""), "\n")); diff != "" || status != 0 {
			t.Errorf("exit status %d, %s\n%.3000s", status, &p.stderr, diff)
		}
	}

	// Each runs once. A replay keeps real time, so those that burden the machine or the broker run alone.
	var light, heavy []sample
	for _, s := range samples {
		p := generate(t, "go-replay", s)
		if len(p.Predicted) > 500 || asksForCommands(p) {
			heavy = append(heavy, s)
		} else {
			light = append(light, s)
		}
	}
	sideBySide(t, 4, light, test)
	sideBySide(t, 1, heavy, test)
}

// expectOnly fails unless the virtual host has just these queues, exchanges and policies.
func (v *vhost) expectOnly(want ...string) {
	v.t.Helper()
	s, notes, err := must(definitions.Read([]byte(v.api(http.MethodGet, "definitions/"+v.name, "")))).Scenario(v.name)
	if err != nil {
		v.t.Fatal(err)
	}
	got := notes
	for _, step := range s.Steps {
		got = append(got, step.Defines().String())
	}
	if !slices.Equal(got, want) {
		v.t.Errorf("the broker has %q, want %q", got, want)
	}
}

func TestReplayKeepsOffWhatIsThere(t *testing.T) {
	s := sample{"careful", parse(`
		{"op": "exchange.declare", "exchange": "x", "type": "fanout", "durable": true},
		{"op": "queue.declare", "queue": "q", "durable": true},
		{"op": "queue.bind", "queue": "q", "exchange": "x"},
		{"op": "policy.set", "name": "all\u001b[2J", "pattern": ".*", "definition": {"max-length": 5}},
		{"op": "worker.start", "queue": "q", "manual": true},
		{"op": "basic.publish", "exchange": "x", "body": "under way"},
		{"op": "wait", "ms": 3600000}`)}
	dir := t.TempDir()
	write(t, dir, generate(t, "go-replay", s).Files...)
	runTool(t, dir, "go", "build", "-o", "replay")
	program := filepath.Join(dir, "replay")

	for path, node := range map[string]string{"queues/%s/q": "queue:q", "exchanges/%s/x": "exchange:x"} {
		t.Run("refuses to start beside the "+node, func(t *testing.T) {
			v := newVHost(t)
			v.api(http.MethodPut, fmt.Sprintf(path, v.name), `{"type": "direct", "durable": true}`)
			if p := v.start(nil, program); p.exit() != 1 || !strings.Contains(p.output(), "exists already, so nothing was done") {
				t.Error(p.output())
			}
			v.expectOnly(node)
		})
	}
	t.Run("cleans up on Ctrl-C", func(t *testing.T) {
		v := newVHost(t)
		v.api(http.MethodPut, "queues/"+v.name+"/theirs", `{"durable": true}`)
		p := v.start(nil, program, "-rabbitmqctl", os.Getenv("AMQPLAY_RABBITMQCTL"))
		if !p.await(func() bool { return strings.Contains(p.output(), "under way") }) {
			t.Fatal(p.output())
		}
		if policies := v.api(http.MethodGet, "policies/"+v.name, ""); !strings.Contains(policies, `"^(q)$"`) {
			t.Errorf("the policy reaches beyond the replay's names: %s", policies)
		}
		if err := p.Process.Signal(os.Interrupt); err != nil || p.exit() != 1 || p.stderr.String() != "interrupted\n" {
			t.Error(err, p.output())
		}
		v.expectOnly("queue:theirs")
	})
	t.Run("asks for what AMQP cannot do", func(t *testing.T) {
		v := newVHost(t)
		p := v.start(nil, program)
		if p.exit() != 1 || !strings.Contains(p.output(), "rabbitmqctl 'set_policy'") || p.stdout.String() != "" {
			t.Error("it should print the command, and not go on without Enter:", p.output())
		}
		p.expectPlainText(t)
		v.expectOnly()
		p = v.start(strings.NewReader("\n\n"), program)
		if !p.await(func() bool { return strings.Contains(p.output(), "under way") }) {
			t.Error("it should go on after Enter:", p.output())
		}
	})
}

func TestReplayLeavesTheBrokerAsItWas(t *testing.T) {
	bin := filepath.Join(buildGo(t, "go-replay", []sample{
		awkwardReplays[1],
		{"unbind", parse(`{"op": "exchange.unbind", "source": "amq.topic", "destination": "amq.fanout", "routing_key": "k"}`)},
		{"restart", parse(`{"op": "queue.declare", "queue": "q", "durable": true}, {"op": "broker.restart"}, {"op": "wait", "ms": 3600000}`)},
		{"publish", parse(`{"op": "queue.declare", "queue": "q", "durable": true},
			{"op": "producer.start", "routing_key": "q", "every_ms": 100}, {"op": "wait", "ms": 60000}`)},
	}), "bin")

	for _, name := range []string{"unbind", awkwardReplays[1].name} {
		t.Run("with a binding that "+name+" names", func(t *testing.T) {
			v := newVHost(t)
			v.api(http.MethodPost, "bindings/"+v.name+"/e/amq.topic/e/amq.fanout", `{"routing_key": "k"}`)
			v.start(nil, filepath.Join(bin, name)).expectCleanExit(t)
			v.expectOnly("binding:amq.topic>amq.fanout")
		})
	}
	t.Run("under a memory alarm", func(t *testing.T) {
		v := newVHost(t)
		raiseMemoryAlarm(t)
		if p := v.start(nil, filepath.Join(bin, "publish")); p.exit() != 1 || !strings.Contains(p.output(), "low on memory") {
			t.Error(p.output())
		}
		v.expectOnly()
	})
	t.Run("after Ctrl-C in a restart", func(t *testing.T) {
		// A terminal sends Ctrl-C to the replay and to its command. This one does so once it has stopped the broker.
		dir := t.TempDir()
		script := `#!/bin/sh
			"$AMQPLAY_RABBITMQCTL" "$@" || exit
			if mkdir "$0.once"; then kill -INT $PPID $$; exit 1; fi`
		if err := os.WriteFile(filepath.Join(dir, "ctl"), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
		v := newVHost(t)
		if p := v.start(nil, filepath.Join(bin, "restart"), "-rabbitmqctl", filepath.Join(dir, "ctl")); p.exit() != 1 || !strings.HasSuffix(p.output(), "\ninterrupted\n") {
			t.Error(p.output())
		}
		v.expectOnly()
	})
}
