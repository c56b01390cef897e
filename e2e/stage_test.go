//go:build integration

package e2e

import (
	"testing"

	"github.com/amqplay/amqplay/app/library"
	"github.com/amqplay/amqplay/bench"
)

// nodesInSight counts the nodes that are drawn wholly within the stage.
const nodesInSight = `() => {
	const stage = document.querySelector(".viewport").getBoundingClientRect();
	return [...document.querySelectorAll(".stage .node")].map(n => n.getBoundingClientRect())
		.filter(r => r.left >= stage.left && r.right <= stage.right && r.top >= stage.top && r.bottom <= stage.bottom).length;
}`

func TestFitShowsAllOfManyQueues(t *testing.T) {
	fragment, err := library.Link{Scenario: bench.Wide(bench.Size{Messages: 1, Queues: 200, Bindings: 150})}.Fragment()
	if err != nil {
		t.Fatal(err)
	}
	b := open(t, "#"+fragment)
	b.press("queue q1")
	b.press("Fit")
	b.until("every node", `() => (`+nodesInSight+`)() === 203`)
	b.press("queue q199")
	b.sees(".tabs", "q199")
}

func TestANoticeCoversNoneOfThePicture(t *testing.T) {
	for _, b := range []*tab{newTab(t), newTab(t).phone()} {
		b.visit(site+"#doc=elsewhere").sees(".notice", "not stored in this browser")
		b.until("the notice to stand between the picture and the transport", `() => {
			const [scene, notice, transport] = [".stage .scene", ".notice", ".transport"].map(s => document.querySelector(s).getBoundingClientRect());
			return scene.height > 200 && scene.bottom <= notice.top && notice.bottom <= transport.top;
		}`)
		b.press("Dismiss")
		b.lacks(".notice")
	}
}
