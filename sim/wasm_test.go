//go:build integration

package sim_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/amqplay/amqplay/conformance/generate"
	"github.com/amqplay/amqplay/sim/scenario"
)

// The test builds itself for the browser, and runs there too, under Node.
func TestEventsAreTheSameInWasm(t *testing.T) {
	var digests []string
	for seed := range uint64(50) {
		sum := sha256.New()
		s := generate.Seeded(seed, generate.Options{Races: true, Restarts: seed%2 == 0})
		check(s.Play(scenario.Options{OnEvent: func(e *scenario.Event) { fmt.Fprintln(sum, describe(e)) }}))
		digests = append(digests, fmt.Sprintf("seed %d: %x", seed, sum.Sum(nil)))
	}
	if runtime.GOARCH == "wasm" {
		fmt.Println(strings.Join(digests, "\n"))
		return
	}

	run := func(env []string, name string, args ...string) string {
		command := exec.CommandContext(t.Context(), name, args...)
		command.Env = env
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	binary := filepath.Join(t.TempDir(), "sim.wasm")
	run(append(os.Environ(), "GOOS=js", "GOARCH=wasm"), "go", "test", "-c", "-tags", "integration", "-o", binary)
	node := filepath.Join(run(nil, "go", "env", "GOROOT"), "lib", "wasm", "go_js_wasm_exec")
	output := run([]string{"PATH=" + os.Getenv("PATH")}, node, binary, "-test.run", t.Name()) // wasm has room for few variables
	for _, digest := range digests {
		if !strings.Contains(output, digest) {
			t.Errorf("wasm does not give %s", digest)
		}
	}
}
