package scene

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/timeline"
)

const (
	queueHeader = 38
	chipRow     = 25
	laneHeight  = 56
	pitch       = 46 // between messages in a lane
	laneSlots   = 5  // a longer lane shows its first three, a count and its last
)

// chipRows lists the settings that shape a queue's behaviour, wrapped to its width.
func chipRows(q *timeline.Queue) (rows [][]string) {
	var chips []string
	if q.Traits.Replicated {
		chips = append(chips, q.Traits.Type)
	}
	if q.Traits.AtLeastOnce {
		chips = append(chips, sim.AtLeastOnce)
	}
	if !q.Durable {
		chips = append(chips, map[bool]string{true: "exclusive", false: "transient"}[q.Exclusive])
	}
	for _, name := range []string{
		sim.MaxPriorityArg, sim.MessageTTLArg, sim.MaxLengthArg, sim.MaxLengthBytesArg, sim.OverflowArg,
		sim.DeliveryLimitArg, sim.ExpiresArg, sim.SingleActiveConsumerArg,
	} {
		label := strings.TrimPrefix(name, "x-")
		switch v := q.Settings[name].(type) {
		case int64: // settings have no other integers
			if name == sim.MessageTTLArg || name == sim.ExpiresArg {
				chips = append(chips, label+" "+explain.Duration(time.Duration(min(v, 1<<42))*time.Millisecond))
			} else {
				chips = append(chips, fmt.Sprint(label, " ", v))
			}
		case string:
			chips = append(chips, fit(v, smallFont, queueWidth/2))
		case bool:
			chips = append(chips, when(!v, "no ")+label)
		}
	}
	if q.Policy != nil {
		chips = append(chips, fit("policy "+q.Policy.Name, smallFont, queueWidth/2))
	}
	var used float64
	for _, chip := range chips {
		used += pillWidth(chip) + 6
		if rows == nil || used > queueWidth-18 {
			rows, used = append(rows, nil), pillWidth(chip)+6
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], chip)
	}
	return rows
}

func (n *Node) laneTop(i int) float64 {
	return queueHeader + float64(len(n.chips))*chipRow + float64(i)*laneHeight
}

// slot returns the place, within the queue, of a lane's ith message. The head is on the right.
func (n *Node) slot(lane sim.Lane, i, length int) Point {
	if length > laneSlots && i >= laneSlots-2 {
		i = laneSlots - 2 + (i+1)/length
	}
	return at(n.W-38-float64(i)*pitch, n.laneTop(max(slices.Index(n.lanes, lane), 0))+24)
}

func (d drawing) queue(n *Node, g, body *Shape) {
	q, rows := d.State.Queue(n.Name), n.chips
	if q == nil {
		q = &timeline.Queue{}
	} else {
		present := chipRows(q)
		rows = present[:min(len(present), len(rows))] // the layout has room for its last settings
	}
	counts := explain.Thousands(q.Ready) + " ready" + when(q.Unacked > 0, " · "+explain.Thousands(q.Unacked)+" unacked") +
		when(q.Retained() > 0, " · "+compact(q.Retained())+" retained")
	switch {
	case d.distant:
		body.add(text("large", at(16, 42), n.title(largeFont, n.W-24)))
		if q.Ready > 0 {
			body.add(text("large note", at(16, 82), compact(q.Ready)+" ready"))
		}
		return
	case d.far && q.Ready+q.Unacked+q.Retained() == 0:
		body.add(text("title far", at(14, 28), n.title(farFont, n.W-24)))
	default:
		body.add(
			n.heading("title", at(16, 26), n.W-40-textWidth(counts, smallFont)),
			text("note end", at(n.W-16, 26), counts),
		)
	}
	for i, lane := range n.lanes {
		body.add(rect("lane"+when(lane == sim.RetainedLane, " retained"), Rect{10, n.laneTop(i), n.W - 20, laneHeight - 4}, 9))
		label := when(lane != 0 || q.Settings[sim.MaxPriorityArg] != nil, explain.Lane(lane))
		if lane.Name() != "" { // a long name, so it stands above the messages' way
			body.add(text("lane-name small", at(16, n.laneTop(i)+11), label))
		} else {
			body.add(text("lane-name "+tone(uint8(lane)), at(18, n.laneTop(i)+29), label))
		}
		g.add(d.lane(n, q, q.Lane(lane)))
	}
	for row, chips := range rows {
		x := 12.0
		for _, chip := range chips {
			body.add(pill("chip", at(x+pillWidth(chip)/2, queueHeader+float64(row)*chipRow+8), chip))
			x += pillWidth(chip) + 6
		}
	}
}

// lane draws the messages on a belt that has moved one place for each that left
// by the head. A CSS transition on the belt then slides the rest forward.
func (d drawing) lane(n *Node, q *timeline.Queue, lane *timeline.Lane) *Shape {
	length := len(lane.Copies)
	moved := float64(lane.Departed%1000) * pitch
	if length > laneSlots {
		moved = 0
	}
	belt := group("belt"+when(length >= laneSlots || moved == 0, " still"), at(moved, 0))
	place := func(i int) Point {
		p := n.slot(lane.ID, i, length)
		return at(p.X-moved, p.Y)
	}
	show := func(i int) {
		r := lane.Copies[i]
		belt.add(d.token(r, place(i), explain.Fate(&r.Event)))
	}
	if length <= laneSlots {
		for i := range length {
			show(i)
		}
	} else {
		for _, i := range []int{0, 1, 2, length - 1} {
			show(i)
		}
		gap := place(laneSlots - 2)
		belt.add(element("g", "rest").acts("list", n.Node.String()).add(
			rect("", Rect{gap.X - 20, gap.Y - TokenRadius, 40, 2 * TokenRadius}, 8).button("List the messages of "+explain.Name(n.Name)),
			text("more middle", at(gap.X, gap.Y+4), "+"+compact(length-laneSlots+1))))
	}
	if head := q.Head(); length > 0 && head == lane.Copies[0] && head != d.Flying && len(n.lanes) > 1 && explain.Fate(&head.Event) == "" {
		p := place(0)
		belt.add(text("hint middle", at(p.X, p.Y+27), "next out"))
	}
	return belt
}

func compact(n int) string {
	if n >= 10_000 {
		return strconv.Itoa(n/1000) + "k"
	}
	return explain.Thousands(n)
}
