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

// Changes compares where each message of the second run is at a time with where it was in the first.
func Changes(before, after []*timeline.Record, until time.Duration) (changes []Change) {
	was, _ := outcomes(before, until)
	is, order := outcomes(after, until)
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

// outcomes says for each message where its copies are at a time. order is that of publishing.
func outcomes(records []*timeline.Record, until time.Duration) (byID map[string][]string, order []string) {
	records = slices.DeleteFunc(slices.Clone(records), func(r *timeline.Record) bool { return r.At > until || !r.Places() })
	lastOfMessage, lastOfCopy := map[string]*timeline.Record{}, map[uint64]*timeline.Record{}
	for _, r := range records {
		if lastOfMessage[r.Message.ID] == nil {
			order = append(order, r.Message.ID)
		}
		lastOfMessage[r.Message.ID], lastOfCopy[r.Copy.Number] = r, r
	}
	byID = map[string][]string{}
	for _, r := range records {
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
