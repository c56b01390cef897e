package scene

import (
	"encoding/xml"
	"math"
	"strings"
	"testing"

	"github.com/amqplay/amqplay/conformance"
	"github.com/amqplay/amqplay/patterns"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

func scenarios(t *testing.T) map[string]*scenario.Scenario {
	t.Helper()
	all := map[string]*scenario.Scenario{}
	cases, err := conformance.Cases()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		all[c.Name] = c.Scenario
	}
	gallery, err := patterns.All()
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range gallery {
		all[p.Slug] = p.Scenario
	}
	return all
}

func TestEveryMessageThatMovesHasAWay(t *testing.T) {
	for name, s := range scenarios(t) {
		tl := timeline.New(s)
		l := NewLayout(tl.Cast(), nil)
		for r := tl.Step(); r != nil && r.Index < 300; r = tl.Step() {
			if r.Places() && len(l.Hop(tl.State(), r)) == 0 {
				t.Fatalf("%s: no way for the %s of %s", name, r.Kind, r.Message.ID)
			}
		}
		if picture := l.Draw(View{State: tl.State(), Now: tl.Now()}).SVG(); strings.Contains(picture, "NaN") {
			t.Errorf("%s: %s", name, picture)
		}
	}
}

func TestALongLaneShowsItsHeadItsTailAndACount(t *testing.T) {
	tl := timeline.New(&scenario.Scenario{Steps: []scenario.Step{
		{Op: scenario.QueueDeclare, Queue: "q"},
		{Op: scenario.ProducerStart, Client: "p", RoutingKey: "q", Count: 1200},
	}})
	tl.Seek(0, math.MaxInt32)
	picture := NewLayout(tl.Cast(), nil).Draw(View{State: tl.State()}).SVG()
	for _, want := range []string{">p1<", ">p2<", ">p3<", ">+1,196<", ">1200<", ">1,200 ready<"} {
		if !strings.Contains(picture, want) {
			t.Errorf("the picture lacks %s", want)
		}
	}
}

func TestMarkupInNamesStaysText(t *testing.T) {
	const name = "<a href='x'>&\"\x01"
	tl := timeline.New(&scenario.Scenario{Steps: []scenario.Step{
		{Op: scenario.QueueDeclare, Queue: name},
		{Op: scenario.Publish, Client: name, ID: name, RoutingKey: name, Properties: sim.Properties{Expiration: "5"}},
	}})
	tl.Seek(0, math.MaxInt32)
	picture := NewLayout(tl.Cast(), nil).Draw(View{State: tl.State(), Building: true}).SVG()
	if err := xml.Unmarshal([]byte(picture), new(struct{})); err != nil || strings.Contains(picture, "<a") {
		t.Errorf("%v\n%s", err, picture)
	}
}
