// Command wasm is the program that runs in the browser.
package main

import (
	"runtime"
	"runtime/debug"

	"github.com/amqplay/amqplay/app"
	"github.com/amqplay/amqplay/sim"
)

func main() {
	debug.SetMemoryLimit(sim.HeapLimit)
	// The collector shares the page's thread, and runs whenever the heap has doubled. From
	// a small heap that would be every few clicks. This is never touched, and costs no real memory.
	ballast := make([]byte, 16<<20)
	app.Run()
	runtime.KeepAlive(ballast)
}
