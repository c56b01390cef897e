package sim_test

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/amqplay/amqplay/sim"
)

// These tests set the broker's indexes against trying everything.

func joined(separator string, most int, parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 0, most), func(p []string) string { return strings.Join(p, separator) })
}

func TestAPolicyReachesEveryNameThatItMatches(t *testing.T) {
	parts := []string{
		"jobs", "jobs", "eu", "12", `\.`, ".", "^", "$", "|", "?", "*", "+", "{0,2}", "{", "(jobs|12eu)", "(?:eu)", "(?!jobs)", "(?=eu12)",
		"(?i)", "(?<!jobs)", "JOBS", "[a-z]", "[]j]", "[[:alpha:]]", `\d`, `\b`, `\x6a`, `\Q.\E`, "(", ")", "()",
	}
	names := rapid.SliceOfN(joined("", 4, "jobs", "job", "eu", "12", "."), 20, 20)
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			pattern, b, want := joined("", 6, parts...).Draw(t, "pattern"), sim.New(sim.Config{}), map[string]bool{}
			ch := b.Connect("app").Channel()
			for i, name := range names.Draw(t, "names") {
				if i == 10 && b.SetPolicy(sim.Policy{Name: "p", Pattern: pattern, Definition: sim.Table{"max-length": 1}}) != nil {
					clear(want)
					break
				}
				status, err := ch.QueueDeclare(sim.Queue{Name: name})
				check(err)
				if sim.MatchesPattern(pattern, status.Name) {
					want[status.Name] = true
				}
			}
			got := map[string]bool{}
			for e := range b.Events() {
				if e.Policy != nil && e.Queue != "" {
					got[e.Queue] = true
				}
			}
			if !maps.Equal(got, want) {
				t.Fatalf("%q applies to %v, but matches %v", pattern, got, want)
			}
		}
	})
}

// routesAsIfByTrial binds a queue for each binding, unbinds some, and checks which get the message, in order.
func routesAsIfByTrial(t *rapid.T, bindings []sim.Binding, p sim.Publishing, matches func(sim.Binding) bool) {
	b := sim.New(sim.Config{})
	ch := b.Connect("app").Channel()
	var got, want []string
	for i, n := range bindings {
		_, err := ch.QueueDeclare(sim.Queue{Name: fmt.Sprint(i)})
		check(err)
		check(ch.QueueBind(fmt.Sprint(i), n.Key, p.Exchange, n.Arguments))
	}
	for i, n := range bindings {
		if rapid.Bool().Draw(t, "unbind") {
			check(ch.QueueUnbind(fmt.Sprint(i), n.Key, p.Exchange, n.Arguments))
		} else if matches(n) {
			want = append(want, fmt.Sprint(i))
		}
	}
	_, err := ch.Publish(p)
	check(err)
	for e := range b.Events() {
		if e.Kind == sim.Enqueued {
			got = append(got, e.Queue)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("it went to %v, not to %v", got, want)
	}
}

func TestATopicExchangeFindsEveryMatch(t *testing.T) {
	binding := rapid.Map(joined(".", 5, "a", "b", "", "*", "#"), func(key string) sim.Binding { return sim.Binding{Key: key} })
	rapid.Check(t, func(t *rapid.T) {
		key := joined(".", 5, "a", "b", "", "*", "#").Draw(t, "key")
		spell := func(key string, words map[string]string) (text string) {
			for _, word := range sim.TopicWords(key) {
				text += words[word]
			}
			return text
		}
		text := spell(key, map[string]string{"a": "a", "b": "b", "": "e", "*": "s", "#": "h"})
		routesAsIfByTrial(t, rapid.SliceOfN(binding, 30, 30).Draw(t, "bindings"), sim.Publishing{Exchange: "amq.topic", RoutingKey: key},
			func(n sim.Binding) bool {
				return regexp.MustCompile("^" + spell(n.Key, map[string]string{"a": "a", "b": "b", "": "e", "*": ".", "#": ".*"}) + "$").MatchString(text)
			})
	})
}

func TestAHeadersExchangeFindsEveryMatch(t *testing.T) {
	values := rapid.SampledFrom([]any{nil, int64(1), 1.0, "1", []any{"1"}, sim.Table{"1": nil}})
	table := rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", "c", "x-a"}), values, 0, 4)
	binding := rapid.Custom(func(t *rapid.T) sim.Binding {
		args := table.Draw(t, "arguments")
		args[sim.MatchArg] = rapid.SampledFrom([]string{"all", "any", "all-with-x", "any-with-x"}).Draw(t, "mode")
		return sim.Binding{Arguments: args}
	})
	rapid.Check(t, func(t *rapid.T) {
		p := sim.Publishing{Exchange: "amq.headers", Properties: sim.Properties{Headers: table.Draw(t, "headers")}}
		routesAsIfByTrial(t, rapid.SliceOfN(binding, 30, 30).Draw(t, "bindings"), p, func(n sim.Binding) bool {
			mode, withX := strings.CutSuffix(fmt.Sprint(n.Arguments[sim.MatchArg]), "-with-x")
			var met []bool
			for name, want := range n.Arguments {
				if got, present := p.Headers[name]; name != sim.MatchArg && (withX || name != "x-a") {
					met = append(met, present && (want == nil || reflect.DeepEqual(got, want)))
				}
			}
			return mode == "any" && slices.Contains(met, true) || mode == "all" && !slices.Contains(met, false)
		})
	})
}
