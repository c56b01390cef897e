package golang

import (
	_ "embed"
	"go/scanner"
	"go/token"
	"path"
	"regexp"
	"strings"
)

// harness is compiled and linted with the project, and pasted into each replay.
//
//go:embed harness/harness.go
var harness string

var standardImports = []string{
	"bufio", "cmp", "context", "errors", "flag", "fmt", "log", "net/url", "os", "os/exec", "os/signal", "slices", "strings", "syscall", "time",
}

// modules are what generated code depends on, with their lines of go.sum.
var modules = []struct{ name, path, version, sums string }{
	{"uuid", "github.com/google/uuid", "v1.6.0", `github.com/google/uuid v1.6.0 h1:NIvaJDMOsjHA8n1jAhLSgzrAzy1Hgr+hNrb57e+94F0=
github.com/google/uuid v1.6.0/go.mod h1:TIyPZe4MgqvfeYDBFedMoGGpEw/LqOeaOT+nhxU+yHo=
`},
	{"amqp", "github.com/rabbitmq/amqp091-go", "v1.17.0", `github.com/rabbitmq/amqp091-go v1.17.0 h1:6KmTqrnJq93cGIE3Q3UnXgsqw6NtLu8MNfFoIbfBAIQ=
github.com/rabbitmq/amqp091-go v1.17.0/go.mod h1:Hy4jKW5kQART1u+JkDTF9YYOQUHXqMuhrgxOEeS7G4o=
go.uber.org/goleak v1.3.0 h1:2K3zAYmnTNqV73imy9J1T3WC+gmCePx2hEGkimedGto=
go.uber.org/goleak v1.3.0/go.mod h1:CoHD4mav9JJNrW/WLlf7HGZPjdw8EucARQHekz1X6bE=
`},
}

// program joins play with those parts of the harness that it uses.
func program(header, play string) string {
	declared := regexp.MustCompile(`(?m)^(?:func (?:\([^)]*\) )?|type |const |var )(\w+)`)
	var parts []string // each a declaration with its comment
	for _, part := range strings.Split(harness, "\n\n// ")[1:] {
		parts = append(parts, "// "+strings.TrimSpace(part)+"\n")
	}

	used := Identifiers(play + " main")
	included := make([]bool, len(parts))
	for grew := true; grew; {
		grew = false
		for i, part := range parts {
			if !included[i] && used[declared.FindStringSubmatch(part)[1]] {
				included[i], grew = true, true
				for name := range Identifiers(part) {
					used[name] = true
				}
			}
		}
	}
	source := header + "package main\n\n" + Imports(used).String() + "\n" + play
	for i, part := range parts {
		if included[i] {
			source += "\n" + part
		}
	}
	return source
}

// Identifiers returns the names that occur in Go source, outside strings and
// comments. One that is followed by a dot is also listed with the dot.
func Identifiers(source string) map[string]bool {
	names, last := map[string]bool{}, ""
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		switch kind {
		case token.IDENT:
			names[text] = true
		case token.PERIOD:
			names[last+"."] = true
		}
		last = text
	}
	return names
}

// Imports returns the import declaration for code with the given identifiers.
func Imports(used map[string]bool) Code {
	var paths Code
	for _, p := range standardImports {
		if used[path.Base(p)+"."] {
			paths = append(paths, Line{Text: quote(p)})
		}
	}
	paths = append(paths, Line{})
	for _, m := range modules {
		if used[m.name+"."] {
			paths = append(paths, Line{Text: when(path.Base(m.path) != m.name, m.name+" ") + quote(m.path)})
		}
	}
	return block("import (", paths, ")")
}

// Module returns the go.mod and go.sum for a program.
func Module(name, source string) (mod, sum string) {
	used := Identifiers(source)
	var required Code
	for _, m := range modules {
		if used[m.name+"."] {
			required, sum = append(required, Line{Text: m.path + " " + m.version}), sum+m.sums
		}
	}
	return "module " + name + "\n\ngo 1.22\n\n" + block("require (", required, ")").String(), sum
}
