package sim

import (
	"reflect"
	"strings"
)

// MatchArg is the binding argument that chooses how a headers exchange matches:
// "all" (the default), "any", "all-with-x" or "any-with-x".
const MatchArg = "x-match"

// matchHeaders compares a binding's arguments with a message's headers, by type
// and value. A nil argument asks only that the header be present.
func matchHeaders(args Table, m *Message) bool {
	mode, _ := args[MatchArg].(string)
	mode, withX := strings.CutSuffix(mode, "-with-x")
	needsAll := mode != "any"
	for name, want := range args {
		if name == MatchArg || !withX && strings.HasPrefix(name, "x-") {
			continue
		}
		got, present := m.Headers[name]
		if name == "x-death" && len(m.Deaths) > 0 {
			present = false // the broker writes this header only when it delivers
		}
		if matches := present && (want == nil || reflect.DeepEqual(got, want)); matches != needsAll {
			return matches
		}
	}
	return needsAll
}

func checkMatch(args Table) error {
	v, set := args[MatchArg]
	mode, isString := v.(string)
	switch {
	case !set, mode == "all", mode == "any", mode == "all-with-x", mode == "any-with-x":
		return nil
	case isString:
		return refuse(PreconditionFailed,
			withTerm("Invalid x-match field value ", erlangValue(v))+"; expected all, any, all-with-x, or any-with-x")
	}
	return refuse(PreconditionFailed,
		withTerm("Invalid x-match field type "+TypeName(v)+" (value ", erlangValue(v))+"); expected longstr")
}
