package sim

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

// Queue arguments that the model acts on.
const (
	ExpiresArg              = "x-expires"
	MessageTTLArg           = "x-message-ttl"
	DeadLetterExchangeArg   = "x-dead-letter-exchange"
	DeadLetterRoutingKeyArg = "x-dead-letter-routing-key"
	MaxLengthArg            = "x-max-length"
	MaxLengthBytesArg       = "x-max-length-bytes"
	MaxPriorityArg          = "x-max-priority"
	OverflowArg             = "x-overflow"
	SingleActiveConsumerArg = "x-single-active-consumer"
	QueueTypeArg            = "x-queue-type"
)

// Values of [OverflowArg].
const (
	DropHead         = "drop-head"
	RejectPublish    = "reject-publish"
	RejectPublishDLX = "reject-publish-dlx"
)

// check returns the broker's complaint about an argument's value, or "".
type check func(v any, args Table) string

type argument struct {
	name  string
	check check
}

// classicArguments are checked on declaration and compared on redeclaration, in this order.
var classicArguments = []argument{
	{ExpiresArg, integer(1, maxTTL, "value_too_large")},
	{MessageTTLArg, integer(0, maxTTL, "value_too_large")},
	{DeadLetterExchangeArg, ofType("longstr")},
	{DeadLetterRoutingKeyArg, checkDeadLetterKey},
	{MaxLengthArg, integer(0, math.MaxInt64, "")},
	{MaxLengthBytesArg, integer(0, math.MaxInt64, "")},
	{MaxPriorityArg, integer(0, 255, "max_value_exceeded")},
	{OverflowArg, oneOf(atom("invalid_overflow"), DropHead, RejectPublish, RejectPublishDLX)},
	{"x-queue-mode", oneOf(unsupported("mode"), "default", "lazy")},
	{"x-queue-version", checkQueueVersion},
	{SingleActiveConsumerArg, ofType("bool")},
	{QueueTypeArg, checkQueueType},
	{"x-queue-master-locator", func(any, Table) string { return "" }},
	{"x-queue-leader-locator", oneOf(atom("invalid_queue_locator_arg"),
		"client-local", "balanced", "random", "least-leaders", "min-masters")},
}

// foreignArguments belong to other queue types, and a classic queue refuses them.
var foreignArguments = []string{
	"x-dead-letter-strategy", "x-delivery-limit", "x-initial-cluster-size", "x-max-age",
	"x-max-in-memory-bytes", "x-max-in-memory-length", "x-quorum-initial-group-size",
	"x-stream-max-segment-size-bytes",
}

var checkQueueType = oneOf(unsupported("type"), "classic", "quorum", "stream")

// settings are a queue's arguments in the form in which it uses them.
type settings struct {
	ttl, expires        time.Duration // or NoTTL
	maxLength, maxBytes int64
	maxPriority         uint8
	overflow            string
	singleActive        bool

	deadLetters, replacesKey          bool
	deadLetterExchange, deadLetterKey string
}

func settingsOf(args Table) settings {
	number := func(name string, unset int64) int64 {
		if n, ok := args[name].(int64); ok {
			return n
		}
		return unset
	}
	duration := func(name string) time.Duration {
		return max(time.Duration(number(name, -1))*time.Millisecond, NoTTL)
	}
	s := settings{
		ttl:       duration(MessageTTLArg),
		expires:   duration(ExpiresArg),
		maxLength: number(MaxLengthArg, math.MaxInt64),
		maxBytes:  number(MaxLengthBytesArg, math.MaxInt64),
	}
	if n, ok := args[MaxPriorityArg].(int64); ok {
		s.maxPriority = uint8(max(n, 1)) // the broker takes 0 as 1
	}
	overflow, _ := args[OverflowArg].(string)
	s.overflow = cmp.Or(overflow, DropHead)
	s.singleActive, _ = args[SingleActiveConsumerArg].(bool)
	s.deadLetterExchange, s.deadLetters = args[DeadLetterExchangeArg].(string)
	s.deadLetterKey, s.replacesKey = args[DeadLetterRoutingKeyArg].(string)
	return s
}

func checkQueueArguments(resource string, args Table) error {
	if err := cmp.Or(
		checkExchangeArgument(resource, DeadLetterExchangeArg, args),
		checkArguments(resource, args, []argument{{QueueTypeArg, checkQueueType}}, nil),
	); err != nil {
		return err
	}
	if kind, _ := args[QueueTypeArg].(string); kind == "quorum" || kind == "stream" {
		return NotSimulated(kind + " queues")
	}
	return checkArguments(resource, args, classicArguments, foreignArguments)
}

func checkArguments(resource string, args Table, known []argument, foreign []string) error {
	invalid := func(name, detail string) error {
		return refuse(PreconditionFailed, "invalid arg '"+name+"' for "+resource+detail)
	}
	for _, arg := range known {
		if v, set := args[arg.name]; set {
			if complaint := arg.check(v, args); complaint != "" {
				return invalid(arg.name, ": "+complaint)
			}
		}
	}
	for _, name := range foreign {
		if _, set := args[name]; set {
			return invalid(name, " of queue type rabbit_classic_queue")
		}
	}
	return nil
}

// checkExchangeArgument checks an argument that names an exchange.
func checkExchangeArgument(resource, name string, args Table) error {
	if v, set := args[name]; set && TypeName(v) != "longstr" {
		return refuse(PreconditionFailed, fmt.Sprintf("invalid type '%s' for arg '%s' in %s", TypeName(v), name, resource))
	}
	return nil
}

func integer(low, high int64, tooHigh string) check {
	return func(v any, _ Table) string {
		switch n, ok := v.(int64); {
		case !ok:
			return `"expected integer, got ` + TypeName(v) + `"`
		case n < low && n == 0:
			return "{value_zero,0}"
		case n < low:
			return fmt.Sprintf("{value_negative,%d}", n)
		case n > high:
			return fmt.Sprintf("{%s,%d}", tooHigh, n)
		}
		return ""
	}
}

func ofType(name string) check {
	return func(v any, _ Table) string {
		if TypeName(v) != name {
			return "{unacceptable_type," + TypeName(v) + "}"
		}
		return ""
	}
}

func oneOf(complaint func(string) string, allowed ...string) check {
	return func(v any, args Table) string {
		if s, ok := v.(string); ok && !slices.Contains(allowed, s) {
			return complaint(s)
		}
		return ofType("longstr")(v, args)
	}
}

func atom(name string) func(string) string {
	return func(string) string { return name }
}

func unsupported(what string) func(string) string {
	return func(v string) string { return erlangString("unsupported queue " + what + " '" + v + "'") }
}

func checkDeadLetterKey(v any, args Table) string {
	if _, set := args[DeadLetterExchangeArg]; !set && TypeName(v) == "longstr" {
		return "routing_key_but_no_dlx_defined"
	}
	return ofType("longstr")(v, args)
}

func checkQueueVersion(v any, args Table) string {
	if n, ok := v.(int64); ok && (n == 0 || n > 2) {
		return unsupported("version")(FormatValue(n))
	}
	return integer(0, 2, "")(v, args)
}
