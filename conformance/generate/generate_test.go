package generate_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/amqplay/amqplay/conformance/generate"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

func TestEveryPlainOpAndArgumentComesUp(t *testing.T) {
	used := map[string]bool{}
	for seed := range uint64(150) {
		for _, step := range generate.Seeded(seed, generate.Options{Restarts: true, Alarms: true, Races: true}).Steps {
			used[string(step.Op)] = true
			for name, v := range step.Arguments {
				used[name], used[sim.TypeName(v)] = true, true
			}
		}
	}
	want := append(sim.QueueArguments(), sim.AlternateExchangeArg, sim.MatchArg, sim.ConsumerPriorityArg)
	want = append(want, strings.Fields("longstr binary byte unsignedbyte short unsignedshort signedint unsignedint long float double decimal bool timestamp array table void")...)
	for _, op := range scenario.Ops() {
		if !slices.Contains([]scenario.Op{scenario.ProducerStart, scenario.WorkerStart, scenario.Restore, scenario.Stall}, op) {
			want = append(want, string(op))
		}
	}
	for _, name := range want {
		if !used[name] {
			t.Errorf("%s never comes up", name)
		}
	}
}

func TestASeedGivesOneScenario(t *testing.T) {
	first := generate.Seeded(7, generate.Options{})
	if !reflect.DeepEqual(first, generate.Seeded(7, generate.Options{})) {
		t.Error("a seed gave two scenarios")
	}
	if reflect.DeepEqual(first.Steps, generate.Seeded(8, generate.Options{}).Steps) {
		t.Error("two seeds gave the same steps")
	}
}
