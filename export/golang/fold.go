package golang

import (
	"fmt"
	"slices"

	"github.com/amqplay/amqplay/export/code"
)

// statement is a piece of a replay with what it should print.
type statement struct {
	code      code.Code
	predicted []string
}

const (
	minRepeats = 5   // fewer read better written out
	maxPeriod  = 200 // statements in a loop's body
	partSize   = 500 // statements in one function
	shownLines = 4   // of a long prediction, at each end
)

// fold turns repeated runs of statements into loops, the short ones first so
// that they end up inside the longer.
func fold(list []statement) []statement {
	return foldUpTo(foldUpTo(list, 4), maxPeriod)
}

func foldUpTo(list []statement, longest int) (folded []statement) {
	ids, byText := make([]int, len(list)), map[string]int{}
	for i, s := range list {
		text := s.code.String()
		if _, seen := byText[text]; !seen {
			byText[text] = len(byText)
		}
		ids[i] = byText[text]
	}
	for i := 0; i < len(list); {
		period, repeats := bestLoop(ids[i:], longest)
		if repeats < minRepeats {
			folded, i = append(folded, list[i]), i+1
			continue
		}
		var body code.Code
		for _, s := range list[i : i+period] {
			body = append(body, s.code...)
		}
		loop := statement{code: block(fmt.Sprintf("for range %d {", repeats), body, "}")}
		for _, s := range list[i : i+period*repeats] {
			loop.predicted = append(loop.predicted, s.predicted...)
		}
		folded, i = append(folded, loop), i+period*repeats
	}
	return folded
}

// bestLoop finds the repetition at the start of ids that covers the most.
func bestLoop(ids []int, longest int) (period, repeats int) {
	for p := 1; p <= min(longest, len(ids)/minRepeats); p++ {
		if period > 0 && p%period == 0 && p < period*repeats {
			continue // it would end where the shorter one does
		}
		end := p
		for end < len(ids) && ids[end] == ids[end-p] {
			end++
		}
		if n := end / p; n >= minRepeats && n*p > period*repeats {
			period, repeats = p, n
		}
	}
	return period, repeats
}

// inParts splits a long list among functions. The compiler's time grows faster than
// a function's length, to minutes for the busy traffic that does not fold.
func inParts(list []statement) (body code.Code, functions []code.Code) {
	if len(list) <= partSize {
		return render(list), nil
	}
	body = lines("// The steps are in parts only so that they compile quickly.")
	for part := range slices.Chunk(list, partSize) {
		name := fmt.Sprint("part", len(functions)+1)
		body, functions = append(body, code.Line{Text: name + "(r)"}), append(functions, block("func "+name+"(r *replay) {", render(part), "}"))
	}
	return body, functions
}

// render writes statements with their predictions, and a gap around each block.
func render(list []statement) (c code.Code) {
	for _, s := range list {
		if len(s.code) > 1 && len(c) > 0 && c[len(c)-1].Text != "" {
			c = append(c, code.Line{})
		}
		c = append(c, s.code...)
		shown := s.predicted
		if n := len(shown); n > 3*shownLines {
			shown = slices.Concat(shown[:shownLines], []string{fmt.Sprintf("... %d more ...", n-2*shownLines)}, shown[n-shownLines:])
		}
		for _, line := range shown {
			c = append(c, code.Line{Text: "// -> " + comment(line)})
		}
		if len(s.code) > 1 || len(shown) > 0 {
			c = append(c, code.Line{})
		}
	}
	if n := len(c); n > 0 && c[n-1].Text == "" {
		return c[:n-1]
	}
	return c
}
