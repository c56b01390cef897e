// Command starter is the part of every Go starter project that does not depend on
// the scenario. It lives here so that it is compiled and linted.
//
// The generator splits starter.go at each comment that follows a blank line, and
// pastes the declarations that a project uses.
package main

import "context"

// run is what the generator writes. These are what it may call.
func run(context.Context) error {
	_ = []any{
		dial, hangUp, newGroup, (*group).consume, (*group).wait, newPublisher, (*publisher).send, (*publisher).move, (*publisher).reply,
		userID, pause, deaths, diedIn, countAttempt, isDuplicate, remember,
	}
	return nil
}
