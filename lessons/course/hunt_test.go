package course

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/amqplay/amqplay/app/form"
	"github.com/amqplay/amqplay/lessons"
	"github.com/amqplay/amqplay/sim/scenario"
)

func TestEveryAnswerThatPassesIsKnownToBeRight(t *testing.T) {
	const list = "testdata/accepted.txt"
	file, err := os.ReadFile(list)
	if err != nil {
		t.Fatal(err)
	}
	var want, got []string
	for line := range strings.Lines(string(file)) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "#") {
			want = append(want, line)
		}
	}
	for _, l := range builtin(t) {
		hunt := l.Hunt()
		if hunt.Tried == 0 {
			t.Errorf("%s: no answer was tried", l.Slug)
		}
		if hunt.Accepted != nil {
			got = append(append(got, l.Slug), hunt.Accepted...)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the answers that pass (+) are not those in %s (-):\n%s", list, diff)
	}
}

func TestTheHuntFindsALooseGoal(t *testing.T) {
	l := lessonNamed(t, "expired-but-queued")
	l.Challenge.Goals[1].ByMs = 0
	if got := l.Hunt().Accepted; !slices.Contains(got, "message:C expiration: 8001, 9000") {
		t.Errorf("it found %q", got)
	}
}

func TestAnswersThatLearnersGive(t *testing.T) {
	type entries map[string]change // by node
	set := func(field, text string) change {
		return change{field: field, enter: func(e *form.Entry) { *e = form.Entry{Text: text} }}
	}
	rules := func(list ...form.RuleDraft) change {
		return change{field: rulesField, enter: func(e *form.Entry) { e.Rules = list }}
	}
	rejectCorrupt := form.RuleDraft{"body_contains": "corrupt", "then": "reject"}

	for _, c := range []struct {
		slug    string
		entries entries
		told    string // in a goal that is not met, or in its reason; empty for a right answer
	}{
		{"capstone", entries{"consumer:packer": rules(form.RuleDraft{"then": "move", "to": "parked"})}, "shop#1 to shop#4 are packed"},
		{"capstone", entries{"consumer:packer": rules(rejectCorrupt, form.RuleDraft{"then": "skip"})}, "packer skips the work for shop#1"},
		{"capstone", entries{"message:R": set("expiration", "2")}, `R has the expiration "2"`},
		{"capstone", entries{"message:R": set("expiration", "0")}, `R has the expiration "0"`},
		{"capstone", entries{"message:R": set("expiration", "5000")}, `R has the expiration "5000"`},
		{"capstone", entries{"message:R": set("expiration", "2 s")}, ""},
		{"time-to-live", entries{"message:A": set("expiration", "1")}, `A has the expiration "1"`},
		{"expired-but-queued", entries{"message:C": set("expiration", "9000")}, "At 9.0 s"},
		{"priority-meets-ttl", entries{"producer:api": set("expiration", "2000")}, "At 2.5 s"},
		{"topics", entries{"binding:events>orders": set("routing_key", "#.order.#")}, "orders gets no other"},
		{"topics", entries{"binding:events>orders": set("routing_key", "order*"), "binding:events>europe": set("routing_key", "#")}, "A never reached orders"},
		{"changing-a-live-queue", entries{"policy:limit": {field: "definition", enter: func(e *form.Entry) { e.Rows[0].Name = "max-priority" }}}, "The broker refused the policy"},
		{"topics", entries{"binding:events>europe": set("routing_key", "*.#.eu")}, "europe gets B, C and F"},
		{"describing-a-message", entries{"message:B": set("timestamp", "1798908000")}, "by the run's clock, 1772442003"},
		{"describing-a-message", entries{"message:B": set("timestamp", "1772442003")}, ""},
		{"message-id-and-user-id", entries{"message:C": set("user_id", "guest")}, ""},
		{"message-id-and-user-id", entries{"consumer:billing": rules(form.RuleDraft{"duplicate": "true", "then": "skip"})}, ""},
	} {
		l := lessonNamed(t, c.slug)
		var changes []change
		for i, edit := range l.Challenge.Edit {
			if entered, found := c.entries[edit.Node.String()]; found {
				entered.edit = &l.Challenge.Edit[i]
				changes = append(changes, entered)
			}
		}
		answer, valid := l.answer(changes...)
		if !valid || len(changes) != len(c.entries) {
			t.Fatalf("%s: the forms do not take the answer that should be told %q", c.slug, c.told)
		}
		if told := unmet(t, l, answer); (told == "") != (c.told == "") || !strings.Contains(told, c.told) {
			t.Errorf("%s: want %q, but the learner is told %q", c.slug, c.told, told)
		}
	}
}

// unmet returns the goals that an answer misses, each with its reason.
func unmet(t *testing.T, l *Lesson, answer *scenario.Scenario) string {
	t.Helper()
	verdicts, err := lessons.Judge(answer, l.Challenge.Goals)
	if err != nil {
		t.Fatal(err)
	}
	var told []string
	for i, v := range verdicts {
		if !v.Met {
			told = append(told, l.Challenge.Goals[i].Text, v.Instead)
		}
	}
	return strings.Join(told, " ")
}
