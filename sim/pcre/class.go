package pcre

import "strings"

// class reads what follows a [.
func (p *parser) class() byteSet {
	from := p.at - 1
	if p.take("[:<:]]") || p.take("[:>:]]") {
		p.unsupported(from)
	}
	if _, found := p.posixName(); found {
		p.fail("POSIX named classes are supported only within a class", from)
	}
	p.skipQuotes()
	negated := !p.quoting && p.take("^")
	var sets, listed byteSet // only what is listed has its case folded
	for first := true; p.err == nil; first = false {
		p.skipQuotes()
		if !first && !p.quoting && p.take("]") {
			break
		}
		low, set := p.member()
		if set != nil {
			sets = sets.or(*set)
		} else {
			listed.add(low, p.rangeEnd(low))
		}
	}
	if p.options.caseless {
		listed = listed.folded()
	}
	if negated {
		return sets.or(listed).not()
	}
	return sets.or(listed)
}

// rangeEnd returns the last byte of the range that starts with low, which may be all of it.
func (p *parser) rangeEnd(low byte) byte {
	p.skipQuotes()
	dash := p.at
	if p.quoting || !p.take("-") {
		return low
	}
	p.skipQuotes()
	if p.done() || !p.quoting && p.sees("]") {
		p.at, p.quoting = dash, false
		return low
	}
	from := p.at
	high, set := p.member()
	switch {
	case set != nil:
		p.fail("invalid range in character class", from+strings.Count(p.text[from:from+1], `\`))
	case high < low:
		p.fail("range out of order in character class", p.at-1)
	}
	return high
}

// member reads one byte of a class, or a set of them.
func (p *parser) member() (byte, *byteSet) {
	switch {
	case p.done():
		p.fail("missing terminating ] for character class", p.at)
		return 0, nil
	case p.quoting:
	case p.take("["):
		from := p.at
		if name, found := p.posixName(); found {
			return 0, new(p.posixSet(name, from+1))
		}
		return '[', nil
	case p.take(`\`):
		if p.done() {
			p.fail(`\ at end of pattern`, p.at)
			return 0, nil
		}
		if set, found := p.escapedSet(); found {
			return 0, &set
		}
		return p.escapedByte(), nil
	}
	return p.next(), nil
}

// posixName reads the rest of [:name:], if that is what a [ has begun.
func (p *parser) posixName() (name string, found bool) {
	if !p.sees(":") && !p.sees(".") && !p.sees("=") {
		return "", false
	}
	mark := p.text[p.at : p.at+1]
	for ahead := (parser{text: p.text, at: p.at + 1}); !ahead.done() && !ahead.sees("]") && !ahead.sees("["+mark); {
		switch {
		case ahead.take(mark + "]"):
			if mark != ":" {
				p.fail("POSIX collating elements are not supported", p.at-1)
				return "", true
			}
			name, p.at = p.text[p.at+1:ahead.at-2], ahead.at
			return name, true
		case !ahead.take(`\]`) && !ahead.take(`\\`):
			ahead.at++
		}
	}
	return "", false
}

func (p *parser) posixSet(name string, offset int) byteSet {
	name, negated := strings.CutPrefix(name, "^")
	if p.options.caseless && (name == "upper" || name == "lower") {
		name = "alpha"
	}
	set, known := posixSets[name]
	if negated {
		set, offset = set.not(), offset+1
	}
	if !known {
		p.fail("unknown POSIX class name", offset)
	}
	return set
}
