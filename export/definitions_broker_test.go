//go:build integration

package export_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/amqplay/amqplay/export"
	"github.com/amqplay/amqplay/export/definitions"
)

// entries returns what a definitions.json declares in a virtual host, in an order of its own.
func entries(t *testing.T, data, vhost string) []string {
	t.Helper()
	s, _, err := must(definitions.Read([]byte(data))).Scenario(vhost)
	if err != nil {
		t.Fatal(err)
	}
	steps := strings.Split(strings.ReplaceAll(string(must(s.Marshal())), ",\n", "\n"), "\n")[1:]
	slices.Sort(steps)
	return steps
}

func TestDefinitionsGoThroughTheBrokerUnchanged(t *testing.T) {
	rich := sample{"rich", parse(`
		{"op": "exchange.declare", "exchange": "a", "type": "headers", "durable": true, "internal": true, "arguments": {"alternate-exchange": "b"}},
		{"op": "exchange.declare", "exchange": "b", "type": "topic", "auto_delete": true},
		{"op": "queue.declare", "queue": "transient", "auto_delete": true, "arguments": {"x-max-length-bytes": 5000000000}},
		{"op": "exchange.bind", "source": "amq.topic", "destination": "a", "routing_key": "#"},
		{"op": "queue.bind", "exchange": "a", "queue": "transient", "arguments": {"x-match": "any", "n": 1, "f": 1.5, "b": true, "l": ["x"]}},
		{"op": "policy.set", "name": "p", "pattern": "^(?!amq\\.)", "priority": 3, "definition": {"message-ttl": 4000000000}},
		{"op": "policy.set", "name": "p", "operator": true, "pattern": "^t", "apply_to": "queues", "definition": {"max-length": 9}}`)}
	sideBySide(t, 2, append(patternSamples(), hostile(), rich), func(t *testing.T, s sample) {
		t.Helper()
		v, out := newVHost(t), generate(t, "definitions", s).Files[0].Content
		v.api(http.MethodPost, "definitions/"+v.name, out)
		back := v.api(http.MethodGet, "definitions/"+v.name, "")
		if diff := cmp.Diff(entries(t, out, "/"), entries(t, back, must(definitions.Read([]byte(back))).VHosts()[0])); diff != "" {
			t.Error(diff)
		}
	})

	t.Run("with rabbitmqctl", func(t *testing.T) {
		v, dir, ctl := newVHost(t), t.TempDir(), os.Getenv("AMQPLAY_RABBITMQCTL")
		out := strings.ReplaceAll(generate(t, "definitions", rich).Files[0].Content, `"vhost": "/"`, `"vhost": "`+v.name+`"`)
		out = strings.ReplaceAll(out, `"internal": true`, `"internal": false`) // rabbitmqctl exports no internal exchange
		write(t, dir, export.File{Name: "out.json", Content: out})
		runTool(t, dir, "sh", "-c", `"$0" import_definitions < out.json`, ctl)
		var diff string
		importing := &process{} // the broker goes on after the command has ended
		importing.await(func() bool {
			runTool(t, dir, "sh", "-c", `"$0" export_definitions - > back.json`, ctl)
			diff = cmp.Diff(entries(t, out, v.name), entries(t, string(must(os.ReadFile(filepath.Join(dir, "back.json")))), v.name))
			return diff == ""
		})
		if diff != "" {
			t.Error(diff)
		}
	})
}
