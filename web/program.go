package web

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:generate go run ./generate

// Program is the page's WebAssembly, with the wasm_exec.js of the toolchain that built it.
type Program struct {
	Wasm, Exec []byte
}

// Compact is the build flags that shrink the page's download by turning
// off inlining everywhere but in the runtime, where the time goes.
var Compact = []string{
	"-gcflags=all=-l", "-gcflags=runtime=", "-gcflags=internal/runtime/...=",
}

// Compile builds a main package of the module in dir for the browser, into the
// file out. Go skips the work if out is up to date.
func Compile(ctx context.Context, dir, pkg, out string, flags ...string) (p Program, err error) {
	goTool := func(args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOOS=js", "GOARCH=wasm", "GOWORK=off")
		var complaint strings.Builder
		cmd.Stderr = &complaint
		output, err := cmd.Output()
		if err != nil {
			return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &complaint)
		}
		return strings.TrimSpace(string(output)), nil
	}
	if _, err := goTool(slices.Concat([]string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", out}, flags, []string{pkg})...); err != nil {
		return p, err
	}
	root, err := goTool("env", "GOROOT")
	if err != nil {
		return p, err
	}
	if p.Wasm, err = os.ReadFile(out); err != nil {
		return p, err
	}
	p.Exec, err = os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	return p, err
}
