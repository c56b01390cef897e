package form_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/conformance"
	"github.com/amqplay/amqplay/patterns"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/scenario/scenariotest"
)

func TestTypingWhatAFormHoldsChangesNothing(t *testing.T) {
	cases, err := conformance.Cases()
	if err != nil {
		t.Fatal(err)
	}
	all, err := patterns.All()
	if err != nil {
		t.Fatal(err)
	}
	steps := []scenario.Step{{Op: scenario.Publish, BodyBase64: []byte{0xff}}}
	for _, c := range cases {
		steps = append(steps, c.Scenario.Steps...)
	}
	for _, s := range scenariotest.Generated(t, 20) {
		steps = append(steps, s.Steps...)
	}
	for _, p := range all {
		steps = append(steps, p.Steps...)
	}
	for _, step := range steps {
		if step.Defines().Kind == "" {
			continue
		}
		f, retyped := form.New(step, nil), form.Draft{}
		for _, field := range f.Fields {
			retyped[field.Name] = f.Entry(nil, field.Name)
		}
		// No text holds a binary body, and typing an expiration with a unit mends it.
		if step.BodyBase64 != nil {
			delete(retyped, "body")
		}
		if strings.Trim(step.Properties.Expiration, "0123456789") != "" {
			delete(retyped, "expiration")
		}
		got, faults := f.Step(retyped)
		if diff := cmp.Diff(step, got, cmpopts.EquateEmpty()); diff != "" || len(faults) > 0 {
			t.Fatalf("%v\n%s", faults, diff)
		}
	}
}

func TestEveryFieldHasHelpAndEveryPropertyAField(t *testing.T) {
	for _, op := range scenario.Ops() {
		if step := (scenario.Step{Op: op}); step.Defines().Kind != "" {
			for _, f := range form.New(step, nil).Fields {
				if f.Help == "" {
					t.Errorf("%s of %s has no help", f.Name, op)
				}
			}
		}
	}
	for _, name := range scenario.PropertyNames() {
		if !form.New(scenario.Step{Op: scenario.Publish}, nil).Has(name) {
			t.Errorf("the publish form lacks %s", name)
		}
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]int64{
		"2000": 2000, "2s": 2000, " 1.5 min ": 90_000, "0.1 S": 100, "2 hours": 7_200_000, "250ms": 250, "1d": 86_400_000,
		"": -1, "s": -1, "2.000": -1, "2,000": -1, "-1s": -1, "0.5ms": -1, "2 weeks": -1, "1e3": -1,
	} {
		if got, ok := form.ParseDuration(text); ok != (want >= 0) || ok && got != want {
			t.Errorf("%q: %d, %t", text, got, ok)
		}
	}
}

func TestTypedHeadersAndUnits(t *testing.T) {
	step, faults := form.New(scenario.Step{Op: scenario.Publish}, nil).Step(form.Draft{
		"expiration": {Text: "2s"},
		"headers": {Rows: []form.Row{
			{"s", "longstr", "1"}, {"n", "long", " 1"}, {"f", "double", "1"}, {"b", "bool", "true"}, {"v", "void", ""}, {"a", "array", `["x"]`}, {},
		}},
	})
	want := sim.Properties{Expiration: "2000", Headers: sim.Table{"s": "1", "n": int64(1), "f": 1.0, "b": true, "v": nil, "a": []any{"x"}}}
	if diff := cmp.Diff(want, step.Properties); diff != "" || len(faults) > 0 {
		t.Errorf("%v\n%s", faults, diff)
	}
}

func TestFaultsStayWithTheirField(t *testing.T) {
	base := scenario.Step{Op: scenario.ProducerStart, Properties: sim.Properties{Priority: 3}}
	step, faults := form.New(base, nil).Step(form.Draft{
		"priority":      {Text: "256"},
		"every_ms":      {Text: "soon"},
		"vary.priority": {Text: "1, high"},
		"routing_key":   {Text: strings.Repeat("k", 256)},
		"expiration":    {Text: "soon"}, // the broker refuses this one, in its own words
		"headers":       {Rows: []form.Row{{"n", "long", "1.5"}}},
	})
	want := map[string]string{
		"priority": "from 0 to 255", "every_ms": "such as 2s", "vary.priority": `"high"`, "routing_key": "AMQP allows 255", "headers": "a whole number",
	}
	for name, cause := range want {
		if faults[name] == nil || !strings.Contains(faults[name].Error(), cause) || len(faults) != len(want) {
			t.Errorf("%s, one of %d: %v", name, len(faults), faults[name])
		}
	}
	base.Properties.Expiration = "soon"
	if diff := cmp.Diff(base, step); diff != "" {
		t.Errorf("a field with a fault has changed the step:\n%s", diff)
	}
}

var everyType = sim.Table{
	"a": int8(-1), "b": uint8(200), "c": int16(-300), "d": uint16(60000), "e": int32(7), "f": uint32(4e9), "g": int64(1), "h": float32(0.1), "i": 2.0,
	"j": sim.Decimal{Scale: 3, Value: 50}, "k": time.Unix(1e9, 0).UTC(), "l": []byte{0, 255}, "m": nil, "n": true, "o": "text", "p": []byte{},
	"q": []any{int32(1), sim.Table{"$int8": "not a tag"}}, "r": sim.Table{"inner": uint8(1)},
}

func TestEveryTypeCanBeTypedAsItIsShown(t *testing.T) {
	rows := form.New(scenario.Step{Op: scenario.Publish, Properties: sim.Properties{Headers: everyType}}, nil).Entry(nil, "headers").Rows
	if got, err := form.TableOf(rows); err != nil || sim.EncodeValue(got) != sim.EncodeValue(everyType) {
		t.Errorf("%v\n got %s\nwant %s", err, sim.EncodeValue(got), sim.EncodeValue(everyType))
	}
	for _, row := range []form.Row{{Type: "byte", Value: "200"}, {Type: "decimal", Value: "-1"}, {Type: "binary", Value: "?"}, {Type: "timestamp", Value: "noon"}} {
		row.Name = "x"
		if _, err := form.TableOf([]form.Row{row}); err == nil || !strings.Contains(err.Error(), "which takes") {
			t.Errorf("%v: %v", row, err)
		}
	}
}

func TestEditingARecordedStepLosesNothing(t *testing.T) {
	publish := scenario.Step{
		Op: scenario.Publish, Client: "shop", Channel: 3, ID: "#1", BodyBase64: []byte{255}, Padding: 9000, EmptyProperties: sim.FlagContentType,
		Properties: sim.Properties{Headers: sim.Table{"raw": "\xff", "far": time.Unix(1<<50, 0).UTC()}},
	}
	f := form.New(publish, nil)
	rows := slices.Concat(f.Entry(nil, "headers").Rows, []form.Row{{Name: "new", Type: "short", Value: "1"}})
	got, faults := f.Step(form.Draft{"priority": {Text: "2"}, "headers": {Rows: rows}})
	publish.Properties.Priority, publish.Properties.Headers = 2, maps.Clone(publish.Properties.Headers)
	publish.Properties.Headers["new"] = int16(1)
	if len(faults) > 0 || !reflect.DeepEqual(got, publish) || f.Entry(nil, "padding").Text != "9000" {
		t.Errorf("%v\n got %+v\nwant %+v", faults, got, publish)
	}

	declare := scenario.Step{Op: scenario.QueueDeclare, Queue: "q", NoWait: true, Arguments: sim.Table{sim.MessageTTLArg: int32(5), sim.MaxLengthArg: int8(5)}}
	got, faults = form.New(declare, nil).Step(form.Draft{sim.MessageTTLArg: {Text: "2s"}, sim.MaxLengthArg: {Text: "500"}})
	declare.Arguments = sim.Table{sim.MessageTTLArg: int32(2000), sim.MaxLengthArg: int64(500)} // which a byte cannot hold
	if len(faults) > 0 || !reflect.DeepEqual(got, declare) {
		t.Errorf("%v\n got %+v\nwant %+v", faults, got, declare)
	}
}
