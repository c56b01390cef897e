package lessons

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Fate is something that can happen to a message.
type Fate string

// The fates that a goal can ask for.
const (
	Queued       Fate = "queued" // entered a queue
	Delivered    Fate = "delivered"
	Acked        Fate = "acked" // by an ack or by auto-ack
	DeadLettered Fate = "dead-lettered"
	Lost         Fate = "lost"    // dropped, unroutable or refused
	Waiting      Fate = "waiting" // still ready in a queue at the end
)

// Fates lists them all.
var Fates = []Fate{Queued, Delivered, Acked, DeadLettered, Lost, Waiting}

// Goal says what must happen to some messages. It speaks only of outcomes, so any
// way of getting there passes.
type Goal struct {
	Text     string   `json:"text"`
	Messages []string `json:"messages"` // ids; one that ends in * stands for all that begin so
	Fate     Fate     `json:"fate"`

	// These narrow the fate down.
	Queue  string     `json:"queue,omitempty"`
	Client string     `json:"client,omitempty"`
	Reason sim.Reason `json:"reason,omitempty"` // of this death, or of the message's last
	FromMs uint64     `json:"from_ms,omitempty" yaml:"from_ms"`
	ByMs   uint64     `json:"by_ms,omitempty" yaml:"by_ms"`
	Before []string   `json:"before,omitempty"` // messages that must not meet the fate first

	Count *int `json:"count,omitempty"` // how many of the messages must; all if not set
}

// Verdict says whether a goal is met, and if not, what happened instead.
type Verdict struct {
	Met     bool
	Instead string
}

// history is what happened to the messages of one run.
type history struct {
	events  []scenario.Event // those about messages
	ids     []string         // in order of publication
	waiting map[uint64]bool  // by copy number
}

// Judge plays a scenario to its end, and returns a verdict for each goal.
func Judge(s *scenario.Scenario, goals []Goal) ([]Verdict, error) {
	h := history{waiting: map[uint64]bool{}}
	if err := s.Play(scenario.Options{OnEvent: h.record}); err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(goals))
	for i, goal := range goals {
		verdicts[i] = h.judge(goal)
	}
	return verdicts, nil
}

// Solved reports whether every goal is met.
func Solved(verdicts []Verdict) bool {
	return !slices.ContainsFunc(verdicts, func(v Verdict) bool { return !v.Met })
}

func (h *history) record(e *scenario.Event) {
	switch e.Kind {
	case sim.Published, sim.Refused:
		if e.Message == nil {
			return
		}
		h.ids = append(h.ids, e.Message.ID)
	case sim.Enqueued, sim.Requeued, sim.Delivered, sim.Acked, sim.DeadLettered, sim.Dropped, sim.Unroutable:
		h.waiting[e.Copy.Number] = e.Kind == sim.Enqueued || e.Kind == sim.Requeued
	default:
		return
	}
	h.events = append(h.events, *e)
}

func matches(patterns []string, id string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return id == pattern || open && strings.HasPrefix(id, prefix)
	})
}

// meets reports whether an event is the fate that the goal asks for, at any time.
func (h *history) meets(g Goal, e *scenario.Event) bool {
	var is bool
	switch g.Fate {
	case Queued:
		is = e.Kind == sim.Enqueued
	case Delivered:
		is = e.Kind == sim.Delivered
	case Acked:
		is = e.Kind == sim.Acked || e.Kind == sim.Delivered && e.AutoAck
	case DeadLettered:
		is = e.Kind == sim.DeadLettered
	case Lost:
		is = e.Kind == sim.Dropped || e.Kind == sim.Unroutable || e.Kind == sim.Refused
	case Waiting:
		is = e.Kind == sim.Enqueued && h.waiting[e.Copy.Number]
	}
	return is && (g.Queue == "" || g.Queue == e.Queue) && (g.Client == "" || g.Client == e.Client) &&
		(g.Reason == "" || string(g.Reason) == explain.Fate(e))
}

func (h *history) judge(g Goal) Verdict {
	met := map[string]*scenario.Event{}  // the event that meets the goal, by message
	near := map[string]*scenario.Event{} // the right fate at the wrong time
	last := map[string]*scenario.Event{}
	var rival *scenario.Event
	for i := range h.events {
		e := &h.events[i]
		id := e.Message.ID
		if !matches(g.Messages, id) {
			if rival == nil && matches(g.Before, id) && h.meets(g, e) {
				rival = e
			}
			continue
		}
		last[id] = e
		switch inTime := e.At >= scenario.Millis(g.FromMs) && (g.ByMs == 0 || e.At <= scenario.Millis(g.ByMs)); {
		case !h.meets(g, e) || met[id] != nil:
		case inTime && rival == nil:
			met[id] = e
		case near[id] == nil:
			near[id] = cmp.Or(rival, e)
		}
	}

	tell := func(e *scenario.Event) string { return "At " + explain.Clock(e.At) + ", " + explain.Sentence(e) }
	switch {
	case len(last) == 0:
		return Verdict{Instead: "No such message was published."}
	case g.Count != nil && *g.Count == len(met):
		return Verdict{Met: true}
	case g.Count != nil && *g.Count == 0:
		return Verdict{Instead: tell(met[slices.Min(slices.Collect(maps.Keys(met)))])}
	case g.Count != nil:
		return Verdict{Instead: fmt.Sprintf("That happened to %s.", explain.Count(len(met), "message"))}
	}
	for _, id := range h.ids {
		if last[id] != nil && met[id] == nil {
			e := cmp.Or(near[id], last[id])
			if e.Kind == sim.Enqueued && h.waiting[e.Copy.Number] && near[id] == nil {
				return Verdict{Instead: tell(e) + " It was still there at the end."}
			}
			return Verdict{Instead: tell(e)}
		}
	}
	return Verdict{Met: true}
}
