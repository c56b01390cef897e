//go:build embed

package web

import (
	"context"
	_ "embed"
	"io"
)

var (
	//go:embed built/app.wasm
	wasm []byte
	//go:embed built/wasm_exec.js
	wasmExec []byte
)

// LoadProgram returns the program that make has put into this binary.
func LoadProgram(context.Context, io.Writer) (Program, error) { return Program{wasm, wasmExec}, nil }
