//go:build !embed

package web

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// LoadProgram compiles the program into the user's cache, from the source that
// this binary was built from: a checkout, or the module cache after go install.
// It says so on progress the first time, which is slow.
func LoadProgram(ctx context.Context, progress io.Writer) (Program, error) {
	_, file, _, _ := runtime.Caller(0)
	module := filepath.Dir(filepath.Dir(file))
	if _, err := os.Stat(filepath.Join(module, "wasm", "main.go")); err != nil {
		return Program{}, errors.New("this binary has no page built in, and its source is gone; install it again, or build it with make")
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return Program{}, err
	}
	out := filepath.Join(cache, "amqplay", fmt.Sprintf("%.8x", sha256.Sum256([]byte(module))))
	if _, err := os.Stat(out); err != nil {
		fmt.Fprintln(progress, "Compiling the page, once. This can take a minute.")
	}
	return CompileProgram(ctx, module, out)
}
