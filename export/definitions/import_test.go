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

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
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
	s, notes, err = file.Scenario(vhost)
	if err != nil {
		t.Fatal(err)
	}
	marshalled, err := s.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return s, string(marshalled), notes
}

func expectSteps(t *testing.T, text, want string) {
	t.Helper()
	_, steps, _ := strings.Cut(text, `"steps":[`)
	if diff := cmp.Diff(want, steps); diff != "" {
		t.Error(diff)
	}
}

func TestImportKeepsWhatCanBeSimulated(t *testing.T) {
	s, text, _ := load(t, fixture(t, "broker.json"), "shop")
	want := `
  {"op":"policy.set","name":"ha","pattern":"^(?!amq\\.).*","apply_to":"all","definition":{"message-ttl":60000}},
  {"op":"policy.set","name":"safe","pattern":"^safe","apply_to":"all","definition":{"dead-letter-exchange":"events","dead-letter-strategy":"at-least-once","overflow":"reject-publish"}},
  {"op":"policy.set","name":"cap","pattern":"^orders","apply_to":"queues","priority":1,"definition":{"max-length-bytes":5000000000},"operator":true},
  {"op":"exchange.declare","exchange":"events","type":"topic","durable":true},
  {"op":"exchange.declare","exchange":"later","type":"direct","durable":true},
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
	expectSteps(t, text, want)
	if s.DefaultQueueType != sim.Quorum {
		t.Errorf("the default type is %q", s.DefaultQueueType)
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
	s, text, notes := load(t, fixture(t, "broker.json"), "shop")
	want := []string{
		`policy "ha" mirrors`, `policy "only-ha" mirrors`, `policy "only-ha" is left out`, `policy "behind" is left out`,
		`"federation-upstream-set" of the policy "safe"`,
		`"x-delayed-message"`, `"x-consistent-hash"`, `"safe", the argument "upstream"`, `"x-max-priority" of the queue "safe"`,
		`"audit" has the type "stream"`, `"amq.gen-abc" is left out`, `1 more, "destination_type" is missing`,
		`from "amq.match" to "orders"`, `no queue "gone"`,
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

// The parent package shows that a real broker loads the file like this.
func TestSlipsAreReadAsTheBrokerReadsThemAndNoted(t *testing.T) {
	_, text, notes := load(t, fixture(t, "slips.json"), "/")
	expectSteps(t, text, `
  {"op":"policy.set","name":"twice","pattern":"mail\\.(?!ping)","apply_to":"all","definition":{"max-length":2}},
  {"op":"exchange.declare","exchange":"x","type":"fanout","durable":true},
  {"op":"queue.declare","queue":"mail.out","durable":true},
  {"op":"queue.declare","queue":"mail.ping","durable":true},
  {"op":"queue.declare","queue":"own","durable":true},
  {"op":"queue.bind","queue":"mail.out","exchange":"x"},
  {"op":"queue.bind","queue":"mail.ping","exchange":"x"}
]}
`)
	want := []string{
		`In the file, "Queues" is ignored, as it is by RabbitMQ.`,
		`In the file, a second "queues" is ignored, as RabbitMQ takes the first.`,
		`The policy "twice" is in the file twice. The last counts.`,
		`In the policy "twice", "apply_to" is ignored, as it is by RabbitMQ, which reads "apply-to".`,
		`The operator policy "idle" is left out: without "apply-to", RabbitMQ applies it to nothing.`,
		`In the exchange "x", "Durable" is ignored, as it is by RabbitMQ, which reads "durable".`,
		`In the exchange "x", "autoDelete" is ignored, as it is by RabbitMQ, which reads "auto_delete".`,
		`In the queue "mail.out" and 1 more, "args" is ignored, as it is by RabbitMQ, which reads "arguments".`,
		`In the queue "mail.out", "type": "quorum" is ignored, as RabbitMQ loads only the argument x-queue-type, so the type is classic.`,
		`In the queue "mail.ping", a second "durable" is ignored, as RabbitMQ takes the first.`,
		`In the queue "own", "exclusive" only keeps the default type from applying, as RabbitMQ loads no queue as exclusive.`,
		`In the binding from "amq.topic" to "own", "routingKey" is ignored, as it is by RabbitMQ, which reads "routing_key".`,
		`The binding from "amq.topic" to "own" is left out: without "routing_key", RabbitMQ routes nothing along it, not even the empty key.`,
		`The binding from "amq.direct" to "own" is left out: without "routing_key", RabbitMQ routes nothing along it, not even the empty key.`,
		`The binding from "" to "own" with the key "alias" is left out: the default exchange routes only by a queue's name.`,
	}
	if diff := cmp.Diff(want, notes); diff != "" {
		t.Error(diff)
	}
}

func TestQueueTypes(t *testing.T) {
	const quorumByDefault = `"metadata": {"default_queue_type": "quorum"}`
	for _, c := range []struct{ vhost, queue, want, note string }{
		{`"tags": []`, `"type": "quorum"`, sim.Classic, `"type": "quorum" is ignored`},
		{`"tags": []`, `"type": "quorum", "arguments": {"x-queue-type": "quorum"}`, sim.Quorum, ""},
		{`"default_queue_type": "quorum"`, `"durable": true`, sim.Classic, `"default_queue_type" is ignored`},
		{quorumByDefault, `"type": "classic"`, sim.Quorum, `"type": "classic" is ignored`},
		{quorumByDefault, `"exclusive": true`, sim.Classic, `"exclusive"`},
		{quorumByDefault, `"durable": false`, sim.Classic, ""},
	} {
		s, text, notes := load(t, `{"vhosts": [{"name": "v", `+c.vhost+`}], "queues": [{"name": "q", "vhost": "v", `+c.queue+`}]}`, "v")
		var got any
		err := s.Play(scenario.Options{OnEvent: func(e *scenario.Event) {
			if e.Kind == sim.QueueDeclared {
				got = e.Settings[sim.QueueTypeArg]
			}
		}})
		if err != nil || got != c.want || (notes == nil) != (c.note == "") || !strings.Contains(strings.Join(notes, ""), c.note) {
			t.Errorf("%s with %s gives %v (%v):\n%s", c.vhost, c.queue, got, err, text)
		}
	}
}

func TestFilesSavedOnWindowsReadTheSame(t *testing.T) {
	_, want, _ := load(t, fixture(t, "broker.json"), "shop")
	crlf := strings.ReplaceAll(fixture(t, "broker.json"), "\n", "\r\n")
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
	const unused = `"vhosts": [{"name": "/"}, {"name": "shop"}], "exchanges": [{"name": "amq.rabbitmq.log", "vhost": "/", "type": "topic"}]`
	for data, want := range map[string][]string{
		fixture(t, "broker.json"): {"/", "shop"},
		`{` + unused + `}`:        {"/", "shop"},
		`{` + unused + `, "queues": [{"name": "q", "vhost": "shop"}]}`:              {"shop"},
		`{"original_vhost_name": "one", "queues": [{"name": "q"}]}`:                 {"one"},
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
	if s, _, _ := load(t, `{`+unused+`, "queues": [{"name": "q", "vhost": "shop"}]}`, "/"); len(s.Steps) > 0 {
		t.Errorf("the empty virtual host gives %+v", s.Steps)
	}
	if s, _, _ := load(t, `{"queues": [{"name": "q"}], "default_queue_type": "undefined"}`, "any"); len(s.Steps) != 1 {
		t.Errorf("a file that names no virtual host gives %+v", s.Steps)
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
		`{"queues": [{"name": "q", "arguments": {"x-expires": 99999999999999999999}}]}`: `"x-expires": it holds a number that does not fit`,
		`{"queues": [{"Name": "q"}]}`:                                                      `it has no "name"`,
		`{"queues": [{"name": "q", "durable": null}]}`:                                     `"durable" must be true or false, but is a JSON null`,
		`{"policies": [{"name": "p", "pattern": "", "priority": 1.5}]}`:                    `"priority" must be a whole number`,
		`{"bindings": [{"destination": "q"}]}`:                                             `it has no "source"`,
		`{"bindings": [{"source": "x", "destination": "q", "destination_type": "Queue"}]}`: `must be "queue" or "exchange"`,
		`{"policies": [{"name": "p", "definition": {"max-length": 1}}]}`:                   `it has no "pattern"`,
		`{"parameters": [{"name": "p", "component": "operator_policy"}]}`:                  `in its "value": it has no "pattern"`,
	} {
		if _, err := definitions.Read([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", data, err, want)
		}
	}
}
