package timeline

import (
	"slices"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Journey returns the past records about a message and all its copies, oldest first.
func (t *Timeline) Journey(id string) (journey []*Record) {
	for r := t.latest[id]; r != nil; r = r.earlier {
		if r.Index < t.position {
			journey = append(journey, r)
		}
	}
	slices.Reverse(journey)
	return journey
}

// Places reports whether the record puts a message somewhere, or ends it.
func (r *Record) Places() bool {
	switch r.Kind {
	case sim.Published, sim.Enqueued, sim.Requeued, sim.Delivered, sim.Acked, sim.DeadLettered, sim.Dropped, sim.Unroutable:
		return true
	}
	return r.Kind == sim.Refused && r.Message != nil
}

// Locate returns the record that put a message where it is now, or nil if it is
// not published yet. Of several copies it follows the one that was in the given
// queue, through dead-lettering and moves too.
func (t *Timeline) Locate(id, queue string) *Record {
	var last, followed *Record
	for _, r := range t.Journey(id) {
		if !r.Places() || r.Reason == scenario.Moved {
			continue
		}
		switch inTransit := followed != nil && (followed.Kind == sim.DeadLettered || followed.Kind == sim.Published); {
		case r.Kind == sim.Published && last != nil:
			followed = r
		case inTransit && r.Message == followed.Message,
			followed != nil && followed.Copy.Number != 0 && r.Copy.Number == followed.Copy.Number,
			r.Queue == queue && queue != "":
			followed = r
		}
		last = r
	}
	if followed != nil {
		return followed
	}
	if q := t.state.Queue(queue); last == nil && q != nil { // it has waited for longer than records are kept
		return q.Find(id)
	}
	return last
}

// Origin returns the record that put the same copy where r takes it from, or nil.
func (r *Record) Origin() *Record {
	for o := r.earlier; o != nil && r.Copy.Number != 0; o = o.earlier {
		if o.Places() && o.Copy.Number == r.Copy.Number {
			return o
		}
	}
	return nil
}
