package definitions_test

import (
	"errors"
	"testing"

	"github.com/amqplay/amqplay/export/definitions"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Any file gives a fault, or scenarios that can be saved, read and played without a refusal.
func FuzzRead(f *testing.F) {
	for _, name := range []string{"broker.json", "secrets.json", "slips.json"} {
		f.Add([]byte(fixture(f, name)))
	}
	f.Add([]byte(`{"queues": [{"name": "q", "arguments": {"x-message-ttl": 5}}], "bindings": [{"source": "amq.topic", "destination": "q", "routing_key": "#"}]}`))
	f.Add([]byte(`{"exchanges": [{"name": "x", "type": "headers"}], "policies": [{"name": "p", "pattern": "^x", "definition": {"alternate-exchange": "y"}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := definitions.Read(data)
		if err != nil {
			if _, ok := errors.AsType[*scenario.Error](err); !ok {
				t.Fatalf("%v is not a scenario.Error", err)
			}
			return
		}
		if len(file.VHosts()) == 0 {
			t.Fatal("there is no virtual host to choose")
		}
		for _, vhost := range file.VHosts() {
			s, _, err := file.Scenario(vhost)
			if err != nil {
				continue
			}
			text, err := s.Marshal()
			if err != nil {
				t.Fatal(err)
			}
			s, err = scenario.Parse(text)
			if err != nil {
				t.Fatalf("%v in:\n%s", err, text)
			}
			if err := s.Play(scenario.Options{OnEvent: func(e *scenario.Event) {
				if e.Err != nil {
					t.Errorf("%v in:\n%s", e.Err, text)
				}
			}}); err != nil && !errors.Is(err, sim.ErrLimit) {
				t.Fatalf("%v in:\n%s", err, text)
			}
		}
	})
}
