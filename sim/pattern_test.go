package sim_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

func TestAPatternThatTakesTooLongStopsTheRun(t *testing.T) {
	name := strings.Repeat("a", 40) + "!"
	policy := scenario.Step{Op: scenario.PolicySet, Name: "slow", Pattern: "^(a+)+$", Definition: sim.Table{"max-length": 1}}
	queue := scenario.Step{Op: scenario.QueueDeclare, Queue: name}
	exchange := scenario.Step{Op: scenario.ExchangeDeclare, Exchange: name, Type: sim.Direct}
	for _, steps := range [][]scenario.Step{{policy, queue}, {queue, policy}, {policy, exchange}, {exchange, policy}} {
		err := (&scenario.Scenario{Steps: steps}).Play(scenario.Options{})
		if !errors.Is(err, sim.ErrLimit) || !strings.Contains(err.Error(), `policy "slow" cannot be tried on "`+name) {
			t.Errorf("%s and then %s gives %v", steps[0].Op, steps[1].Op, err)
		}
	}
}
