package scene

import (
	"cmp"
	"math"
	"slices"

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
	deadGap = 36 // more, below a queue that dead-letters
	portGap = 26 // between edges that enter a queue
	margin  = 16
)

// Layout is where everything stands: producers, exchanges, queues and consumers
// in columns from left to right, and below them the messages that are gone.
type Layout struct {
	graph
	Bounds     Rect // of everything
	Topology   Rect // of the nodes and edges alone
	lost, done Rect
}

// NewLayout lays out a cast. Nodes with a position stay there.
func NewLayout(cast *timeline.State, positions map[scenario.Node]Point) *Layout {
	l := &Layout{graph: newGraph(cast)}
	columns := l.orderExchanges()
	queues := l.orderQueues()

	x := 0.0
	if len(l.kind(scenario.ProducerNode)) > 0 {
		x = producerWidth + 16
	}
	for i, column := range columns {
		for _, n := range column {
			n.Rect = Rect{X: x, W: exchangeWidth, H: exchangeHeight}
		}
		// The labels stand before what comes next, and many queues need room to fan out to.
		next, fan := queues, float64(min(len(queues), 8)*6)
		if i+1 < len(columns) {
			next, fan = columns[i+1], 0
		}
		x += exchangeWidth + widestLabel(next) + max(fan, 24)
	}

	var y float64
	var deadRoutes []float64
	for _, n := range queues {
		sizeQueue(n, cast.Queue(n.Name))
		n.X, n.Y, n.placed = x, y, true
		y += n.H + rowGap
		if slices.ContainsFunc(n.out, func(e *Edge) bool { return e.kind == deadEdge }) {
			deadRoutes, y = append(deadRoutes, n.bottom()+deadRouteDrop), y+deadGap
		}
	}
	for _, column := range slices.Backward(columns) {
		stack(column, deadRoutes)
	}
	for _, n := range l.kind(scenario.ProducerNode) {
		n.Rect = Rect{W: producerWidth, H: producerHeight}
	}
	for _, n := range l.kind(scenario.ConsumerNode) {
		n.Rect = Rect{X: x + queueWidth + 36, W: consumerWidth, H: consumerHeight}
	}
	stack(l.kind(scenario.ProducerNode), nil)
	stack(l.kind(scenario.ConsumerNode), nil)

	for id, p := range positions {
		if n := l.byID[id]; n != nil {
			n.X, n.Y = p.X, p.Y
		}
	}
	l.routeEdges()
	l.frame()
	return l
}

func widestLabel(nodes []*Node) (widest float64) {
	for _, n := range nodes {
		for _, e := range n.in {
			if e.kind != deadEdge && e.label() != "" {
				widest = max(widest, pillWidth(e.label()))
			}
		}
	}
	return widest
}

func (l *Layout) kind(kind string) (nodes []*Node) {
	for _, n := range l.Nodes {
		if n.Kind == kind {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// orderExchanges puts each exchange one column right of the first that leads to it.
func (l *Layout) orderExchanges() (columns [][]*Node) {
	const maxColumns = 6
	seen := map[*Node]bool{}
	var visit func(n *Node, column int)
	visit = func(n *Node, column int) {
		if seen[n] || n.Kind != scenario.ExchangeNode {
			return
		}
		seen[n], n.column = true, min(column, maxColumns-1)
		if n.column == len(columns) {
			columns = append(columns, nil)
		}
		columns[n.column] = append(columns[n.column], n)
		for _, e := range n.out {
			visit(e.to, column+1)
		}
	}
	for _, n := range l.Nodes {
		if !slices.ContainsFunc(n.in, func(e *Edge) bool { return e.from.Kind == scenario.ExchangeNode }) {
			visit(n, 0)
		}
	}
	for _, n := range l.Nodes { // those in a cycle
		visit(n, 0)
	}
	return columns
}

// orderQueues lists queues as messages reach them, so that dead letters flow downward.
func (l *Layout) orderQueues() (queues []*Node) {
	seen := map[*Node]bool{}
	visit := func(pending ...*Node) {
		for ; len(pending) > 0; pending = pending[1:] {
			if n := pending[0]; !seen[n] {
				seen[n] = true
				if n.Kind == scenario.QueueNode {
					queues = append(queues, n)
				}
				for _, e := range n.out {
					pending = append(pending, e.to)
				}
			}
		}
	}
	visit(l.kind(scenario.ProducerNode)...)
	for _, n := range l.Nodes {
		if len(n.in) == 0 {
			visit(n)
		}
	}
	visit(l.Nodes...)
	return queues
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

// clearance is the room that a node needs below it: more if an edge goes round there.
func (n *Node) clearance() float64 {
	goesBack := func(e *Edge) bool {
		return e.from.Kind == scenario.ExchangeNode && e.to.Kind == scenario.ExchangeNode && e.to.column <= e.from.column
	}
	if slices.ContainsFunc(n.in, goesBack) || slices.ContainsFunc(n.out, goesBack) {
		return pillHeight + 12
	}
	return 12
}

// stack places the nodes of a column level with what they connect to, as far as
// they fit, and clear of the horizontal lines.
func stack(column []*Node, lines []float64) {
	wanted := map[*Node]float64{}
	for _, n := range column {
		var sum, count float64
		for _, e := range slices.Concat(n.in, n.out) {
			other := e.to
			if other == n {
				other = e.from
			}
			if other.placed && e.kind != deadEdge && e.from.Kind != scenario.ConsumerNode {
				sum, count = sum+other.anchor(), count+1
			}
		}
		switch i := slices.IndexFunc(n.in, func(e *Edge) bool { return e.kind == deadEdge }); {
		case count > 0:
			wanted[n] = sum/count - (n.anchor() - n.Y)
		case i >= 0:
			wanted[n] = n.in[i].from.bottom() + deadGap + rowGap
		}
	}
	column = slices.Clone(column)
	slices.SortStableFunc(column, func(a, b *Node) int {
		_, aWants := wanted[a]
		_, bWants := wanted[b]
		if aWants != bWants { // those with no wish go last
			return map[bool]int{true: -1, false: 1}[aWants]
		}
		return cmp.Compare(wanted[a], wanted[b])
	})
	for i, n := range column {
		n.Y, n.placed = wanted[n], true
		floor := math.Inf(-1)
		if i > 0 {
			floor = column[i-1].bottom() + column[i-1].clearance()
			n.Y = max(n.Y, floor)
		}
		for ; len(lines) > 0 && lines[0] < n.bottom()+4; lines = lines[1:] {
			if up := lines[0] - 4 - n.H; n.Y-up < n.H/2 && up >= floor {
				n.Y = up
				break
			}
			n.Y = max(n.Y, lines[0]+22)
		}
	}
}

// frame finds the bounds, and puts the trays at the bottom or, beside a tall layout, on the right.
func (l *Layout) frame() {
	const minWidth, minHeight, tall, sideTrayWidth = 700, 400, 600, 240
	var b Rect
	for i, n := range l.Nodes {
		if i == 0 {
			b = n.Rect
		}
		b = b.union(n.Rect)
	}
	for _, e := range l.edges {
		for _, p := range e.path {
			b = b.union(Rect{p.X, p.Y - 10, 0, 20})
		}
	}
	l.Topology = b.Grow(margin, margin)
	if b.H > tall {
		l.done = Rect{b.right() + 24, b.Y + 44, sideTrayWidth, trayHeight} // clear of the camera's buttons
		l.lost = l.done
		l.lost.Y += trayHeight + 16
	} else {
		b = b.Grow(max(minWidth-b.W, 0)/2, 0)
		l.lost = Rect{b.X, b.bottom() + 20, b.W/2 - 8, trayHeight}
		l.done = Rect{b.X + b.W/2 + 8, l.lost.Y, l.lost.W, trayHeight}
	}
	b = b.union(l.done).union(l.lost).Grow(margin, margin)
	l.Bounds = b.Grow(0, max(minHeight-b.H, 0)/2)
}
