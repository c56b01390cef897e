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

	"github.com/amqplay/amqplay/export/definitions"
	"github.com/amqplay/amqplay/sim/scenario"
)

func restarts(s sample) bool {
	return slices.ContainsFunc(s.Steps, func(step scenario.Step) bool { return step.Op == scenario.Restart })
}

// replaySamples returns every pattern and lesson, and an even sample of the conformance
// cases that can be replayed for certain, one of them with a restart.
func replaySamples(t *testing.T) []sample {
	t.Helper()
	samples := slices.Concat(patternSamples(), lessonSamples(), []sample{hostile(), testdata("workers"), testdata("by-hand")})
	cases := slices.DeleteFunc(conformanceSamples(), func(s sample) bool {
		// A name on which the broker's own code fails cannot be looked for, so the replay does not start.
		p := generate(t, "go-replay", s)
		warns := slices.ContainsFunc(p.Notes, func(note string) bool { return !strings.Contains(note, "-rabbitmqctl") })
		return s.Duration() > 5*time.Second || warns || strings.Contains(strings.Join(p.Predicted, ""), "INTERNAL_ERROR")
	})
	samples = append(samples, cases[slices.IndexFunc(cases, restarts)])
	cases = slices.DeleteFunc(cases, restarts)
	for i := 0; i < len(cases); i += max(len(cases)/sampleSize(), 1) {
		samples = append(samples, cases[i])
	}
	return samples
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
	differs := func(t *testing.T, s sample) string {
		t.Helper()
		v := newVHost(t)
		p := v.start(nil, filepath.Join(bin, s.name), "-rabbitmqctl", os.Getenv("AMQPLAY_RABBITMQCTL"))
		status := p.exit()
		v.expectOnly()
		want := slices.Concat(generate(t, "go-replay", s).Predicted, []string{""})
		if diff := cmp.Diff(want, strings.Split(clock.ReplaceAllString(p.stdout.String(), ""), "\n")); diff != "" || status != 0 {
			return fmt.Sprintf("exit status %d, %s\n%.3000s", status, &p.stderr, diff)
		}
		return ""
	}

	// A replay keeps real time, so a stalled machine can change its outcome. One that
	// differs gets more tries on its own, as do those that restart the broker.
	alone := make(chan sample, len(samples))
	sideBySide(t, 6, samples, func(t *testing.T, s sample) {
		t.Helper()
		if restarts(s) {
			alone <- s
		} else if diff := differs(t, s); diff != "" {
			t.Log("to be tried again:", diff)
			alone <- s
		}
	})
	close(alone)
	for s := range alone {
		t.Run(s.name+" alone", func(t *testing.T) {
			diff := differs(t, s)
			for tries := 1; diff != "" && tries < 3; tries++ {
				diff = differs(t, s)
			}
			if diff != "" {
				t.Error(diff)
			}
		})
	}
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
		{"op": "policy.set", "name": "all", "pattern": ".*", "definition": {"max-length": 5}},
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
		if policies := v.api(http.MethodGet, "policies/"+v.name, ""); !strings.Contains(policies, `"^(q|x)$"`) {
			t.Errorf("the policy reaches beyond the replay's names: %s", policies)
		}
		if err := p.Process.Signal(os.Interrupt); err != nil || p.exit() != 1 || p.stderr.String() != "interrupted\n" {
			t.Error(err, p.output())
		}
		v.expectOnly("queue:theirs")
	})
	t.Run("asks for what AMQP cannot do", func(t *testing.T) {
		v := newVHost(t)
		if p := v.start(nil, program); p.exit() != 1 || !strings.Contains(p.output(), "rabbitmqctl 'set_policy'") || p.stdout.String() != "" {
			t.Error("it should print the command, and not go on without Enter:", p.output())
		}
		v.expectOnly()
		p := v.start(strings.NewReader("\n\n"), program)
		if !p.await(func() bool { return strings.Contains(p.output(), "under way") }) {
			t.Error("it should go on after Enter:", p.output())
		}
	})
}
