package timeline

import (
	"cmp"
	"slices"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Queue is a queue as a watcher sees it.
type Queue struct {
	sim.Queue
	Declared   *Record
	Settings   sim.Table // arguments and policy merged
	Policy     *sim.Policy
	Deleted    bool
	Deletion   *Record
	ViaDefault bool // whether the default exchange has routed to it

	Lanes          []*Lane // all that have been used, highest first
	Ready, Unacked int
	head           uint64
}

// Lane holds the ready messages of one priority.
type Lane struct {
	ID       sim.Lane
	Copies   []*Record // head first
	Departed int       // how many have left by the head, net of those that came back
}

// Quorum reports whether it is a quorum queue.
func (q *Queue) Quorum() bool { return q.Settings[sim.QueueTypeArg] == sim.Quorum }

// Lane returns a lane, which is empty if it has never been used.
func (q *Queue) Lane(id sim.Lane) *Lane {
	if i, found := q.laneIndex(id); found {
		return q.Lanes[i]
	}
	return &Lane{ID: id}
}

func (q *Queue) laneIndex(id sim.Lane) (int, bool) {
	return slices.BinarySearchFunc(q.Lanes, id, func(l *Lane, id sim.Lane) int { return cmp.Compare(id, l.ID) })
}

// Head returns the message that is next out, or nil.
func (q *Queue) Head() (head *Record) {
	for _, lane := range q.Lanes {
		if len(lane.Copies) > 0 && (head == nil || lane.Copies[0].Copy.Number == q.head) {
			head = lane.Copies[0]
		}
	}
	return head
}

// Find returns a ready message by its id, or nil.
func (q *Queue) Find(id string) *Record {
	for _, lane := range q.Lanes {
		if i := slices.IndexFunc(lane.Copies, func(r *Record) bool { return r.Message.ID == id }); i >= 0 {
			return lane.Copies[i]
		}
	}
	return nil
}

// Ahead counts the messages before a ready one: in higher lanes, and in its own.
func (q *Queue) Ahead(r *Record) (higher, same int) {
	for _, lane := range q.Lanes {
		if lane.ID > r.Copy.Lane {
			higher += len(lane.Copies)
		}
	}
	return higher, slices.Index(q.Lane(r.Copy.Lane).Copies, r)
}

func (q *Queue) add(r *Record) {
	i, found := q.laneIndex(r.Copy.Lane)
	if !found {
		q.Lanes = slices.Insert(q.Lanes, i, &Lane{ID: r.Copy.Lane})
	}
	lane := q.Lanes[i]
	at := len(lane.Copies)
	if r.Kind == sim.Requeued && !q.Quorum() { // back to its old place
		at, _ = slices.BinarySearchFunc(lane.Copies, r, func(a, b *Record) int { return cmp.Compare(a.Copy.Number, b.Copy.Number) })
		lane.Departed--
	}
	lane.Copies = slices.Insert(lane.Copies, at, r)
	q.Ready++
}

func (q *Queue) remove(c sim.Copy) {
	lane := q.Lane(c.Lane)
	if lane.Copies[0].Copy.Number == c.Number {
		lane.Departed++
	}
	lane.Copies, _ = take(lane.Copies, c.Number)
	q.Ready--
}

// take removes a copy from a list, in no time if it is the first.
func take(list []*Record, number uint64) (rest []*Record, taken *Record) {
	i := slices.IndexFunc(list, func(r *Record) bool { return r.Copy.Number == number })
	taken = list[i]
	copy(list[1:], list[:i])
	list[0] = nil
	return list[1:], taken
}

// move takes a message from where it was, and puts it where r says.
func (s *State) move(r *Record) {
	q := s.Queue(r.Queue)
	if r.Places() && r.Copy.Number != 0 {
		if r.Kind != sim.Enqueued {
			s.lift(q, r.Copy)
		}
		q.head = r.Head
	}
	switch {
	case r.Kind == sim.Enqueued, r.Kind == sim.Requeued:
		lanes := len(q.Lanes)
		q.add(r)
		s.ready, s.Revision = s.ready+1, s.Revision+len(q.Lanes)-lanes
	case r.Kind == sim.Delivered && !r.AutoAck:
		c := s.client(r)
		c.Held, s.holders[r.Copy.Number] = append(c.Held, r), s.clients[c.Name]
		q.Unacked++
	case r.Kind == sim.Delivered, r.Kind == sim.Acked && r.Reason != scenario.Moved:
		s.Done.add(r)
	case r.Kind == sim.Dropped, r.Kind == sim.Unroutable, r.Kind == sim.Refused:
		s.Lost.add(r)
	case r.Kind == sim.Routed && r.Exchange == "" && !s.Queue(r.Binding.Destination).ViaDefault:
		s.Queue(r.Binding.Destination).ViaDefault = true
		s.Revision++
	}
}

// lift takes a copy from the client that holds it, or else from its queue.
func (s *State) lift(q *Queue, lifted sim.Copy) {
	holder, held := s.holders[lifted.Number]
	if !held {
		q.remove(lifted)
		s.ready--
		return
	}
	delete(s.holders, lifted.Number)
	c := s.Clients[holder]
	var delivery *Record
	if c.Held, delivery = take(c.Held, lifted.Number); delivery.Index > q.Declared.Index { // not from a deleted namesake
		q.Unacked--
	}
	if c.Working != nil && c.Working.Copy.Number == lifted.Number {
		c.Working = nil
	}
}
