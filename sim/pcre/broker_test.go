//go:build integration

package pcre_test

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// askBroker runs the calls that the broker makes for a policy, on a node of its
// own. It answers in the form of [outcome], a line for each pattern.
const askBroker = `
{ok, Text} = file:read_file("%s"),
[Names | Patterns] = [[binary:decode_hex(H) || H <- binary:split(L, <<",">>, [global])] || L <- binary:split(Text, <<"\n">>, [global])],
Outcome = fun(Pattern) ->
	case re:compile(Pattern) of
		{error, {Reason, Offset}} -> io_lib:format("~s at offset ~b", [Reason, Offset]);
		{ok, _} -> [case re:run(Name, Pattern, [{capture, none}]) of match -> $1; nomatch -> $0 end || Name <- Names]
	end
end,
file:write_file("%[1]s", lists:join("\n", [Outcome(P) || [P] <- Patterns])).`

func brokerOutcomes(t *testing.T, patterns, names []string) []string {
	t.Helper()
	inHex := func(texts []string, separator string) string {
		encoded := make([]string, len(texts))
		for i, text := range texts {
			encoded[i] = hex.EncodeToString([]byte(text))
		}
		return strings.Join(encoded, separator)
	}
	file := filepath.Join(t.TempDir(), "cases")
	if err := os.WriteFile(file, []byte(inHex(names, ",")+"\n"+inHex(patterns, "\n")), 0o666); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(os.Getenv("AMQPLAY_RABBITMQCTL"), "eval", fmt.Sprintf(askBroker, file)).CombinedOutput()
	if err != nil || strings.TrimSpace(string(out)) != "ok" {
		t.Fatalf("rabbitmqctl eval: %v\n%s", err, out)
	}
	answers, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(answers), "\n")
}

var (
	atoms = strings.Fields(`a a a b b A - . . \. é \n \d \w \W \s \S \h \N \pL \P{Lu} \x61 \141 \cJ \Qa.\E \1 \2 \g{-1} \k<n>
		[ab] [^a] [a-c] []a] [\w.-] [^\W_] [[:alpha:]] [[:^upper:]] [\xc0-\xd0] { } ] 1`)
	marks       = append(strings.Fields(`^ ^ $ $ \b \B \A \z \Z \K (?i) (?-i) (?m) (?s) (?x) (?U) (?#c) | | |`), " ")
	openings    = strings.Fields(`( ( ( (?: (?= (?! (?<= (?<! (?> (?i: (?<n>`)
	quantifiers = strings.Fields(`* + ? *? +? ?? *+ ++ ?+ {2} {0} {1,} {0,2} {1,2}? {,2}`)
	slips       = strings.Fields(`( ) [ ] [^ \ * + ? - {2,1} (? [: :] \Q \E \u z-a # \8 \0`)
)

// randomPattern is mostly well formed.
func randomPattern(r *rand.Rand, depth int) string {
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	var pattern strings.Builder
	for range 1 + r.IntN(4) {
		switch n := r.IntN(20); {
		case n == 0:
			pattern.WriteString(pick(slips))
		case n < 5:
			pattern.WriteString(pick(marks))
			continue
		case n < 10 && depth > 0:
			pattern.WriteString(pick(openings) + randomPattern(r, depth-1) + ")")
		default:
			pattern.WriteString(pick(atoms))
		}
		if r.IntN(3) == 0 {
			pattern.WriteString(pick(quantifiers))
		}
	}
	return pattern.String()
}

func compareWithBroker(t *testing.T, patterns, names []string) {
	t.Helper()
	want := brokerOutcomes(t, patterns, names)
	var unread, differing int
	for i, pattern := range patterns {
		switch got := outcome(pattern, names); {
		case strings.HasSuffix(got, " is not supported"):
			unread++
		case got != want[i]:
			t.Errorf("%q gives\n%s, and on the broker\n%s", pattern, got, want[i])
			differing++
		}
		if differing == 20 {
			t.FailNow()
		}
	}
	t.Logf("%d patterns on %d names; %d are not supported", len(patterns), len(names), unread)
	if unread > len(patterns)/10 {
		t.Error("too few were compared")
	}
}

func TestRandomPatternsAgreeWithTheBroker(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	patterns := make([]string, 50_000)
	for i := range patterns {
		patterns[i] = randomPattern(r, 2)
	}
	compareWithBroker(t, patterns, []string{
		"", "a", "b", "A", "aa", "ab", "ba", "aA", "aab", "abab", "aaaa", "a.b", "a-1", "a b", "é", "aé", "a\n", "\na", "a\r\nb", "{]}",
	})
}

func TestEveryByteIsInTheSameSetsAsOnTheBroker(t *testing.T) {
	patterns := strings.Fields(`. \d \h \s \v \w \b \pL \p{Ll} \p{Lu} \pN \pP \pS \pZ \pC (?i)[\x00-\x5f] (?i)[\xc0-\xdf] (?i)[\xe0-\xff]`)
	for name := range strings.FieldsSeq("alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit") {
		patterns = append(patterns, "[[:"+name+":]]")
	}
	names := make([]string, 256)
	for c := range names {
		names[c] = string([]byte{byte(c)})
	}
	compareWithBroker(t, patterns, names)
}

func TestTheRecordedOutcomesAreTheBrokers(t *testing.T) {
	var patterns, names []string
	for _, c := range cases {
		patterns, names = append(patterns, c.pattern), append(names, c.names...)
	}
	compareWithBroker(t, patterns, names)
}
