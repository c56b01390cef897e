package pcre_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/amqplay/amqplay/sim/pcre"
)

// outcome is a pattern's error, or a 1 or a 0 for each name.
func outcome(pattern string, names []string) string {
	p, err := pcre.Compile(pattern)
	if err != nil {
		return err.Error()
	}
	var digits strings.Builder
	for _, name := range names {
		found, err := p.Match(name)
		if err != nil {
			return err.Error()
		}
		digits.WriteString(map[bool]string{true: "1", false: "0"}[found])
	}
	return digits.String()
}

// cases have the outcomes of RabbitMQ 4.2.5.
var cases = []struct {
	pattern string
	names   []string
	want    string
}{
	{``, []string{"", "a"}, "11"},
	{`mail\.(?!ping).*`, []string{"mail.out", "mail.ping", "mail.ping.mail.out"}, "101"},
	{`^(?!amq\.)|x`, []string{"amq.topic", "amq.x", "orders"}, "011"},
	{`^((?!dlq).)*$`, []string{"orders", "orders.dlq.1"}, "10"},
	{`(?<!\.tmp|-old)$`, []string{"a.tmp", "a-old", "a", ""}, "0011"},
	{`^(\w+)\.\1$`, []string{"eu.eu", "eu.us", "eu.EU"}, "100"},
	{`(?i)^(?<zone>\w+)\.\k<zone>$`, []string{"eu.EU", "eu.us"}, "10"},
	{`^a++a|^(?>b+)b`, []string{"aaa", "bbb"}, "00"},
	{`^(a*)*b{2,3}?$`, []string{"aabb", "ab", "bbbb"}, "100"},
	{`(?x) ^ orders \. [ ]? # any zone`, []string{"orders.eu", " orders ."}, "10"},
	{`^\Qa.b\E+$`, []string{"a.bb", "axb"}, "10"},
	{`^q$`, []string{"q\n", "q\n\n"}, "10"},
	{`^q.$`, []string{"qe", "qé"}, "10"},
	{`^\w+$`, []string{"ê", "é"}, "10"}, // the bytes of ê are both letters of Latin-1
	{`^[[:upper:]\d-]{2}$`, []string{"A-", "1b"}, "10"},
	{`.*a.*b.*c`, []string{strings.Repeat("ab", 60), "\nabc"}, "01"},
	{`a{,2}`, []string{"a", "a{,2}"}, "01"},
	{`*`, nil, "nothing to repeat at offset 0"},
	{`^*`, nil, "nothing to repeat at offset 1"},
	{`(a`, nil, "missing ) at offset 2"},
	{`a)b`, nil, "unmatched parentheses at offset 1"},
	{`[a`, nil, "missing terminating ] for character class at offset 2"},
	{`[z-a]`, nil, "range out of order in character class at offset 3"},
	{`[a-\d]`, nil, "invalid range in character class at offset 4"},
	{`[[:foo:]]`, nil, "unknown POSIX class name at offset 3"},
	{`a\`, nil, `\ at end of pattern at offset 2`},
	{`a{99999}`, nil, "number too big in {} quantifier at offset 7"},
	{`(?<=a+)b`, nil, "lookbehind assertion is not fixed length at offset 6"},
	{`(a)\2b`, nil, "reference to non-existent subpattern at offset 6"},
}

func TestOutcomes(t *testing.T) {
	for _, c := range cases {
		if got := outcome(c.pattern, c.names); got != c.want {
			t.Errorf("%q on %q gives %s, want %s", c.pattern, c.names, got, c.want)
		}
	}
}

func TestWhatIsNotReadIsNamed(t *testing.T) {
	for pattern, want := range map[string]string{
		`(*UTF8)é`: "(*UTF8)", `(a)(?1)`: "(?1", `(a)?(?(1)b|c)`: "(?(", `\X`: `\X`, `((a{99}){99}){99}`: "repeats",
		strings.Repeat("(", 300): "nesting",
	} {
		_, err := pcre.Compile(pattern)
		if unsupported, ok := errors.AsType[*pcre.UnsupportedError](err); !ok || !strings.Contains(unsupported.What, want) {
			t.Errorf("%q gives %v, want %s", pattern, err, want)
		}
	}
}

func TestRunningOutOfStepsIsNoAnswer(t *testing.T) {
	name := strings.Repeat("a", 40) + "!"
	for _, pattern := range []string{`^(a+)+$`, `^(?!(a+)+$)`, `^(a|a)*$|!`} {
		if got := outcome(pattern, []string{name}); got != pcre.ErrSteps.Error() {
			t.Errorf("%q gives %s", pattern, got)
		}
	}
}

// Any pattern gives an answer, or an error of a kind that the callers know.
func FuzzMatch(f *testing.F) {
	for _, c := range cases {
		f.Add(c.pattern, strings.Join(c.names, ""))
	}
	f.Fuzz(func(t *testing.T, pattern, name string) {
		p, err := pcre.Compile(pattern)
		if err == nil {
			_, err = p.Match(name)
		}
		_, invalid := errors.AsType[*pcre.SyntaxError](err)
		_, unread := errors.AsType[*pcre.UnsupportedError](err)
		if err != nil && !invalid && !unread && !errors.Is(err, pcre.ErrSteps) {
			t.Errorf("%q on %q gives %v", pattern, name, err)
		}
	})
}
