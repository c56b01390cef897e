package sim

import (
	"cmp"
	"slices"
)

// service decides which of a quorum queue's consumers gets the next message.
// A consumer leaves the turns as soon as it is full, and rejoins last.
type service struct {
	turns   turns
	members []*consumer // those being served, and cancelled ones that hold messages

	// Under x-single-active-consumer the others wait. When one of them has a higher
	// priority, the active one gets nothing more, and yields once it has settled all.
	single   bool
	active   *consumer
	yielding bool
	waiting  []*consumer
}

func (s *service) subscribe(c *consumer) {
	c.prefetch = cmp.Or(c.prefetch, quorumMaxPrefetch)
	c.credit = max(int(c.prefetch)-c.unacked, 0)
	if s.single {
		s.wait(c)
		s.activate()
	} else {
		s.admitMember(c)
	}
}

func (s *service) unsubscribe(c *consumer) {
	s.turns.leave(c)
	s.waiting = without(s.waiting, c)
	if s.active == c {
		s.active, s.yielding = nil, false
	}
	if c.unacked == 0 {
		s.members = without(s.members, c)
	}
}

func (s *service) admitMember(c *consumer) {
	if !slices.Contains(s.members, c) {
		s.members = append(s.members, c)
	}
	s.offer(c)
}

// offer gives c a turn, if it may have one.
func (s *service) offer(c *consumer) {
	if c.subscribed && !c.queued && !c.full() && (!s.single || s.active == c && !s.yielding) {
		s.turns.join(c)
	}
}

func (s *service) served(c *consumer) {
	s.turns.leave(c)
	s.offer(c)
}

func (s *service) released(c *consumer) {
	c.release()
	c.credit = min(c.credit, int(c.prefetch))
	s.offer(c)
	if c.unacked == 0 && (!c.subscribed || s.active == c && s.yielding) {
		s.retire(c)
	}
}

// retire takes c out of service. If it is still subscribed, it waits.
func (s *service) retire(c *consumer) {
	s.unsubscribe(c)
	if c.subscribed {
		s.wait(c)
	}
}

func (s *service) wait(c *consumer) {
	s.waiting = append(s.waiting, c)
	slices.SortFunc(s.waiting, func(a, b *consumer) int {
		return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(b.credit, a.credit), cmp.Compare(a.serial, b.serial))
	})
}

// activate lets the first waiting consumer take over, if it may.
func (s *service) activate() {
	if len(s.waiting) == 0 {
		return
	}
	if s.active != nil && s.waiting[0].priority > s.active.priority {
		s.turns.leave(s.active)
		if s.yielding = true; s.active.unacked == 0 {
			s.retire(s.active)
		}
	}
	if s.active == nil {
		s.active, s.waiting = s.waiting[0], s.waiting[1:]
		s.admitMember(s.active)
	}
}
