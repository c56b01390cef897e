package verify

import (
	"errors"
	"strings"
	"testing"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// The simulated broker holds one message at a time, but a real run's transcript has them all.
func TestWhatARealRunWouldKeepCountsTowardTheLimit(t *testing.T) {
	s := &scenario.Scenario{Steps: []scenario.Step{
		{Op: scenario.QueueDeclare, Queue: "q"},
		{Op: scenario.Consume, Queue: "q", AutoAck: true},
		{Op: scenario.ProducerStart, RoutingKey: "q", Body: strings.Repeat("x", 1<<20), Count: 300},
	}}
	if _, err := newPlan(s, "", ""); !errors.Is(err, sim.ErrMemory) {
		t.Errorf("the plan returns %v", err)
	}
}
