package app

import (
	"runtime"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// The page's state is touched by callbacks from the browser, and by go-app's goroutine. They
// share one thread, but the collector can switch to that goroutine in the middle of a callback.
//
// A callback can cause another, and Go ends that one only when all other goroutines are idle.
// So they must not wait for the outer one, and a lock or a count would hang the page.

// calledBack reports whether the latest callback is still under way.
var calledBack bool

func callback(f func(args []app.Value)) app.Func {
	return app.FuncOf(func(_ app.Value, args []app.Value) any {
		calledBack = true
		f(args)
		calledBack = false
		return nil
	})
}

// awaitCallback comes first in whatever go-app's goroutine does with the state.
func awaitCallback() {
	for calledBack {
		runtime.Gosched()
	}
}
