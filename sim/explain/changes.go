package explain

import (
	"cmp"
	"time"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/timeline"
)

// Change is a message that turned out differently in a second run.
type Change struct {
	ID          string
	Now, Before string
}

// Changes compares where each message ended up in two runs, up to a time. If the
// records lack the start of a run, it compares the messages that both have whole.
func Changes(before, after []*timeline.Record, until time.Duration) (changes []Change) {
	var from time.Duration
	for _, records := range [][]*timeline.Record{before, after} {
		if len(records) > 0 && records[0].Index > 0 {
			from = max(from, records[0].At+1)
		}
	}
	was, _ := outcomes(before, from, until)
	is, order := outcomes(after, from, until)
	for _, id := range order {
		if now, earlier := is[id].String(), was[id].String(); now != earlier {
			changes = append(changes, Change{id, now, earlier})
		}
	}
	return changes
}

// outcome is the last place of each copy of a message.
type outcome []*timeline.Record

func outcomes(records []*timeline.Record, from, until time.Duration) (byID map[string]outcome, order []string) {
	byID = map[string]outcome{}
	for _, r := range records {
		if r.At < from || r.At > until || !r.Places() {
			continue
		}
		o, seen := byID[r.Message.ID]
		if !seen {
			if from > 0 && r.Kind != sim.Published {
				continue
			}
			order = append(order, r.Message.ID)
		}
		// A record ends the one that it follows from: the same copy, or a message in transit.
		var rest outcome
		for _, earlier := range o[max(len(o)-8, 0):] {
			inTransit := earlier.Kind == sim.Published || earlier.Kind == sim.DeadLettered
			if !inTransit && (r.Copy.Number == 0 || earlier.Copy.Number != r.Copy.Number) {
				rest = append(rest, earlier)
			}
		}
		byID[r.Message.ID] = append(rest, r)
	}
	return byID, order
}

func (o outcome) String() string {
	var places []string
	for _, r := range o {
		switch fate := Fate(&r.Event); {
		case r.Kind != sim.Enqueued && r.Kind != sim.Requeued:
			places = append(places, Leg(&r.Event)+" at "+Clock(r.At))
		case fate != "":
			places = append(places, "in "+Name(r.Queue)+" since "+Clock(r.At)+" ("+fate+")")
		default:
			places = append(places, "waiting in "+Name(r.Queue))
		}
	}
	return cmp.Or(list(places), "not published")
}
