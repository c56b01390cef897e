package scene

import (
	"math"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// Sizes on the stage.
const (
	producerWidth, producerHeight = 96, 70
	exchangeWidth, exchangeHeight = 112, 100 // the diamond, with its name below
	diamond                       = 30       // from the diamond's centre to a corner
	queueWidth                    = 296
	consumerWidth, consumerHeight = 116, 112
	trayHeight                    = 72

	rowGap  = 24
	nodeGap = 12 // between nodes other than queues
	deadGap = 36 // more, below a queue that dead-letters
	portGap = 26 // between edges that enter a queue
	margin  = 16
)

// Layout is where everything stands: producers, exchanges, queues and consumers
// in columns from left to right, and by them the messages that are gone.
type Layout struct {
	graph
	Bounds     Rect // of everything
	Opening    Rect // what is in view at first: everything, or a corner if that would be too small to read
	Topology   Rect // of the nodes and edges alone
	lost, done Rect
}

// NewLayout lays out a cast. Nodes with a position stay there.
func NewLayout(cast *timeline.State, positions map[scenario.Node]Point) *Layout {
	l := &Layout{graph: newGraph(cast)}
	for _, n := range l.Nodes {
		switch n.Kind {
		case scenario.ProducerNode:
			n.W, n.H = producerWidth, producerHeight
		case scenario.ExchangeNode:
			n.W, n.H = exchangeWidth, exchangeHeight
		case scenario.QueueNode:
			sizeQueue(n, cast.Queue(n.Name))
		case scenario.ConsumerNode:
			n.W, n.H = consumerWidth, consumerHeight
		}
	}
	arrange(l.Nodes)
	for id, p := range positions {
		if n := l.byID[id]; n != nil {
			n.X, n.Y, n.dragged = p.X, p.Y, true
		}
	}
	l.routeEdges()
	l.frame()
	return l
}

func sizeQueue(n *Node, q *timeline.Queue) {
	n.chips = chipRows(q)
	for _, lane := range q.Lanes {
		n.lanes = append(n.lanes, lane.ID)
	}
	if n.lanes == nil {
		n.lanes = []sim.Lane{0}
		if q.Quorum() {
			n.lanes[0] = sim.NormalLane
		}
	}
	n.W = queueWidth
	n.H = max(n.laneTop(len(n.lanes))+6, float64(len(n.in))*portGap)
}

// anchor is the height at which edges meet a node.
func (n *Node) anchor() float64 {
	if n.Kind == scenario.ExchangeNode {
		return n.Y + diamond
	}
	return n.Center().Y
}

// extent returns the area that the nodes and edges take, of those that reach below y.
func (l *Layout) extent(y float64) (area Rect) {
	add := func(r Rect) {
		switch {
		case r.bottom() <= y:
		case area == Rect{}:
			area = r
		default:
			area = area.union(r)
		}
	}
	for _, n := range l.Nodes {
		add(n.Rect)
	}
	for _, e := range l.edges {
		line := Rect{X: e.path[0].X, Y: e.path[0].Y}
		for _, p := range e.path {
			line = line.union(Rect{X: p.X, Y: p.Y})
		}
		add(line.Grow(0, pillHeight/2))
	}
	return area
}

// frame finds the bounds and places the trays: under a wide layout, in the bottom
// right corner of a tall one, and above a vast one, which is seen from its top.
func (l *Layout) frame() {
	const minWidth, minHeight, tall, cornerWidth, gap = 700, 400, 600, 240, 16
	const legible, corner = 1400, 800 // heights of a stage-shaped view
	b := l.extent(math.Inf(-1))
	vast := b.stageHeight() > legible
	l.Topology = b.Grow(margin, margin)
	pair := func(y, width float64) {
		l.lost = Rect{b.X, y, (width - gap) / 2, trayHeight}
		l.done = Rect{l.lost.right() + gap, y, l.lost.W, trayHeight}
	}
	switch {
	case vast:
		pair(b.Y-gap-trayHeight, minWidth)
	case b.H > tall && b.W < b.H*stageAspect:
		top := b.bottom() - 2*trayHeight - gap
		l.done = Rect{l.extent(top-gap).right() + 24, top, cornerWidth, trayHeight}
		l.lost = l.done
		l.lost.Y += trayHeight + gap
	default:
		b = b.Grow(max(minWidth-b.W, 0)/2, 0)
		pair(b.bottom()+20, b.W)
	}
	b = b.union(l.done).union(l.lost).Grow(margin, margin)
	l.Bounds = b.Grow(0, max(minHeight-b.H, 0)/2)
	if l.Opening = l.Bounds; vast {
		l.Opening.W, l.Opening.H = min(b.W, corner*stageAspect), min(b.H, corner)
	}
}
