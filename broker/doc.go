// Package broker is an AMQP 0-9-1 server in front of the simulator, for learning and tests.
// It keeps everything in memory. docs/broker.md describes what clients see.
//
// A goroutine for each connection reads frames, and turns each command into a step of its virtual
// host, a [live.Host]. The host's replies become frames in the outboxes of the connections.
//
// One mutex guards the whole server. Its holder never waits for a socket, the log or a timer,
// so no client can hold up another, and the clock of testing/synctest can move on. Whoever
// has changed something releases it with Server.unlock, which writes the outboxes: so all that
// one read has caused goes out in one write to each client.
package broker
