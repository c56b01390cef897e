package timeline

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/amqplay/amqplay/sim/scenario"
)

const (
	// checkpointEvery is the fewest events between two checkpoints, or two snapshots.
	checkpointEvery = 4096
	// silentEvery is the same where no records are made, and the run goes much faster.
	silentEvery = 32 * checkpointEvery

	// All checkpoints together hold about so many messages and nodes. Each counts for
	// at least minimumSize, which bounds their number.
	checkpointBudget = 48_000
	minimumSize      = 1000

	// A run that holds more than heavyBytes gets no checkpoint, and all together hold no more than two such.
	heavyBytes      = 96 << 20
	checkpointBytes = 2 * heavyBytes
)

// A checkpoint is a copy of the run between two instants, to go on from.
type checkpoint struct {
	index int // of the next event
	state *State
	run   *scenario.Run // nil at the start
	bytes int           // that the run and the state hold; in a snapshot, that the window has recorded so far
}

// checkpoints are in order, and begin with the start.
type checkpoints []checkpoint

// before returns the last one at or before an event.
func (cs checkpoints) before(index int) checkpoint {
	return cs[sort.Search(len(cs), func(i int) bool { return cs[i].index > index })-1]
}

// until returns those from before a time, and the start.
func (cs checkpoints) until(at time.Duration) checkpoints {
	return cs[:sort.Search(len(cs), func(i int) bool { return i > 0 && cs[i].run.Now() >= at })]
}

func (cs checkpoints) last() checkpoint { return cs[len(cs)-1] }

// add puts c in its place, and thins out the others to fit the budget. They stay
// densest around c, where the user is.
func (cs *checkpoints) add(c checkpoint) {
	all := slices.Insert(*cs, sort.Search(len(*cs), func(i int) bool { return (*cs)[i].index > c.index }), c)
	for len(all) > 3 && all.overBudget() {
		cheapest, least := 0, math.Inf(1)
		for i := 1; i < len(all)-1; i++ {
			gap := float64(all[i+1].index - all[i-1].index)
			if loss := gap * gap / math.Abs(float64(all[i].index-c.index)); loss < least {
				cheapest, least = i, loss
			}
		}
		all = slices.Delete(all, cheapest, cheapest+1)
	}
	*cs = all
}

func (cs checkpoints) overBudget() bool {
	size, bytes := 0, 0
	for _, c := range cs {
		size, bytes = size+max(c.state.size(), minimumSize), bytes+c.bytes
	}
	return size > checkpointBudget || bytes > checkpointBytes
}
