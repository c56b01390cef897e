package definitions_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/amqplay/amqplay/export/definitions"
)

// everything returns all that an import says of a file.
func everything(data string) string {
	file, err := definitions.Read([]byte(data))
	if err != nil {
		return err.Error()
	}
	said := file.VHosts()
	for _, name := range append(file.VHosts(), "missing") {
		s, notes, err := file.Scenario(name)
		if err != nil {
			said = append(said, err.Error())
			continue
		}
		text, _ := json.Marshal(s)
		said = append(append(said, notes...), string(text))
	}
	return strings.Join(said, "\n")
}

// Each $ stands for a string.
var (
	placesWithoutEffect = []string{
		`{"queues": [{"name": "q", "arguments": {"x-sink": $, "list": [{"a": $}]}, "other": $}]}`,
		`{"queues": [{"name": "q", "arguments": $}]}`,
		`{"queues": [{"name": "q", "durable": $}]}`,
		`{"exchanges": [{"name": "x", "type": "direct", "arguments": {"from": $}}]}`,
		`{"policies": [{"name": "p", "pattern": "", "definition": {"upstream": $, "ha-params": [$], "max-length": 1}}]}`,
		`{"parameters": [{"component": "shovel", "name": "s", "value": {"src-uri": $}}], "users": [{"name": $, "password": $}]}`,
		`{"vhosts": [{"name": "v", "description": $, "metadata": {"description": $}}], "description": $}`,
		`{"bindings": [{"source": "amq.topic", "destination": "amq.direct", "destination_type": "exchange", "routing_key": "", "arguments": {"a": $}}]}`,
		`{"bindings": [{"source": "amq.match", "destination": "amq.direct", "destination_type": "exchange", "arguments": {"x-a": $}}]}`,
		`{"bindings": [{"source": "amq.match", "destination": "amq.direct", "destination_type": "exchange", "arguments": {"Api-Key": [$]}}]}`,
	}
	placesWithEffect = []string{
		`{"queues": [{"name": $, "type": $, $: 1, "arguments": {$: 1, "x-dead-letter-exchange": $, "x-dead-letter-routing-key": $}}], $: 1}`,
		`{"queues": [{"name": $, "durable": false, "arguments": {"x-queue-type": "quorum"}}, {"name": "q", "arguments": {"x-queue-type": $}}]}`,
		`{"queues": [{"name": "q", "arguments": {"x-queue-mode": $, "x-consumer-timeout": $}}]}`,
		`{"queues": [{"name": "q", "arguments": {$: 1e999}}]}`,
		`{"exchanges": [{"name": $, "type": $, "arguments": {"alternate-exchange": $}}]}`,
		`{"policies": [{"name": $, "pattern": "", "definition": {"dead-letter-routing-key": $, "max-length": $, $: 1}}]}`,
		`{"policies": [{"name": "p", "pattern": $, "definition": {"max-length": 1}}]}`,
		`{"policies": [{"name": "p", "pattern": "", "apply-to": $, "definition": {"max-length": 1}}]}`,
		`{"parameters": [{"component": $, "name": $}]}`,
		`{"vhosts": [{"name": $, "default_queue_type": "quorum", "metadata": {"default_queue_type": $}}, {"name": "b"}]}`,
		`{"original_vhost_name": $, "queues": []}`,
		`{"bindings": [{"source": $, "destination": $, "routing_key": $}]}`,
		`{"bindings": [{"source": "amq.match", "destination": "amq.direct", "destination_type": "exchange", "routing_key": $, "arguments": {$: {"a": [$]}}}]}`,
		`{"bindings": [{"source": "amq.match", "destination": "amq.direct", "destination_type": "exchange", "arguments": {"x-match": $}}]}`,
	}
)

func expectNoLeak(t *testing.T, places []string, text string) {
	t.Helper()
	quoted, _ := json.Marshal(text)
	for _, place := range places {
		data := strings.ReplaceAll(place, "$", string(quoted))
		if !json.Valid([]byte(data)) {
			t.Fatalf("%s is not JSON", data)
		}
		// The broker's complaints write some texts as lists of their bytes.
		if said := everything(data); strings.Contains(said, "SECRET") || strings.Contains(strings.ReplaceAll(said, " ", ""), "83,69,67") {
			t.Errorf("%s gives:\n%s", data, said)
		}
	}
}

func TestWhatHasNoEffectIsNeverCopied(t *testing.T) {
	expectNoLeak(t, placesWithoutEffect, "SECRET")
}

func TestNoCredentialIsCopiedFromAnywhere(t *testing.T) {
	for _, text := range []string{
		"amqp://ann:SECRET@host/", "HTTPS://SECRET@host", "redis://:SECRET@host", "https://ann:SECRET a/b@c.SECRET€@host/",
		"see https://docs or s3://ann:SECRET@host", "ann:SECRET@host", "jdbc:oracle:thin:ann/SECRET@host",
		"jdbc:postgresql://db/app?user=ann&password=SECRET", "https://blobs.example/a?sig=SECRET", "https://host/#access_token=SECRET",
		"https://hooks.example/services/T0/B0/aSECRETaaaaaaaaaaaaaaaa1", "amqp%3A%2F%2Fann%3ASECRET%40host",
		"Server=db;Pwd=SECRET;", "AccountKey=SECRET==", `{"password": "SECRET"}`, "Bearer SECRET", "eyJhbGci.eyJzdWIi.SECRET",
	} {
		expectNoLeak(t, placesWithEffect, text)
	}
}

func TestOrdinaryNamesAndKeysAreKept(t *testing.T) {
	for _, text := range []string{
		"amqp://eu-broker/", "https://schemas.example/orders/v2", "https://a.#.b", "urn:message:Shop:OrderPlaced", "auth:token:refresh",
		"password.reset", "celery@worker-1.pidbox", "zone=eu", "hidden-1",
	} {
		s, _, notes := load(t, strings.ReplaceAll(`{"queues": [{"name": "$"}], "policies": [{"name": "p", "pattern": "^(?:https?|amqp)://(?!x)", "definition": {"max-length": 1}}],
			"bindings": [{"source": "amq.match", "destination": "$", "destination_type": "queue", "routing_key": "$", "arguments": {"origin": "$"}}]}`, "$", text), "/")
		if b := s.Steps[2]; notes != nil || b.Queue != text || b.RoutingKey != text || b.Arguments["origin"] != text {
			t.Errorf("%q gives %+v, with %q", text, b, notes)
		}
	}
}

// The parent package shows that these steps route as the file does on a real broker.
func TestCredentialsAreReplacedAlikeEverywhere(t *testing.T) {
	_, text, notes := load(t, fixture(t, "secrets.json"), "/")
	expectSteps(t, text, `
  {"op":"policy.set","name":"by-secret","pattern":"^(to-amqp://hidden-2@eu)$","apply_to":"all","priority":2,"definition":{"max-length":0}},
  {"op":"policy.set","name":"by-shape","pattern":"^(to-amqp://hidden-3@eu)$","apply_to":"all","priority":1,"definition":{"max-length":1}},
  {"op":"policy.set","name":"plain","pattern":"^(?:to|by)-","apply_to":"all","definition":{"max-length":50}},
  {"op":"exchange.declare","exchange":"hooks?token=hidden-1","type":"topic","durable":true},
  {"op":"exchange.declare","exchange":"front","type":"direct","durable":true,"arguments":{"alternate-exchange":"hooks?token=hidden-1"}},
  {"op":"queue.declare","queue":"to-amqp://hidden-2@eu","durable":true},
  {"op":"queue.declare","queue":"to-amqp://hidden-3@eu","durable":true},
  {"op":"queue.declare","queue":"to-amqp://hidden-4@eu","durable":true},
  {"op":"queue.declare","queue":"by-key","durable":true},
  {"op":"queue.declare","queue":"by-tail","durable":true},
  {"op":"queue.declare","queue":"by-stars","durable":true},
  {"op":"queue.declare","queue":"by-origin","durable":true},
  {"op":"queue.declare","queue":"by-token","durable":true},
  {"op":"queue.declare","queue":"by-number","durable":true},
  {"op":"queue.declare","queue":"by-none","durable":true},
  {"op":"queue.declare","queue":"by-all","durable":true},
  {"op":"queue.bind","queue":"to-amqp://hidden-2@eu","exchange":"front","routing_key":"amqp://hidden-5@eu"},
  {"op":"queue.bind","queue":"to-amqp://hidden-3@eu","exchange":"front","routing_key":"amqp://hidden-5@eu"},
  {"op":"queue.bind","queue":"to-amqp://hidden-3@eu","exchange":"front","routing_key":"amqp://hidden-6@eu"},
  {"op":"queue.bind","queue":"to-amqp://hidden-4@eu","exchange":"front","routing_key":"amqp://hidden-7@eu"},
  {"op":"queue.bind","queue":"by-key","exchange":"hooks?token=hidden-1","routing_key":"https://hooks/t?hidden-8.hidden-9"},
  {"op":"queue.bind","queue":"by-tail","exchange":"hooks?token=hidden-1","routing_key":"#.hidden-9"},
  {"op":"queue.bind","queue":"by-stars","exchange":"hooks?token=hidden-1","routing_key":"https://hooks/t?hidden-8.*"},
  {"op":"queue.bind","queue":"by-origin","exchange":"amq.match","arguments":{"origin":"amqp://hidden-5@eu"}},
  {"op":"queue.bind","queue":"by-token","exchange":"amq.match","arguments":{"token":"hidden-10","x-api-key":"hidden-11","x-match":"any-with-x"}},
  {"op":"queue.bind","queue":"by-number","exchange":"amq.match","arguments":{"token":"hidden-12"}},
  {"op":"queue.bind","queue":"by-none","exchange":"amq.match","arguments":{"x-match":"any"}},
  {"op":"queue.bind","queue":"by-all","exchange":"amq.match"}
]}
`)
	if said := text + strings.Join(notes, ""); strings.Contains(said, "SECRET") || !strings.Contains(said, "looks like a credential") {
		t.Error(said)
	}
}
