package sim

import (
	"math"
	"slices"
	"strings"

	"github.com/amqplay/amqplay/sim/internal/erlang"
	"github.com/amqplay/amqplay/sim/pcre"
)

// policyKey describes the values that one key of a policy takes.
type policyKey struct {
	what     string // in the broker's complaint
	valid    func(v any) bool
	operator bool // whether an operator policy may have it
}

var policyKeys = map[string]policyKey{
	"alternate-exchange":            {"alternate exchange name", text(), false},
	"consumer-timeout":              {"consumer timeout", atLeast(0), false},
	"dead-letter-exchange":          {"dead letter exchange name", text(), false},
	"dead-letter-routing-key":       {"dead letter routing key", text(), false},
	"dead-letter-strategy":          {"dead letter strategy", text(AtMostOnce, AtLeastOnce), false},
	"delivery-limit":                {"delivery limit", atLeast(math.MinInt64), true},
	"expires":                       {"queue expiry", atLeast(1), true},
	"initial-cluster-size":          {"cluster size", atLeast(0), false},
	"max-age":                       {"max age", isAge, false},
	"max-in-memory-bytes":           {"maximum memory in bytes", atLeast(0), true},
	"max-in-memory-length":          {"maximum memory in bytes", atLeast(0), true},
	"max-length":                    {"maximum length", atLeast(0), true},
	"max-length-bytes":              {"maximum length in bytes", atLeast(0), true},
	"message-ttl":                   {"message TTL", atLeast(0), true},
	"overflow":                      {"overflow value", text(DropHead, RejectPublish, RejectPublishDLX), true},
	"queue-leader-locator":          {"queue leader locator value", text("client-local", "balanced", "random", "least-leaders"), false},
	"queue-master-locator":          {"master locator", text("client-local", "balanced", "random", "least-leaders", "min-masters"), true},
	"queue-mode":                    {"queue-mode value", text("default", "lazy"), false},
	"queue-version":                 {"queue-version value", between(1, 2), true},
	"stream-filter-size-bytes":      {"filter size. Valid range is 16-255", between(16, 255), false},
	"stream-max-segment-size-bytes": {"segment size", between(0, 3_000_000_000), false},
	"target-group-size":             {"qq target count value", atLeast(1), true},
}

func text(choices ...string) func(any) bool {
	return func(v any) bool {
		s, ok := v.(string)
		return ok && (choices == nil || slices.Contains(choices, s))
	}
}

func between(low, high int64) func(any) bool {
	return func(v any) bool {
		n, ok := v.(int64)
		return ok && low <= n && n <= high
	}
}

func atLeast(low int64) func(any) bool { return between(low, math.MaxInt64) }

func isAge(v any) bool {
	s, _ := v.(string)
	unit := strings.TrimLeft(s, "0123456789")
	return strings.TrimLeft(s, "0") != unit && len(unit) == 1 && strings.ContainsAny(unit, "YMDhms")
}

func startsWithDigit(v any) bool {
	s, _ := v.(string)
	return strings.IndexAny(s, "0123456789") == 0
}

// checkPolicy returns p's compiled pattern, or the management API's refusal.
func checkPolicy(p Policy) (pattern *pcre.Pattern, refusal *Error, err error) {
	if age, set := p.Definition["max-age"]; set && !p.Operator && !startsWithDigit(age) {
		return nil, nil, NotSimulated("a max-age that starts with no number, on which the management API fails")
	}
	var complaints []string
	if complaint := checkDefinition(p); complaint != "" {
		complaints = append(complaints, complaint)
	}
	if !slices.Contains([]string{"all", "exchanges", "queues", "classic_queues", "quorum_queues", "streams"}, p.ApplyTo) {
		complaints = append(complaints, "apply-to '"+p.ApplyTo+"' unrecognised; should be one of: "+
			"'queues', 'classic_queues',  'quorum_queues', 'streams', 'exchanges', or 'all'")
	}
	pattern, fault, err := compilePattern(p.Pattern)
	if fault != nil {
		complaints = append(complaints, erlang.Append("pattern should be regular expression but is invalid: ", *fault))
	}
	if complaints != nil && err == nil {
		return nil, &Error{Code: BadRequest, Text: "Validation failed\n\n" + strings.Join(complaints, "\n") + "\n"}, nil
	}
	return pattern, nil, err
}

func checkDefinition(p Policy) string {
	var unknown []erlang.Term
	for _, name := range p.Definition.Keys() {
		v := p.Definition[name]
		switch key, known := policyKeys[name]; {
		case !known || p.Operator && !key.operator:
			unknown = append(unknown, erlang.Tuple(erlang.Binary(name), erlangJSON(v)))
		case !key.valid(v):
			return erlang.Append("", erlangJSON(v)) + " is not a valid " + key.what
		}
	}
	switch {
	case len(p.Definition) == 0:
		return "no policy provided"
	case unknown != nil:
		return erlang.Append("", erlang.List(unknown...)) + " are not recognised policy settings"
	}
	return ""
}
