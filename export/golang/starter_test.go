package golang_test

import (
	"strings"
	"testing"

	"github.com/amqplay/amqplay/export/design"
	"github.com/amqplay/amqplay/export/golang"
	"github.com/amqplay/amqplay/sim/scenario"
)

func TestAConsumerKeepsItsTag(t *testing.T) {
	for tag, want := range map[string]string{"billing-1": `tag: "billing-1"`, "": `tag: "ann"`} {
		d, err := design.New(&scenario.Scenario{Steps: []scenario.Step{
			{Op: scenario.QueueDeclare, Queue: "q"},
			{Op: scenario.Consume, Client: "ann", Queue: "q", ConsumerTag: tag},
		}})
		if err != nil {
			t.Fatal(err)
		}
		if main := golang.Starter(d)[0].Content; !strings.Contains(main, want) {
			t.Errorf("want %s in:\n%.1000s", want, main)
		}
	}
}
