package check

import (
	"fmt"
	"strconv"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/timeline"
)

// routes works out where each queue's dead letters go, without any traffic.
type routes struct {
	state   *timeline.State
	bound   map[string]bool // the exchanges that lead anywhere
	targets map[[2]string][]explain.Match
}

func newRoutes(s *timeline.State) *routes {
	r := &routes{state: s, bound: map[string]bool{}, targets: map[[2]string][]explain.Match{}}
	for _, b := range s.Bindings {
		r.bound[b.Source] = r.bound[b.Source] || !b.Deleted
	}
	return r
}

// next returns the queues that q's dead letters go straight to. known is false
// if they may go elsewhere too, which depends on the message.
func (r *routes) next(q *timeline.Queue) (queues []*timeline.Queue, known bool) {
	name, deadLetters := q.Settings[sim.DeadLetterExchangeArg].(string)
	key, fixed := q.Settings[sim.DeadLetterRoutingKeyArg].(string)
	x := r.state.Exchange(name)
	switch {
	case !deadLetters || x == nil:
		return nil, true
	case name == "" && fixed:
		if target := r.state.Queue(key); target != nil {
			queues = append(queues, target)
		}
		return queues, true
	case x.Type != sim.Fanout && (!fixed || x.Type == sim.Headers):
		return nil, false
	}
	route := [2]string{name, key}
	if _, tried := r.targets[route]; !tried {
		r.targets[route] = explain.Trial(r.state, x, key, nil)
	}
	known = x.Alternate == ""
	for _, m := range r.targets[route] {
		if known = known && (!m.Matches || !m.ToExchange); m.Matches && !m.ToExchange {
			queues = append(queues, r.state.Queue(m.Destination))
		}
	}
	return queues, known
}

// circles reports whether a message can come back to start by expiry alone.
func (r *routes) circles(start *timeline.Queue) bool {
	seen := map[*timeline.Queue]bool{}
	for pending := []*timeline.Queue{start}; len(pending) > 0; pending = pending[1:] {
		if q := pending[0]; !seen[q] && q.Settings[sim.MessageTTLArg] != nil {
			seen[q] = true
			targets, _ := r.next(q)
			for _, target := range targets {
				if target == start {
					return true
				}
			}
			pending = append(pending, targets...)
		}
	}
	return false
}

func (q subject) checkDeadLetters() {
	name, deadLetters := q.Settings[sim.DeadLetterExchangeArg].(string)
	key, _ := q.Settings[sim.DeadLetterRoutingKeyArg].(string)
	targets, known := q.routes.next(q.Queue)
	if q.unrouted != nil {
		key = q.unrouted.Message.RoutingKey
	}
	switch x := q.state.Exchange(name); {
	case !deadLetters:
	case x == nil || x.Deleted:
		q.report("dlx-missing",
			fmt.Sprintf("%s dead-letters to %s, which does not exist. The broker does not create it, and drops the dead letters.", q.name, explain.Name(name)),
			"Declare the exchange, and bind a queue to it.")
	case name != "" && !q.routes.bound[name] && x.Alternate == "":
		q.report("dlx-unbound",
			fmt.Sprintf("%s dead-letters to %s, which has no bindings, so the dead letters are lost.", q.name, explain.Name(name)),
			"Bind a queue to the exchange.")
	case q.unrouted != nil, known && targets == nil:
		q.report("dlx-unbound",
			fmt.Sprintf("Dead letters of %s with the key %s find no queue through %s, and are lost.", q.name, strconv.Quote(key), explain.Exchange(name)),
			"Add a binding for that key, set x-dead-letter-routing-key, or use a fanout exchange.")
	}
	if q.cycled != nil || q.routes.circles(q.Queue) {
		q.report("cycle-drops",
			fmt.Sprintf("Dead letters of %s come back to it with no rejection on the way. The broker drops a message on its second lap.", q.name),
			"End the route in a queue without a TTL, or have a consumer reject the message on each lap.")
	}
}
