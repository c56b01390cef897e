//go:build unix

package broker

import (
	"net"
	"syscall"
)

// immediateWriter returns a function that writes as much as the socket takes without waiting.
// That saves waking a goroutine for each answer. An error shows again at the next ordinary write.
func immediateWriter(socket net.Conn) func([]byte) int {
	tcp, ok := socket.(*net.TCPConn)
	if !ok {
		return writeNothing
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return writeNothing
	}
	var data []byte
	var written int
	once := func(fd uintptr) bool {
		written, _ = syscall.Write(int(fd), data)
		return true
	}
	return func(batch []byte) int {
		data, written = batch, 0
		_ = raw.Write(once)
		data = nil
		return max(written, 0)
	}
}

func writeNothing([]byte) int { return 0 }
