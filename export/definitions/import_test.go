package definitions_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/amqplay/amqplay/export/definitions"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

func broker(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("testdata/broker.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func load(t *testing.T, data, vhost string) (s *scenario.Scenario, text string, notes []string) {
	t.Helper()
	file, err := definitions.Read([]byte(data))
	if err != nil {
		t.Fatal(err)
	}
	if s, notes, err = file.Scenario(vhost); err != nil {
		t.Fatal(err)
	}
	marshalled, err := s.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return s, string(marshalled), notes
}

func TestImportKeepsWhatCanBeSimulated(t *testing.T) {
	s, text, _ := load(t, broker(t), "shop")
	want := `
  {"op":"policy.set","name":"cap","pattern":"^orders","apply_to":"queues","priority":1,"definition":{"max-length-bytes":5000000000},"operator":true},
  {"op":"policy.set","name":"ha","pattern":"^(?!amq\\.).*","apply_to":"all","definition":{"message-ttl":60000}},
  {"op":"policy.set","name":"safe","pattern":"^safe","apply_to":"all","definition":{"dead-letter-exchange":"events","dead-letter-strategy":"at-most-once","overflow":"reject-publish"}},
  {"op":"exchange.declare","exchange":"events","type":"topic","durable":true},
  {"op":"exchange.declare","exchange":"later","type":"direct","durable":true,"arguments":{"x-delayed-type":"direct"}},
  {"op":"exchange.declare","exchange":"shards","type":"fanout","durable":true},
  {"op":"queue.declare","queue":"orders","durable":true,"arguments":{"x-queue-type":"quorum"}},
  {"op":"queue.declare","queue":"safe","durable":true,"arguments":{"x-delivery-limit":3,"x-queue-type":"quorum"}},
  {"op":"queue.declare","queue":"café","durable":true,"arguments":{"x-max-priority":5,"x-queue-type":"classic"}},
  {"op":"queue.declare","queue":"scratch","auto_delete":true},
  {"op":"queue.declare","queue":"audit","durable":true,"arguments":{"x-queue-type":"classic"}},
  {"op":"queue.bind","queue":"audit","exchange":"events","routing_key":"#"},
  {"op":"exchange.bind","destination":"events","source":"amq.topic","routing_key":"#"},
  {"op":"queue.bind","queue":"orders","exchange":"later","routing_key":"order"}
]}
`
	_, steps, _ := strings.Cut(text, `"steps":[`)
	if diff := cmp.Diff(want, steps); diff != "" || s.DefaultQueueType != sim.Quorum {
		t.Error(s.DefaultQueueType, diff)
	}

	var reached []string
	s.Steps = append(s.Steps, scenario.Step{Op: scenario.Publish, Exchange: "amq.topic", RoutingKey: "a.b"})
	err := s.Play(scenario.Options{OnEvent: func(e *scenario.Event) {
		if e.Err != nil {
			t.Error(e.Err)
		} else if e.Kind == sim.Enqueued {
			reached = append(reached, e.Queue)
		}
	}})
	if err != nil || !slices.Equal(reached, []string{"audit"}) {
		t.Errorf("a test message reached %q (%v)", reached, err)
	}
}

func TestImportListsTheRestAndKeepsNoSecret(t *testing.T) {
	s, text, notes := load(t, broker(t), "shop")
	want := []string{
		`policy "ha" mirrors`, `policy "only-ha" mirrors`, `policy "only-ha" is left out`, `policy "behind" is left out`,
		`policy "safe" asks for at-least-once`, `"federation-upstream-set" of the policy "safe"`,
		`"x-delayed-message"`, `"x-consistent-hash"`, `"upstream" of the queue "safe"`, `"x-max-priority" of the queue "safe"`,
		`"audit" has the type "stream"`, `"amq.gen-abc" is left out`, `from "amq.match" to "orders"`, `no queue "gone"`,
		`shovel parameter "to-eu"`, "permissions, users",
	}
	if len(notes) != len(want) {
		t.Fatalf("the notes are:\n%s", strings.Join(notes, "\n"))
	}
	for i, note := range notes {
		if !strings.Contains(note, want[i]) || !strings.Contains(s.Description, note) {
			t.Errorf("%q should mention %s, and be in the description", note, want[i])
		}
	}
	if strings.Contains(text, "SECRET") || strings.Contains(text, ".invalid") {
		t.Errorf("the scenario holds a secret:\n%s", text)
	}
}

func TestTheBrokersOwnExchangesNeedNoNote(t *testing.T) {
	s, _, notes := load(t, `{"exchanges": [{"name": "amq.rabbitmq.log", "type": "topic"}, {"name": "amq.topic", "type": "topic"}]}`, "/")
	if len(s.Steps) > 0 || notes != nil {
		t.Errorf("the steps are %v, and the notes %q", s.Steps, notes)
	}
}

func TestNoURIWithAPasswordIsKept(t *testing.T) {
	for _, value := range []string{
		`"AMQP://SECRET"`, `"HTTPS://ann:SECRET@host"`, `"s3://ann:SECRET@host"`,
		`["https://docs", "https://ann:SECRET@host"]`, `"see https://docs or redis://:SECRET@host"`,
	} {
		_, text, notes := load(t, `{"queues": [{"name": "q", "arguments": {"from": `+value+`, "help": "https://docs"}}]}`, "/")
		if strings.Contains(text, "SECRET") || !strings.Contains(text, `"help":"https://docs"`) || len(notes) != 1 {
			t.Errorf("%s gives:\n%s", value, text)
		}
	}
}

func TestFilesSavedOnWindowsReadTheSame(t *testing.T) {
	_, want, _ := load(t, broker(t), "shop")
	crlf := strings.ReplaceAll(broker(t), "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	for _, data := range []string{"\ufeff" + crlf, utf16} {
		if _, got, _ := load(t, data, "shop"); got != want || !definitions.Is([]byte(data)) {
			t.Errorf("a file that starts with %q gives:\n%s", data[:4], got)
		}
	}
}

func TestVHosts(t *testing.T) {
	for data, want := range map[string][]string{
		broker(t):        {"/", "shop"},
		`{"queues": []}`: {"/"},
		`{"queues": [{"name": "q"}], "default_queue_type": "undefined"}`:            {"/"},
		`{"queues": [{"name": "q"}], "exchanges": [{"name": "x", "vhost": "one"}]}`: {"one"},
	} {
		file, err := definitions.Read([]byte(data))
		if err != nil {
			t.Fatal(err)
		}
		if got := file.VHosts(); !slices.Equal(got, want) {
			t.Errorf("%.60s has %q, want %q", data, got, want)
		}
		if _, _, err := file.Scenario("missing"); err == nil || !strings.Contains(err.Error(), want[0]) {
			t.Errorf("a missing virtual host gives %v", err)
		}
	}
	s, _, _ := load(t, `{"metadata": {"default_queue_type": "quorum"}, "queues": [{"name": "q"}]}`, "/")
	if s.Steps[0].Arguments[sim.QueueTypeArg] != sim.Quorum {
		t.Errorf("the export of one virtual host gives %+v", s.Steps[0])
	}
}

func TestIs(t *testing.T) {
	for data, want := range map[string]bool{
		`{"description": "", "queues": [`: true, `{"version": 1, "steps": [], "queues": []}`: false, `["queues"]`: false, ``: false,
	} {
		if definitions.Is([]byte(data)) != want {
			t.Errorf("Is(%s) should be %t", data, want)
		}
	}
}

func TestFaultsNameTheirPlaceAndCause(t *testing.T) {
	for data, want := range map[string]string{
		" ":                           "the file is empty",
		"{\n\"queues\": [\n{},\n]}":   "line 4: invalid JSON",
		"{\"queues\":\n\"caf\xe9\"}":  "line 2: this is not UTF-8",
		`{"version": 1, "steps": []}`: "not a broker's definitions.json",
		"{\n\"queues\": {}}":          `line 2: "queues" must be a list`,
		"{\"queues\": [\n{}]}":        `line 2: item 1 of "queues": it has no "name"`,
		"{\"bindings\": [\n\n{}]}":    `line 3: item 1 of "bindings": it has no "destination"`,
		`{"exchanges": ["x"]}`:        `it must be an object`,
		`{"policies": [{"name": 1}]}`: `"name" must be a string`,
		"{\"queues\": [{\"name\": \"a\"},\n{\"name\": \"b\", \"durable\": \"yes\"}]}":   `line 2: item 2 of "queues": "durable" must be true or false`,
		`{"queues": [{"name": "q", "arguments": {"x-expires": 99999999999999999999}}]}`: `"x-expires": 99999999999999999999 does not fit`,
	} {
		if _, err := definitions.Read([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", data, err, want)
		}
	}
}
