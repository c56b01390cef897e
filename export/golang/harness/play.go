//go:build !wasm

// Command harness is the part of every exported replay that does not depend on
// the scenario. It lives here so that it is compiled and linted.
//
// The generator splits the other files at each comment that follows a blank line, and
// pastes the declarations that a replay uses.
package main

// play is what the generator writes.
func play(*replay) {}
