package lessons

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/timeline"
)

// Verdict says whether a goal is met, and if not, what happened instead.
type Verdict struct {
	Met     bool
	At      time.Duration // of the last event that meets it; 0 if it asks for none
	Instead string
}

// MaxEvents is the most that a run may have. The page judges it at once, on each edit.
const MaxEvents = 100_000

// Judge plays a scenario to its end, and returns a verdict for each goal.
func Judge(s *scenario.Scenario, goals []Goal) ([]Verdict, error) {
	h := history{events: map[string][]*timeline.Record{}, waiting: map[uint64]bool{}, skipped: map[uint64]*timeline.Record{}}
	if _, err := timeline.Watch(s, MaxEvents, h.record); err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(goals))
	for i := range goals {
		verdicts[i] = h.judge(&goals[i])
	}
	// A policy that was refused shows in no message's way, so the first goal that fails tells of it.
	refused := slices.IndexFunc(h.all, func(e *timeline.Record) bool { return e.Kind == sim.PolicyRefused })
	if failed := slices.IndexFunc(verdicts, func(v Verdict) bool { return !v.Met }); refused >= 0 && failed >= 0 {
		verdicts[failed].Instead += " " + explain.Sentence(&h.all[refused].Event)
	}
	return verdicts, nil
}

// Solved reports whether every goal is met.
func Solved(verdicts []Verdict) bool {
	return !slices.ContainsFunc(verdicts, func(v Verdict) bool { return !v.Met })
}

// history is what happened in one run.
type history struct {
	all     []*timeline.Record
	ids     []string                      // in order of publication
	events  map[string][]*timeline.Record // by message
	waiting map[uint64]bool               // by copy number
	skipped map[uint64]*timeline.Record   // likewise
}

func (h *history) record(e *timeline.Record) {
	h.all = append(h.all, e)
	if e.Message == nil {
		return
	}
	id := e.Message.ID
	if h.events[id] == nil {
		h.ids = append(h.ids, id)
	}
	h.events[id] = append(h.events[id], e)
	if e.Places() {
		h.waiting[e.Copy.Number] = e.Kind == sim.Enqueued || e.Kind == sim.Requeued
	}
	if e.Kind == scenario.PassedOver {
		h.skipped[e.Copy.Number] = e
	}
}

// meets reports whether an event is the fate that the goal asks for, at any time.
func (h *history) meets(g *Goal, e *timeline.Record) bool {
	switch {
	case !g.describes(e):
		return false
	case g.Fate == Waiting:
		return h.waiting[e.Copy.Number]
	case g.Fate == Done:
		return e.Reason != scenario.Moved && h.skipped[e.Copy.Number] == nil
	}
	return true
}

func (h *history) judge(g *Goal) Verdict {
	if len(g.Messages) == 0 {
		return h.judgeClients(g)
	}
	var met, unmet []Verdict
	var proof *timeline.Record // what the first message that meets the goal did
	rival := slices.IndexFunc(h.all, func(e *timeline.Record) bool {
		return e.Message != nil && Matches(g.Before, e.Message.ID) && !Matches(g.Messages, e.Message.ID) && h.meets(g, e)
	})
	for _, id := range h.ids {
		if !Matches(g.Messages, id) {
			continue
		}
		e, instead := h.follow(g, id, rival)
		if e == nil {
			unmet = append(unmet, Verdict{Instead: instead})
			continue
		}
		met, proof = append(met, Verdict{Met: true, At: e.At}), cmp.Or(proof, e)
	}
	switch {
	case met == nil && unmet == nil:
		return Verdict{Instead: "No such message was published."}
	case g.Count == nil && unmet != nil:
		return unmet[0]
	case g.Count == nil, *g.Count == len(met):
		return slices.MaxFunc(append(met, Verdict{Met: true}), func(a, b Verdict) int { return cmp.Compare(a.At, b.At) })
	case *g.Count == 0:
		return Verdict{Instead: tell(proof)}
	}
	return Verdict{Instead: fmt.Sprintf("That happened to %s.", explain.Count(len(met), "message"))}
}

// follow returns the event with which one message meets a goal, or else what
// happened instead. rival is the index of the event that it must come before, or -1.
func (h *history) follow(g *Goal, id string, rival int) (met *timeline.Record, instead string) {
	var hits []*timeline.Record
	var last *timeline.Record
	for _, e := range h.events[id] {
		if e.Places() {
			last = e
		}
		switch fault := lacks(g, e.Message); {
		case !h.meets(g, e):
		case !g.inTime(e):
			instead = cmp.Or(instead, tell(e))
		case rival >= 0 && e.Index >= rival:
			instead = cmp.Or(instead, tell(h.all[rival]))
		case fault != "":
			instead = cmp.Or(instead, fault)
		default:
			hits = append(hits, e)
		}
	}
	switch {
	case hits != nil && g.Times == 0:
		return hits[0], ""
	case hits != nil && g.Times == len(hits):
		return hits[len(hits)-1], ""
	case hits != nil:
		return nil, fmt.Sprintf("That happened to %s %s.", explain.Name(id), explain.Count(len(hits), "time"))
	case instead != "":
		return nil, instead
	case g.Queue != "" && last.Copy.Number != 0 && !slices.ContainsFunc(h.events[id], func(e *timeline.Record) bool { return e.Queue == g.Queue }):
		return nil, fmt.Sprintf("%s never reached %s. %s", explain.Name(id), explain.Name(g.Queue), tell(last))
	case h.skipped[last.Copy.Number] != nil:
		return nil, tell(h.skipped[last.Copy.Number])
	case h.waiting[last.Copy.Number]:
		return nil, tell(last) + " It was still there at the end."
	}
	return nil, tell(last)
}

// lacks says which of the goal's properties a message does not have, if any.
func lacks(g *Goal, m *sim.Message) string {
	for _, name := range slices.Sorted(maps.Keys(g.Has)) {
		switch value := property(m, name); value {
		case g.Has[name]:
		case "":
			return fmt.Sprintf("%s has no %s.", explain.Name(m.ID), name)
		default:
			return fmt.Sprintf("%s has the %s %q.", explain.Name(m.ID), name, value)
		}
	}
	return ""
}

// judgeClients judges a goal that names no message. Its count is of events.
func (h *history) judgeClients(g *Goal) Verdict {
	hits := slices.DeleteFunc(slices.Clone(h.all), func(e *timeline.Record) bool { return !h.meets(g, e) || !g.inTime(e) })
	switch wanted := g.Count == nil && len(hits) > 0 || g.Count != nil && *g.Count == len(hits); {
	case len(hits) == 0 && wanted:
		return Verdict{Met: true}
	case len(hits) == 0:
		return Verdict{Instead: "The broker refused nothing."}
	case wanted:
		return Verdict{Met: true, At: hits[len(hits)-1].At}
	}
	return Verdict{Instead: tell(hits[0])}
}

func tell(e *timeline.Record) string {
	sentence := explain.Sentence(&e.Event)
	if rest, ok := strings.CutPrefix(sentence, "The "); ok { // any other first word is a name, and keeps its case
		sentence = "the " + rest
	}
	return "At " + explain.Clock(e.At) + ", " + sentence
}
