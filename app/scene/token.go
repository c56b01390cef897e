package scene

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// TokenRadius is the size of a message.
const TokenRadius = 15

const ringRadius = TokenRadius + 3.5

// Label returns up to four characters for a message: its id or, if a producer sent
// it, the end of that, as in "#12".
func Label(id string) string {
	i := strings.LastIndex(id, "#")
	if i < 0 {
		return fit(id, 10, 2*TokenRadius)
	}
	switch number := id[i+1:]; {
	case len(number) > 4:
		return "…" + number[len(number)-3:]
	case len(number) == 4:
		return number
	default:
		return id[i:]
	}
}

// labels writes a message's id on its token. A producer's takes two lines, "shop"
// over "#12", so that it reads as it does in a sentence.
func labels(id string) []*Shape {
	label, i := Label(id), strings.LastIndex(id, "#")
	if i <= 0 {
		return []*Shape{text("label middle"+when(len(label) > 2, " small"), at(0, 4.3), label)}
	}
	return []*Shape{text("label middle sender", at(0, -2), fit(id[:i], 8.5, 2*TokenRadius-4)), text("label middle small", at(0, 8), label)}
}

// Tone returns one of four colours for a priority, from 0 for none.
func Tone(priority uint8) int { return min((int(priority)+1)/2, 3) }

func tone(priority uint8) string { return "tone-" + strconv.Itoa(Tone(priority)) }

// shortFates stand for the reasons that are too long to go under a message.
var shortFates = map[sim.Reason]string{sim.DeliveryLimit: "limit", sim.ChannelClosed: "uncommitted", sim.StrategyChanged: "policy"}

// token draws the message that r has put at p.
func (d drawing) token(r *timeline.Record, p Point, caption string) *Shape {
	m := r.Message
	id := scenario.Node{Kind: scenario.MessageNode, Name: m.ID}
	deadline, expires := r.Copy.Deadline()
	expires = expires && (r.Kind == sim.Enqueued || r.Kind == sim.Requeued)
	overdue := expires && d.State.Queue(r.Queue).Overdue(r, d.Now)

	description := "message " + explain.Name(m.ID) + when(overdue, ", overdue") + when(r.Copy.Redelivered, ", redelivered") + when(caption != "", ", "+caption)
	g := group("token "+tone(m.Priority)+when(overdue, " overdue")+when(r == d.Flying, " flying")+when(d.Selected == id || d.Pointed == id, " selected"), p).
		acts("select-copy", CopyArg(r)).set("data-node", strconv.Quote(id.String())).
		add(circle("halo", ringRadius+3).button(description), circle("disc", TokenRadius)).add(labels(m.ID)...).tooltip(m.ID)

	if expires && !overdue {
		const around = 2 * math.Pi * ringRadius
		left := float64(deadline-d.Now) / float64(max(r.Copy.TTL, 1))
		g.add(circle("ring-track", ringRadius),
			circle("ring", ringRadius).set("stroke-dasharray", num(left*around)+" "+num(around), "transform", "rotate(-90)"))
	}
	if r.Copy.Redelivered {
		g.add(group("again", at(12, -12)).add(circle("", 7), path("", "M3-1.5A3.2 3.2 0 1 0 3 1.6M3.4-4.2V-1.2H.4")))
	}
	if caption != "" {
		g.add(text("fate middle", at(0, 27), cmp.Or(shortFates[sim.Reason(caption)], caption)))
	}
	return g
}

// CopyArg returns the argument of the select-copy action for r's message.
func CopyArg(r *timeline.Record) string {
	return strconv.Itoa(len(r.Queue)) + ":" + r.Queue + r.Message.ID
}

// ParseCopy reads what [CopyArg] has written.
func ParseCopy(arg string) (id, queue string) {
	length, rest, _ := strings.Cut(arg, ":")
	n, _ := strconv.Atoi(length)
	n = min(max(n, 0), len(rest))
	return rest[n:], rest[:n]
}
