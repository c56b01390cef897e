package timeline

import (
	"maps"
	"slices"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// TailLength is how many of the latest finished messages a [Tail] keeps.
const TailLength = 12

// State is what a watcher knows after some records: the nodes, and each message
// in its place. A message is represented by the record that put it there.
// Nodes are kept in order of appearance, and stay listed after they are deleted.
type State struct {
	Exchanges []*Exchange
	Queues    []*Queue
	Clients   []*Client
	Bindings  []Binding
	Policies  []*Record // of kind PolicySet, those in force
	Done      Tail      // acked
	Lost      Tail      // dropped, unroutable or refused

	// Revision rises whenever a node, a connection between nodes or a lane is added or changed.
	Revision int

	exchanges, queues, clients map[string]int // indexes by name
	holders                    map[uint64]int // the index of the client, by copy number
	ready                      int
}

// Exchange is an exchange as a watcher sees it.
type Exchange struct {
	sim.Exchange
	Declared  *Record // nil for one that the broker starts with
	Alternate string
	Policy    *sim.Policy
	Deleted   bool
}

// Binding is a binding with the record that made it.
type Binding struct {
	*sim.Binding
	Declared *Record
	Deleted  bool
}

// Client is a connection in its roles of publisher and consumer.
type Client struct {
	Name     string
	Producer *Record  // the start of its latest producer
	Worker   *Record  // the start of its latest worker
	Targets  []string // the exchanges that it has published to
	Sources  []string // the queues that it has taken from
	Sent     int

	Subscriptions []*Record // those that are running
	Held          []*Record // unacked, oldest first
	Working       *Record   // what its worker is busy with
	Closed        bool      // whether it lost its channel, and has done nothing since
}

// Tail counts messages that are gone, and keeps the latest.
type Tail struct {
	Count  int
	Latest []*Record // oldest first
}

func (t *Tail) add(r *Record) {
	t.Count++
	t.Latest = append(t.Latest[max(len(t.Latest)-TailLength+1, 0):], r)
}

func newState() *State {
	s := &State{exchanges: map[string]int{}, queues: map[string]int{}, clients: map[string]int{}, holders: map[uint64]int{}}
	for _, x := range sim.Predeclared() {
		*ensure(&s.Exchanges, s.exchanges, x.Name) = Exchange{Exchange: x}
	}
	return s
}

// Exchange returns the exchange of that name, or nil if there never was one.
func (s *State) Exchange(name string) *Exchange { return find(s.Exchanges, s.exchanges, name) }

// Queue returns the queue of that name, or nil if there never was one.
func (s *State) Queue(name string) *Queue { return find(s.Queues, s.queues, name) }

// Client returns the client of that name, or nil if it has neither sent nor taken.
func (s *State) Client(name string) *Client { return find(s.Clients, s.clients, name) }

func find[T Exchange | Queue | Client](nodes []*T, index map[string]int, name string) *T {
	if i, ok := index[name]; ok {
		return nodes[i]
	}
	return nil
}

func ensure[T Exchange | Queue | Client](nodes *[]*T, index map[string]int, name string) *T {
	if _, ok := index[name]; !ok {
		index[name], *nodes = len(*nodes), append(*nodes, new(T))
	}
	return (*nodes)[index[name]]
}

func (s *State) size() int { return s.ready + len(s.holders) + len(s.Queues) + len(s.Bindings) }

func (s *State) clone() *State {
	c := *s
	c.exchanges, c.queues, c.clients = maps.Clone(s.exchanges), maps.Clone(s.queues), maps.Clone(s.clients)
	c.holders, c.Bindings, c.Policies = maps.Clone(s.holders), slices.Clone(s.Bindings), slices.Clone(s.Policies)
	c.Done.Latest, c.Lost.Latest = slices.Clone(s.Done.Latest), slices.Clone(s.Lost.Latest)
	c.Exchanges = cloneAll(s.Exchanges, func(*Exchange) {})
	c.Queues = cloneAll(s.Queues, func(q *Queue) {
		q.Lanes = cloneAll(q.Lanes, func(l *Lane) { l.Copies = slices.Clone(l.Copies) })
	})
	c.Clients = cloneAll(s.Clients, func(c *Client) {
		c.Targets, c.Sources = slices.Clone(c.Targets), slices.Clone(c.Sources)
		c.Subscriptions, c.Held = slices.Clone(c.Subscriptions), slices.Clone(c.Held)
	})
	return &c
}

func cloneAll[T Exchange | Queue | Client | Lane](nodes []*T, deepen func(*T)) []*T {
	clones := make([]*T, len(nodes))
	for i, node := range nodes {
		clone := *node
		deepen(&clone)
		clones[i] = &clone
	}
	return clones
}

func (s *State) apply(r *Record) {
	if r.Message != nil {
		s.move(r)
	} else if r.Kind != sim.GotNothing {
		s.Revision++
	}
	switch r.Kind {
	case sim.ExchangeDeclared:
		x := ensure(&s.Exchanges, s.exchanges, r.Exchange)
		*x = Exchange{Exchange: *r.NewExchange, Declared: r}
		x.Alternate, _ = x.Arguments[sim.AlternateExchangeArg].(string)
	case sim.ExchangeDeleted:
		s.Exchange(r.Exchange).Deleted = true
	case sim.QueueDeclared:
		q := ensure(&s.Queues, s.queues, r.Queue)
		*q = Queue{Queue: *r.NewQueue, Declared: r, Settings: r.Settings, Policy: r.Policy, Lanes: q.Lanes, ViaDefault: q.ViaDefault}
	case sim.QueueDeleted:
		if q := s.Queue(r.Queue); q != nil && !q.Deleted {
			q.Deleted, q.Deletion = true, r
		}
	case sim.Configured:
		if q := s.Queue(r.Queue); q != nil {
			q.Settings, q.Policy = r.Settings, r.Policy
		} else {
			x := s.Exchange(r.Exchange)
			x.Alternate, _ = r.Settings[sim.AlternateExchangeArg].(string)
			x.Policy = r.Policy
		}
	case sim.Bound:
		s.Bindings = append(s.Bindings, Binding{Binding: r.Binding, Declared: r})
	case sim.Unbound:
		for i, b := range s.Bindings {
			// A forked broker has copies of its bindings, so compare by value.
			if !b.Deleted && b.same(r.Binding) {
				s.Bindings[i].Deleted = true
			}
		}
	case sim.PolicySet, sim.PolicyCleared:
		s.Policies = slices.DeleteFunc(s.Policies, func(p *Record) bool {
			return p.Policy.Name == r.Policy.Name && p.Policy.Operator == r.Policy.Operator
		})
		if r.Kind == sim.PolicySet {
			s.Policies = append(s.Policies, r)
		}
	default:
		s.applyToClient(r)
	}
}

func (b Binding) same(o *sim.Binding) bool {
	return b.Source == o.Source && b.Destination == o.Destination && b.ToExchange == o.ToExchange && b.Key == o.Key &&
		sim.FormatValue(b.Arguments) == sim.FormatValue(o.Arguments)
}

func (s *State) applyToClient(r *Record) {
	switch r.Kind {
	case scenario.Started:
		if c := s.client(r); r.Definition.Op == scenario.ProducerStart {
			if c.Producer = r; r.Definition.Exchange+r.Definition.RoutingKey != "" { // or else it is not connected yet
				c.Targets = s.including(c.Targets, r.Definition.Exchange)
			}
		} else {
			c.Worker, c.Sources = r, s.including(c.Sources, r.Definition.Queue)
		}
	case sim.Published:
		c := s.client(r)
		c.Sent, c.Targets = c.Sent+1, s.including(c.Targets, r.Exchange)
	case sim.Subscribed:
		c := s.client(r)
		c.Subscriptions, c.Sources = append(c.Subscriptions, r), s.including(c.Sources, r.Queue)
	case sim.Delivered, sim.GotNothing:
		c := s.client(r)
		c.Sources = s.including(c.Sources, r.Queue)
	case scenario.Working:
		s.client(r).Working = r
	case sim.Cancelled:
		c := s.Client(r.Client)
		c.Subscriptions = slices.DeleteFunc(c.Subscriptions, func(sub *Record) bool { return sub.ConsumerTag == r.ConsumerTag })
	case sim.Refused, sim.Closed:
		if r.Message != nil {
			c := s.client(r)
			c.Targets = s.including(c.Targets, r.Message.Exchange)
		}
		if c := s.Client(r.Client); c != nil {
			c.Closed, c.Working = true, nil
		}
	}
}

// client returns the client that acts in r.
func (s *State) client(r *Record) *Client {
	c := ensure(&s.Clients, s.clients, r.Client)
	c.Name, c.Closed = r.Client, false
	return c
}

func (s *State) including(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	s.Revision++
	return append(names, name)
}
