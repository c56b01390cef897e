package timeline

import (
	"math"
	"time"

	"github.com/amqplay/amqplay/sim/scenario"
)

// A run that real clients drive is known only up to the broker's present. Whatever is due
// later may never happen, as a client can act first, so an ongoing timeline stops there.

// forever is how far the run of a whole scenario is known.
const forever = time.Duration(math.MaxInt64)

// NewOngoing returns a timeline at the start of a recording that has come up to a time.
// [Timeline.Edit] makes an ordinary timeline of it.
func NewOngoing(s *scenario.Scenario, known time.Duration) *Timeline {
	t := &Timeline{scenario: s.Tidy(), checkpoints: checkpoints{{state: newState()}}, known: known}
	t.open(0)
	t.LookAhead()
	return t
}

// Ongoing reports whether the run is known only up to [Timeline.Length].
func (t *Timeline) Ongoing() bool { return t.known != forever }

// Extend goes on with a recording that has come up to a later time. It has the
// steps of [Timeline.Scenario], and then those that were taken meanwhile.
func (t *Timeline) Extend(s *scenario.Scenario, known time.Duration) {
	t.scenario, t.known = s, known
	for _, p := range []*replay{t.head, t.seek.silent} {
		if p != nil {
			p.run.Extend(s)
			p.known = known
		}
	}
}

// Expects reports whether something is due within a minute of what is known, unless a client acts first.
func (t *Timeline) Expects() bool {
	at, ok := t.head.run.Next()
	return ok && at-aheadTime <= t.known
}
