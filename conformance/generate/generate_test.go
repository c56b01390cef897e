package generate_test

import (
	"reflect"
	"testing"

	"github.com/amqplay/amqplay/conformance/generate"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

func TestEveryPlainOpAndArgumentComesUp(t *testing.T) {
	used := map[string]bool{}
	for seed := range uint64(250) {
		for _, step := range generate.Seeded(seed, generate.Options{Restarts: true}).Steps {
			used[string(step.Op)] = true
			for name := range step.Arguments {
				used[name] = true
			}
		}
	}
	want := append(sim.QueueArguments(), sim.AlternateExchangeArg, sim.MatchArg, sim.ConsumerPriorityArg)
	for _, op := range []scenario.Op{
		scenario.ExchangeDeclare, scenario.ExchangeDelete, scenario.ExchangeBind, scenario.ExchangeUnbind,
		scenario.QueueDeclare, scenario.QueueBind, scenario.QueueUnbind, scenario.QueuePurge, scenario.QueueDelete,
		scenario.Publish, scenario.Qos, scenario.Consume, scenario.Cancel, scenario.Get, scenario.Ack, scenario.Nack, scenario.Reject,
		scenario.Close, scenario.PolicySet, scenario.PolicyClear, scenario.Restart, scenario.Wait,
	} {
		want = append(want, string(op))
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
