package sim

import "strings"

// TopicWords splits a key at its dots. Words may be empty, but the empty key has none.
func TopicWords(key string) []string {
	if key == "" {
		return nil
	}
	return strings.Split(key, ".")
}

// matchTopic reports whether a pattern matches a key: * stands for one word,
// and # for any number. Only the latest # is ever retried, so no pattern takes
// exponential time.
func matchTopic(pattern, key []string) bool {
	p, k := 0, 0
	hash, resume := -1, 0
	for k < len(key) {
		switch {
		case p < len(pattern) && pattern[p] == "#":
			hash, resume = p, k
			p++
		case p < len(pattern) && (pattern[p] == "*" || pattern[p] == key[k]):
			p, k = p+1, k+1
		case hash >= 0:
			resume++
			p, k = hash+1, resume
		default:
			return false
		}
	}
	for p < len(pattern) && pattern[p] == "#" {
		p++
	}
	return p == len(pattern)
}
