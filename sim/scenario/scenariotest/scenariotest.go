// Package scenariotest has a recording that goes through the whole protocol, for the tests of what shows or edits a run.
package scenariotest

import (
	_ "embed"
	"testing"

	"github.com/amqplay/amqplay/sim/scenario"
)

//go:embed tour.json
var tour []byte

// Tour returns the recording. It begins with a prelude, and each second after that is about one feature.
func Tour(t testing.TB) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Parse(tour)
	if err != nil {
		t.Fatal(err)
	}
	return s
}
