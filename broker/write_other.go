//go:build !unix

package broker

import "net"

// immediateWriter leaves all writing to a goroutine, as there is no write that does not wait.
func immediateWriter(net.Conn) func([]byte) int {
	return func([]byte) int { return 0 }
}
