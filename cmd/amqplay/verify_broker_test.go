//go:build integration

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/amqplay/amqplay/verify/verifytest"
)

func TestVerifyComparesAndRecords(t *testing.T) {
	verifytest.Broker(t) // the command reads the same variables
	const scenario = `{"version": 1, "steps": [{"op": "basic.get", "queue": "missing"}]}`
	file := filepath.Join(t.TempDir(), "case.json")
	if err := os.WriteFile(file, []byte(scenario), 0o600); err != nil {
		t.Fatal(err)
	}
	expect := func(wantCode int, want, stdin string, args ...string) {
		t.Helper()
		if code, output := runVerify(t, &env{ctx: t.Context()}, stdin, args...); code != wantCode || !strings.Contains(output, want) {
			t.Errorf("%v: exit code %d, want %d and %q in:\n%s", args, code, wantCode, want, output)
		}
	}
	expect(0, "case.json: same (steps: 1, events: 1)", "", file)
	expect(0, "case.want.jsonl: recorded", "", "--record", file)
	expect(failed, "exists already", "", "--record", file)
	const want = `{"step":1,"client":"main","event":"error","code":404,"text":"NOT_FOUND - no queue 'missing' in vhost '/'"}` + "\n"
	if got, err := os.ReadFile(strings.TrimSuffix(file, "json") + "want.jsonl"); string(got) != want {
		t.Errorf("recorded %s (%v), want %s", got, err, want)
	}

	expect(failed, "too close: a deadline is too near step 4", `{"version": 1, "steps": [
		{"op": "queue.declare", "queue": "q"},
		{"op": "basic.publish", "routing_key": "q", "properties": {"expiration": "100"}},
		{"op": "wait", "ms": 100},
		{"op": "basic.get", "queue": "q"}]}`, "-")
	expect(failed, "restarting the broker: exit status 3", `{"version": 1, "steps": [{"op": "broker.restart"}]}`, "--restart", "exit 3", "-")
}
