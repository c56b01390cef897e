package sim

// The lanes of a quorum queue.
const (
	NormalLane   Lane = 256 + iota // priorities 0 to 4
	HighLane                       // priority 5 and up
	ReturnedLane                   // requeued messages, in the order of their return

	// RetainedLane holds dead letters until they have arrived. They are not ready, and no consumer gets them.
	RetainedLane Lane = -1
)

// Name returns the lane's name, or "" for one that is a priority.
func (l Lane) Name() string {
	switch l {
	case NormalLane:
		return "normal"
	case HighLane:
		return "high"
	case ReturnedLane:
		return "returned"
	case RetainedLane:
		return "retained"
	}
	return ""
}

// quorumLanes hold a quorum queue's ready messages. Returned ones go first. Then the high
// lane goes before the normal one, but every third turn is for the older of the two heads.
type quorumLanes struct {
	normal, high, returned []*entry
	turn                   int // of three; every removal from the two priority lanes takes one
}

func (l *quorumLanes) lane(id Lane) *[]*entry {
	switch id {
	case ReturnedLane:
		return &l.returned
	case HighLane:
		return &l.high
	}
	return &l.normal
}

// push puts e at the back of its lane, and counts the messages in that and in higher ones before it.
func (l *quorumLanes) push(e *entry) (ahead int) {
	for id := e.Lane; id <= ReturnedLane; id++ {
		ahead += len(*l.lane(id))
	}
	*l.lane(e.Lane) = append(*l.lane(e.Lane), e)
	return ahead
}

func (l *quorumLanes) head() *entry {
	switch {
	case len(l.returned) > 0:
		return l.returned[0]
	case len(l.normal) > 0 && (len(l.high) == 0 || l.turn == 2 && l.normal[0].Before(l.high[0])):
		return l.normal[0]
	case len(l.high) > 0:
		return l.high[0]
	}
	return nil
}

func (l *quorumLanes) pop() *entry {
	lane := *l.lane(l.head().Lane)
	e := l.skip()
	lane[0] = nil
	return e
}

// skip moves past the head, and leaves it in place for any copy of l.
func (l *quorumLanes) skip() *entry {
	e := l.head()
	lane := l.lane(e.Lane)
	*lane = (*lane)[1:]
	if e.Lane != ReturnedLane {
		l.turn = (l.turn + 1) % 3
	}
	return e
}
