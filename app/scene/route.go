package scene

import (
	"cmp"
	"math"
	"slices"

	"github.com/amqplay/amqplay/sim/scenario"
)

const (
	deadRouteDrop = 28  // how far below its queue a dead-letter route runs
	longestDrop   = 400 // of a route that goes straight down into an exchange
)

// inlet and outlet are where edges meet a node, on its left and its right.
func (n *Node) inlet() Point {
	if n.Kind == scenario.ExchangeNode {
		return at(n.Center().X-diamond, n.anchor())
	}
	return at(n.X, n.anchor())
}

func (n *Node) outlet() Point {
	if n.Kind == scenario.ExchangeNode {
		return at(n.Center().X+diamond, n.anchor())
	}
	return at(n.right(), n.anchor())
}

func (l *Layout) routeEdges() {
	for _, n := range l.Nodes {
		// Each edge into a queue has a port of its own, with its label above it.
		slices.SortStableFunc(n.in, func(a, b *Edge) int { return cmp.Compare(a.from.anchor(), b.from.anchor()) })
		labelled := 0
		for i, e := range n.in {
			end := n.inlet()
			if n.Kind == scenario.QueueNode {
				end.Y += (float64(i) - float64(len(n.in)-1)/2) * portGap
			}
			if e.kind == deadEdge {
				l.routeDeadLetters(e)
				continue
			}
			if e.from.Kind == scenario.ConsumerNode {
				l.routeBack(e)
				continue
			}
			e.routeForward(end)
			if n.Kind == scenario.ExchangeNode && e.label() != "" && e.from.X < n.X {
				e.labelAt.Y -= float64(labelled) * (pillHeight + 2)
				labelled++
			}
		}
	}
}

// routeForward leaves level, slopes, and arrives level under its label.
func (e *Edge) routeForward(end Point) {
	start, run := e.from.outlet(), 14.0
	if label := e.label(); label != "" {
		run = end.X - e.to.X + pillWidth(label) + 14
		e.labelAt = at(e.to.X-pillWidth(label)/2-10, end.Y-pillHeight/2-3)
	}
	if end.X-start.X < 16 { // backward, so it goes round below
		y := max(e.from.bottom(), e.to.bottom()) + pillHeight/2 + 4
		e.path = []Point{start, at(start.X+30, start.Y), at(start.X+30, y), at(end.X-30, y), at(end.X-30, end.Y), end}
		e.labelAt = at((start.X+end.X)/2, y)
		return
	}
	// An exchange's name stands below it, so a falling edge clears that first.
	leave := min(max(e.from.right(), start.X+10), end.X-8)
	e.path = []Point{start, at(leave, start.Y), at(max(end.X-run, leave), end.Y), end}
}

// routeBack leads from a consumer over the top of everything to an exchange.
func (l *Layout) routeBack(e *Edge) {
	y, start := e.from.Y, e.from.outlet()
	for _, n := range l.Nodes {
		y = min(y, n.Y)
	}
	y -= 16
	e.path = []Point{start, at(start.X+14, start.Y), at(start.X+14, y)}
	l.descend(e, y)
}

// routeDeadLetters goes down from the queue and left.
func (l *Layout) routeDeadLetters(e *Edge) {
	q := e.from
	start := at(q.X+q.W*0.6, q.bottom())
	y := start.Y + deadRouteDrop
	e.path, e.labelAt = []Point{start, at(start.X, y)}, at(q.X+q.W*0.28, y)
	l.descend(e, y)
}

// descend ends a path that runs left at height y. It enters the exchange from
// above if the way is clear, and otherwise round its left.
func (l *Layout) descend(e *Edge, y float64) {
	x := e.to
	top := at(x.Center().X, x.Y)
	drop := Rect{top.X - 1, y, 2, top.Y - y - 1}
	if drop.H > 8 && drop.H < longestDrop && !slices.ContainsFunc(l.Nodes, func(n *Node) bool { return n.Overlaps(drop) }) {
		e.path = append(e.path, at(top.X, y), top)
		return
	}
	gutter := x.X - 4
	e.path = append(e.path, at(gutter, y), at(gutter, x.anchor()), x.inlet())
}

// outline writes a path with rounded corners.
func outline(points []Point) string {
	const radius = 10
	xy := func(p Point) string { return num(p.X) + " " + num(p.Y) }
	d := "M" + xy(points[0])
	for i := 1; i < len(points)-1; i++ {
		p := points[i]
		d += "L" + xy(toward(p, points[i-1], radius)) + "Q" + xy(p) + " " + xy(toward(p, points[i+1], radius))
	}
	return d + "L" + xy(points[len(points)-1])
}

// toward moves from p toward q by a distance, but at most half the way.
func toward(p, q Point, by float64) Point { return between(p, q, min(by/max(distance(p, q), 1), 0.5)) }

func between(p, q Point, share float64) Point { return at(p.X+(q.X-p.X)*share, p.Y+(q.Y-p.Y)*share) }

func distance(p, q Point) float64 { return math.Hypot(q.X-p.X, q.Y-p.Y) }

// Along returns the point that lies a share of the way along a path.
func Along(points []Point, share float64) Point {
	var left float64
	for i := 1; i < len(points); i++ {
		left += distance(points[i-1], points[i]) * share
	}
	for i := 1; i < len(points); i++ {
		length := distance(points[i-1], points[i])
		if left < length {
			return between(points[i-1], points[i], left/length)
		}
		left -= length
	}
	return points[len(points)-1]
}
