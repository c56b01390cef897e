package scenario_test

import (
	"strings"
	"testing"

	"github.com/amqplay/amqplay/sim/scenario"
)

func TestTablesAreBoundedInMemory(t *testing.T) {
	step := func(tables int) string {
		return `{"op":"queue.declare","arguments":{"a":[` + strings.Repeat(`{},`, tables) + `0]}}`
	}
	for want, steps := range map[string]string{
		`"arguments" is larger than the limit of 64 KiB`:                 step(1_000_000),
		"the tables together take more memory than the limit of 128 MiB": strings.Repeat(step(10_000)+",", 50) + step(0),
	} {
		if _, err := scenario.Parse([]byte(`{"version":1,"steps":[` + steps + `]}`)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
