package scenario_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/amqplay/amqplay/conformance"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// file puts each step on a line of its own, so that step n is on line n+1.
func file(steps ...string) string {
	return "{\"version\": 1, \"steps\": [\n" + strings.Join(steps, ",\n") + "\n]}"
}

func parse(t testing.TB, steps ...string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Parse([]byte(file(steps...)))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

const wait = `{"op": "wait", "ms": 1}`

func TestFaultsNameTheirPlaceAndCause(t *testing.T) {
	for source, want := range map[string]string{
		" \n":                            "the file is empty",
		`[1]`:                            `this has no "version"`,
		`{"steps": []}`:                  `this has no "version"`,
		`{"version": "1", "steps": []}`:  `"version" must be a number from 1 to 2, not "1"`,
		`{"version": 3, "novelty": 1}`:   "format version 3, but this amqplay reads only up to 2",
		`{"version": 1}`:                 `the scenario has no "steps"`,
		"{\"version\": 1,\n\"step\":[]}": `line 2: unknown field "step"; did you mean "steps"?`,
		`{"version": 1, "steps": {}}`:    `"steps" must be a list in [ ]`,
		file(wait) + "x":                 "line 3: invalid JSON",
		file(wait)[:40]:                  "the file ends too early",

		file(wait + ","):                 "line 3: JSON does not allow a comma before ]",
		file(wait + "\n" + wait):         "line 3: a comma or colon is missing",
		file("// a note\n" + wait):       "line 2: JSON does not allow comments",
		file(`{“op”: “wait”}`):           "line 2: JSON needs straight double quotes",
		file(wait, "{\"op\": \"\xe9\"}"): "line 3: this is not UTF-8 text",

		file(wait, `{"ms": 1}`):                                           `line 3, step 2: the step has no "op"`,
		file(wait, `{"op": "basic.publsh"}`):                              `line 3, step 2: unknown op "basic.publsh"; did you mean "basic.publish"?`,
		file(`{"op": "publish"}`):                                         `did you mean "basic.publish"?`,
		file(`{"op": "queue.declare",` + "\n" + `"durabel": true}`):       `line 3, step 1: unknown queue.declare field "durabel"; did you mean "durable"?`,
		file(`{"op": "queue.declare", "Queue": "q"}`):                     `did you mean "queue"?`,
		file(`{"queue": "q", "op": "wait"}`):                              `unknown wait field "queue"`,
		file(`{"op": "wait", "ms": 1, "ms": 2}`):                          `"ms" appears twice`,
		file(`{"op": "wait", "ms": -1}`):                                  `"ms" must be a whole number, 0 or more, not -1`,
		file(`{"op": "wait", "ms": 18446744073709551615}`):                "a time may be at most 50 years",
		file(`{"op": "basic.publish", "priority": 1}`):                    `"priority" belongs inside "properties"`,
		file(`{"op": "queue.declare", "x-max-length": 1}`):                `"x-max-length" belongs inside "arguments"`,
		file(`{"op": "basic.publish", "properties": {"prio": 1}}`):        `unknown field "prio"`,
		file(`{"op": "basic.publish", "properties": {"priority": 256}}`):  "from 0 to 255, not 256",
		file(`{"op": "basic.publish", "properties": {"expiration": 20}}`): `"expiration" must be a string in quotes, not 20`,
		file(`{"op": "basic.publish", "generate": ["messageid"]}`):        `did you mean "message_id"?`,
		file(`{"op": "basic.publish", "body_base64": "!"}`):               "a string in base64",

		file(`{"op": "queue.declare", "arguments": {"a": 1, "a": 2}}`):                   `"a" appears twice`,
		file(`{"op": "queue.declare", "arguments": {"a": 99999999999999999999}}`):        "does not fit in 64 bits",
		file(`{"op": "queue.declare", "queue": "` + strings.Repeat("q", 256) + `"}`):     "line 2, step 1: queue is 256 bytes long, but AMQP allows 255",
		file(`{"op": "basic.publish", "id": "A"}`, `{"op": "basic.publish", "id": "A"}`): `line 3, step 2: the id "A" is already used by step 1`,
		file(`{"op": "worker.start", "rules": [{"then": "rejct"}]}`):                     `did you mean "reject"?`,
		file(`{"op": "worker.start", "rules": [{"then": "move"}]}`):                      `needs the queue in "to"`,
		file(`{"op": "producer.start", "count": 100001}`):                                "at most 100000 messages at one moment",
		file(`{"op": "producer.start", "vary": {"priority": [256]}}`):                    "from 0 to 255",
		file(`{"op": "basic.ack", "message": "A", "delivery_tag": 1}`):                   "not both",

		file(`{"op": "queue.declare", "arguments": {"a": ` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + `}}`): "nested more than 32 deep",
		strings.Repeat(" ", scenario.MaxFileSize+1): "larger than the limit of 32 MiB",
	} {
		_, err := scenario.Parse([]byte(source))
		if _, ok := errors.AsType[*scenario.Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q:\n got %v\nwant %s", source, err, want)
		}
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	clean := file(`{"op": "basic.publish", "body": "naïve 🐇"}`)
	want, _ := scenario.Parse([]byte(clean))
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, source := range map[string]string{"BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16} {
		got, err := scenario.Parse([]byte(source))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestNumbersKeepTheirType(t *testing.T) {
	s := parse(t, `{"op": "basic.publish", "properties": {"headers": {"long": 9007199254740993, "double": 2.0, "nested": [1e3]}}}`)
	want := sim.Table{"long": int64(9007199254740993), "double": 2.0, "nested": []any{1000.0}}
	if diff := cmp.Diff(want, roundTrip(t, s).Steps[0].Properties.Headers); diff != "" {
		t.Error(diff)
	}
}

func roundTrip(t testing.TB, s *scenario.Scenario) *scenario.Scenario {
	t.Helper()
	written, err := s.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	read, err := scenario.Parse(written)
	if err != nil {
		t.Fatalf("%v in\n%s", err, written)
	}
	return read
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	cases, err := conformance.Cases()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if diff := cmp.Diff(c.Scenario, roundTrip(t, c.Scenario)); diff != "" {
			t.Errorf("%s:\n%s", c.Name, diff)
		}
	}
}

// The files in testdata/v1 are what users have stored. They never change.
func TestVersion1FileStillPlaysTheSame(t *testing.T) {
	source, err := os.ReadFile("testdata/v1/everything.json")
	if err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile("testdata/v1/everything.want.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	s, err := scenario.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), transcript(t, roundTrip(t, s))); diff != "" {
		t.Error(diff)
	}
	if got := s.Positions[scenario.Node{Kind: scenario.QueueNode, Name: "jobs"}]; got != (scenario.Point{X: 400, Y: -20}) {
		t.Errorf("the queue's position is %v", got)
	}
}

func FuzzParse(f *testing.F) {
	seed, err := os.ReadFile("testdata/v1/everything.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := scenario.Parse(data)
		if err != nil {
			return
		}
		r := roundTrip(t, s).Start(scenario.Options{})
		for range 200 {
			if r.Do() != nil {
				break
			}
		}
	})
}
