package sim

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// MatchesPattern reports whether a policy with this pattern would match the name.
func MatchesPattern(pattern, name string) bool {
	matches, _, _ := compilePattern(pattern)
	return matches != nil && matches(name)
}

// compilePattern reads a policy's pattern, which on a real broker is PCRE. fault is
// PCRE's complaint about an invalid one. What Go's regexp lacks is not simulated.
func compilePattern(pattern string) (matches func(name string) bool, fault *term, err error) {
	matchesBytes, err := compileWithLookahead(bytewise(pattern))
	if err == nil {
		return func(name string) bool { return matchesBytes(bytewise(name)) }, nil, nil
	}
	failure, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return nil, nil, err
	}
	complain := func(reason string, offset int) (func(string) bool, *term, error) {
		return nil, new(tuple(erlangString([]rune(reason), utf8.MaxRune), erlangValue(int64(offset)))), nil
	}
	switch last := faultAt(pattern, failure.Code); {
	case strings.Contains(pattern, "(*"): // a verb, such as (*UTF8)
	case failure.Code == syntax.ErrMissingParen:
		return complain("missing )", len(pattern))
	case failure.Code == syntax.ErrMissingBracket:
		return complain("missing terminating ] for character class", len(pattern))
	case failure.Code == syntax.ErrTrailingBackslash:
		return complain(`\ at end of pattern`, len(pattern))
	case failure.Code == syntax.ErrUnexpectedParen:
		return complain("unmatched parentheses", last)
	case failure.Code == syntax.ErrMissingRepeatArgument:
		return complain("nothing to repeat", last)
	case failure.Code == syntax.ErrInvalidCharRange && len(failure.Expr) == len("z-a"):
		return complain("range out of order in character class", last)
	}
	return nil, nil, NotSimulated(fmt.Sprintf("%.40s in the policy pattern %q", failure.Expr, pattern))
}

// faultAt returns the offset of the byte at which a pattern first has this fault.
func faultAt(pattern string, code syntax.ErrorCode) int {
	for i := range len(pattern) {
		_, err := compileWithLookahead(bytewise(pattern[:i+1]))
		if failure, ok := errors.AsType[*syntax.Error](err); ok && failure.Code == code {
			return i
		}
	}
	return len(pattern)
}

// bytewise makes a character of each byte, as the broker matches bytes: é is two.
func bytewise(s string) string {
	chars := make([]rune, len(s))
	for i := range chars {
		chars[i] = rune(s[i])
	}
	return string(chars)
}

// compileWithLookahead adds to Go's regexp the one PCRE feature that policies often
// use: a lookahead at the start, as in ^(?!amq\.).
func compileWithLookahead(pattern string) (func(string) bool, error) {
	if wants := strings.HasPrefix(pattern, "^(?="); wants || strings.HasPrefix(pattern, "^(?!") {
		// The lookahead ends at the first bracket that leaves it well formed.
		for end := len("^(?!"); end < len(pattern); end++ {
			if pattern[end] != ')' {
				continue
			}
			ahead, err := regexp.Compile("^(?:" + pattern[len("^(?!"):end+1])
			if err != nil {
				continue
			}
			tail := "^" + pattern[end+1:]
			if tree, err := syntax.Parse(tail, syntax.Perl); err == nil && tree.Op == syntax.OpAlternate {
				break // the lookahead would bind to the first branch only
			}
			rest, err := compileWithLookahead(tail)
			return func(name string) bool { return ahead.MatchString(name) == wants && rest(name) }, err
		}
	}
	re, err := regexp.Compile(pattern)
	return re.MatchString, err
}
