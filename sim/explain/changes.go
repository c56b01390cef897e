package explain

import (
	"cmp"
	"slices"
	"time"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/timeline"
)

// Change is a message that turned out differently in a second run.
type Change struct {
	ID          string
	Now, Before string
}

// Changes compares where each message is at a time with where it was in an earlier
// run. If the records lack the start of a run, it compares the messages that both have whole.
func Changes(before, after []*timeline.Record, until time.Duration) (changes []Change) {
	var from time.Duration
	for _, records := range [][]*timeline.Record{before, after} {
		if len(records) > 0 && records[0].Index > 0 {
			from = max(from, records[0].At+1)
		}
	}
	was, former := outcomes(before, from, until)
	is, order := outcomes(after, from, until)
	for _, id := range former {
		if _, published := is[id]; !published {
			order = append(order, id)
		}
	}
	for _, id := range order {
		now, earlier := is[id], was[id]
		shared := 0
		for shared < min(len(now), len(earlier)) && now[shared] == earlier[shared] {
			shared++
		}
		if shared < max(len(now), len(earlier)) {
			changes = append(changes, Change{id, brief(now, shared), brief(earlier, shared)})
		}
	}
	return changes
}

// outcomes says for each message that was published between two times where its copies
// are at the second. order is that of publishing.
func outcomes(records []*timeline.Record, from, until time.Duration) (byID map[string][]string, order []string) {
	var placings []*timeline.Record
	lastOfMessage, lastOfCopy := map[string]*timeline.Record{}, map[uint64]*timeline.Record{}
	for _, r := range records {
		if r.At < from || r.At > until || !r.Places() {
			continue
		}
		if lastOfMessage[r.Message.ID] == nil {
			if from > 0 && r.Kind != sim.Published {
				continue
			}
			order = append(order, r.Message.ID)
		}
		placings = append(placings, r)
		lastOfMessage[r.Message.ID], lastOfCopy[r.Copy.Number] = r, r
	}
	byID = map[string][]string{}
	for _, r := range placings {
		current := r.Copy.Number == 0 || r == lastOfCopy[r.Copy.Number]
		if r.Kind == sim.Published || r.Kind == sim.DeadLettered { // in transit, until anything else happens to it
			current = r == lastOfMessage[r.Message.ID]
		}
		if current {
			byID[r.Message.ID] = append(byID[r.Message.ID], place(r))
		}
	}
	return byID, order
}

func place(r *timeline.Record) string {
	switch fate := Fate(&r.Event); {
	case r.Kind != sim.Enqueued && r.Kind != sim.Requeued:
		return Leg(&r.Event) + " at " + Clock(r.At)
	case fate != "":
		return "in " + Name(r.Queue) + " since " + Clock(r.At) + " (" + fate + ")"
	}
	return "waiting in " + Name(r.Queue)
}

// brief lists places. Of many it shows a few, and among them the one at index.
func brief(places []string, index int) string {
	const shown = 8
	if n := len(places); n > shown {
		start := min(index, n-shown)
		places = slices.Concat(places[start:start+shown], []string{Count(n-shown, "other place")})
	}
	return cmp.Or(list(places), "not published")
}
