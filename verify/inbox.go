package verify

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/amqplay/amqplay/sim/scenario"
)

// inbox collects what the clients of a run see during one step.
type inbox struct {
	mu      sync.Mutex
	lines   []arrival
	arrived chan struct{}
}

type arrival struct {
	scenario.Observation
	channel int // how many its client had opened
}

func (in *inbox) add(channel int, o scenario.Observation) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.lines = append(in.lines, arrival{o, channel})
	select {
	case in.arrived <- struct{}{}:
	default:
	}
}

// peek returns what has arrived, which must not be changed.
func (in *inbox) peek() []arrival {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.lines
}

func (in *inbox) count() int { return len(in.peek()) }

// wait reports whether something may have arrived within the limit.
func (in *inbox) wait(ctx context.Context, limit time.Duration) bool {
	select {
	case <-in.arrived:
		return true
	case <-time.After(limit):
	case <-ctx.Done():
	}
	return false
}

// drain empties the inbox, and returns its lines in a transcript's order.
func (in *inbox) drain() (lines []scenario.Observation) {
	in.mu.Lock()
	defer in.mu.Unlock()
	// amqp091-go gives each consumer a goroutine. Tags restore the order on the wire.
	key := func(a *arrival) (int, uint64) {
		if a.Event != scenario.Delivered {
			return 0, 0
		}
		return a.channel, a.DeliveryTag
	}
	slices.SortStableFunc(in.lines, func(a, b arrival) int {
		channelA, tagA := key(&a)
		channelB, tagB := key(&b)
		return cmp.Or(cmp.Compare(channelA, channelB), cmp.Compare(tagA, tagB))
	})
	for _, a := range in.lines {
		lines = append(lines, a.Observation)
	}
	in.lines = nil
	scenario.SortTranscript(lines)
	return lines
}
