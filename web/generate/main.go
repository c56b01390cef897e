// Command generate compiles the page's program into web/built, from where the
// build tag embed puts it into the binary.
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"

	"github.com/amqplay/amqplay/web"
)

func main() {
	if err := generate(); err != nil {
		log.Fatal(err)
	}
}

func generate() error {
	out, err := filepath.Abs("built")
	if err != nil {
		return err
	}
	program, err := web.CompileProgram(context.Background(), "..", out)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, "wasm_exec.js"), program.Exec, 0o666)
}
