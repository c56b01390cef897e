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

	exchanges, queues, clients index
	bindings                   bindingFinder
	policies                   finder
	messages                   int // ready or unacked
	links                      int // targets and sources
}

// index finds nodes by name.
type index struct {
	places map[string]int

	// Events come in runs about one node, so the last answer is kept.
	name  string
	place int // from 1
}

// find returns the place of a node, counted from 1, or 0.
func (x *index) find(name string) int {
	if x.place == 0 || x.name != name {
		x.name, x.place = name, x.places[name]
	}
	return x.place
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
	Producer *Record   // the start of its latest producer
	Worker   *Record   // the start of its latest worker
	Starts   []*Record // of all its producers and workers so far
	Targets  []string  // the exchanges that it has published to
	Sources  []string  // the queues that it has taken from
	Sent     int
	Produced int  // of those, by its latest producer
	Halted   bool // whether it lost its channel, and its producer has sent nothing since

	Subscriptions []*Record // those that are running
	Held          []*Record // unacked, oldest first
	Working       *Record   // what its worker is busy with
	Closed        bool      // whether it lost its channel, and has done nothing since

	helpers
}

// helpers serve a client's lists.
type helpers struct {
	targets, sources    nameSet
	subscriptions, held finder
}

// ByHand reports whether the client has a producer, and only publishes by hand can have gone to an exchange.
func (c *Client) ByHand(exchange string) bool {
	return c.Producer != nil && !slices.ContainsFunc(c.Starts, func(r *Record) bool {
		if s := r.Definition; s.Op == scenario.WorkerStart {
			return exchange == "" && slices.ContainsFunc(s.Rules, scenario.Rule.Publishes)
		}
		return r.Definition.Exchange == exchange
	})
}

// Tail counts messages that are gone, and keeps the latest.
type Tail struct {
	Count  int
	Latest []*Record // oldest first
}

func (t *Tail) bytes() (bytes int) {
	for _, r := range t.Latest {
		bytes += r.Message.Size()
	}
	return bytes
}

func newState() *State {
	s := &State{}
	for _, x := range sim.Predeclared() {
		*ensure(&s.Exchanges, &s.exchanges, x.Name) = Exchange{Exchange: x}
	}
	return s
}

// Exchange returns the exchange of that name, or nil if there never was one.
func (s *State) Exchange(name string) *Exchange { return find(s.Exchanges, &s.exchanges, name) }

// Queue returns the queue of that name, or nil if there never was one.
func (s *State) Queue(name string) *Queue { return find(s.Queues, &s.queues, name) }

// Client returns the client of that name, or nil if it has neither sent nor taken.
func (s *State) Client(name string) *Client { return find(s.Clients, &s.clients, name) }

func find[T Exchange | Queue | Client](nodes []*T, x *index, name string) *T {
	if place := x.find(name); place > 0 {
		return nodes[place-1]
	}
	return nil
}

func ensure[T Exchange | Queue | Client](nodes *[]*T, x *index, name string) *T {
	if x.find(name) == 0 {
		if x.places == nil {
			x.places = map[string]int{}
		}
		*nodes = append(*nodes, new(T))
		x.places[name] = len(*nodes)
	}
	return find(*nodes, x, name)
}

// size counts what a clone has to copy.
func (s *State) size() int {
	return s.messages + s.links + len(s.Exchanges) + len(s.Queues) + len(s.Clients) + len(s.Bindings) + len(s.Policies)
}

func (s *State) clone() *State {
	c := *s
	c.bindings, c.policies = bindingFinder{}, finder{}
	for _, x := range []*index{&c.exchanges, &c.queues, &c.clients} {
		x.places = maps.Clone(x.places)
	}
	c.Bindings, c.Policies = slices.Clone(s.Bindings), slices.Clone(s.Policies)
	c.Done.Latest, c.Lost.Latest = slices.Clone(s.Done.Latest), slices.Clone(s.Lost.Latest)
	c.Exchanges = cloneAll(s.Exchanges, func(*Exchange) {})
	c.Queues = cloneAll(s.Queues, func(q *Queue) {
		q.lapsed = slices.Clip(q.lapsed)
		q.Lanes = cloneAll(q.Lanes, func(l *Lane) { *l = Lane{ID: l.ID, Copies: slices.Clone(l.Copies), Departed: l.Departed} })
	})
	c.Clients = cloneAll(s.Clients, func(c *Client) {
		c.helpers = helpers{}
		c.Starts = slices.Clip(c.Starts)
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
