package check

// place is where a dead letter can be: in a queue, or on the route that leads from
// some queues to others.
type place struct {
	next    []*place
	circles bool // whether a way leads from it back to it

	number, lowest int // of the search; lowest is the earliest open place that it leads to
	closed         bool
}

// findCircles marks the places that start leads to. It is Tarjan's search for strongly
// connected components, without recursion, as a browser's stack is shallow.
func findCircles(start *place) {
	if start.closed {
		return
	}
	var open, way []*place
	visits := 0
	enter := func(p *place) {
		visits++
		p.number, p.lowest = visits, visits
		open, way = append(open, p), append(way, p)
	}
	for enter(start); len(way) > 0; {
		p := way[len(way)-1]
		switch {
		case len(p.next) == 0:
			way = way[:len(way)-1]
			for !p.closed && p.lowest == p.number {
				last := open[len(open)-1]
				last.closed, open = true, open[:len(open)-1]
				if last != p {
					last.circles, p.circles = true, true
				}
			}
		case p.next[0].number == 0:
			enter(p.next[0])
		default:
			if !p.next[0].closed {
				p.lowest = min(p.lowest, p.next[0].lowest)
			}
			p.next = p.next[1:]
		}
	}
}
