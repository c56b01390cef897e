package plan

import (
	"maps"
	"slices"

	"github.com/amqplay/amqplay/sim"
)

// channel is what a replay knows of an open channel: its mode, and what its consumers have yet to settle.
type channel struct {
	name        string // see [Action.On]
	mode        sim.Mode
	tags        []uint64          // rising; of those after the first, some may be settled
	held        map[uint64]string // by tag, as the replay prints each
	uncommitted map[uint64]string // those that a rollback makes it hold again
}

func (c *channel) receive(tag uint64, summary string) {
	c.tags, c.held[tag] = append(c.tags, tag), summary
}

func (c *channel) isOldest(tag uint64) bool { return len(c.tags) > 0 && c.tags[0] == tag }

func (c *channel) settle(tag uint64, multiple bool) {
	c.release(tag)
	for ; len(c.tags) > 0; c.tags = c.tags[1:] {
		first := c.tags[0]
		if _, held := c.held[first]; held && (!multiple || tag != 0 && first > tag) {
			return
		}
		c.release(first)
	}
}

func (c *channel) release(tag uint64) {
	if summary, held := c.held[tag]; held && c.mode == sim.Transactional {
		c.uncommitted[tag] = summary
	}
	delete(c.held, tag)
}

// recover gives back all that is held. What a transaction has settled stays in it.
func (c *channel) recover() {
	c.tags = nil
	clear(c.held)
}

func (c *channel) commit() { clear(c.uncommitted) }

// rollBack returns the tags that the channel holds again.
func (c *channel) rollBack() []uint64 {
	tags := slices.Sorted(maps.Keys(c.uncommitted))
	if tags == nil {
		return nil
	}
	maps.Copy(c.held, c.uncommitted)
	clear(c.uncommitted)
	c.tags = slices.Sorted(maps.Keys(c.held))
	return tags
}

// unsettled returns what it holds, oldest first.
func (c *channel) unsettled() (summaries []string) {
	for _, tag := range c.tags {
		if summary, held := c.held[tag]; held {
			summaries = append(summaries, summary)
		}
	}
	return summaries
}
