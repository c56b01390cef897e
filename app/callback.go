package app

import (
	"runtime"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// The page's state is touched by callbacks from the browser, and by go-app's goroutine. They
// share one thread, but the collector can switch to that goroutine in the middle of a callback.
// A lock would not do, as one callback can cause another.

// callbacks counts those that are under way.
var callbacks int

func callback(f func(args []app.Value)) app.Func {
	return app.FuncOf(func(_ app.Value, args []app.Value) any {
		callbacks++
		f(args)
		callbacks--
		return nil
	})
}

// awaitCallbacks comes first in whatever go-app's goroutine does with the state.
func awaitCallbacks() {
	for callbacks > 0 {
		runtime.Gosched()
	}
}
