package main

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
)

func TestAScenarioCannotActOnTheTerminal(t *testing.T) {
	const text = "\x1b[2J\x7f\u009b\u202e"
	literal, _ := json.Marshal(text)
	file := strings.ReplaceAll(`{"version": 1, "title": TEXT, "steps": [
		{"op": "queue.declare", "client": TEXT, "queue": TEXT, "exclusive": true},
		{"op": "basic.publish", "routing_key": TEXT, "body": TEXT},
		{"op": "basic.get", "client": TEXT, "queue": TEXT},
		{"op": "basic.get", "queue": TEXT}]}`, "TEXT", string(literal))
	for _, args := range [][]string{
		{"run"}, {"run", "--json"}, {"export", "-o", t.TempDir()}, {"export", "--as", "definitions", "-o", t.TempDir()},
	} {
		code, stdout, stderr := call(t, file, append(args, "-")...)
		if all := stdout + stderr; code != 0 || strings.ContainsFunc(all, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
			t.Errorf("%s gave %d and printed %q", args, code, all)
		}
	}
	_, stdout, _ := call(t, file, "run", "--json", "-")
	var first struct{ Body string }
	if err := json.NewDecoder(strings.NewReader(stdout)).Decode(&first); err != nil || first.Body != text {
		t.Errorf("the body reads back as %q (%v)", first.Body, err)
	}
}
