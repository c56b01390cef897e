// Command generate compiles the page's program into web/built, from where the
// build tag embed puts it into the binary.
package main

import (
	"context"
	"log"
	"os"

	"github.com/amqplay/amqplay/web"
)

func main() {
	program, err := web.Compile(context.Background(), ".", "../wasm", "built/app.wasm", web.Compact...)
	if err == nil {
		err = os.WriteFile("built/wasm_exec.js", program.Exec, 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}
