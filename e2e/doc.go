// Package e2e tests the built site in real browsers, with real clicks and keys.
// Its tests have the build tag integration; "make test-all" runs them.
//
// AMQPLAY_CHROMIUM names the browser if it is not chromium on the PATH.
// With AMQPLAY_SCREENSHOTS set to a folder, each test leaves its last screen there.
package e2e
