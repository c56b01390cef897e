//go:build linux

// Command measure runs a command with its output discarded, and prints the nanoseconds of CPU
// time and the peak kilobytes of memory that it took. A benchmark cannot do that itself,
// since Linux starts a child's peak at its parent's.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"syscall"
)

func main() {
	command := exec.Command(os.Args[1], os.Args[2:]...)
	command.Stderr = os.Stderr
	if err := command.Run(); command.ProcessState == nil {
		log.Fatal(err)
	}
	ended := command.ProcessState
	fmt.Println(int64(ended.UserTime()+ended.SystemTime()), ended.SysUsage().(*syscall.Rusage).Maxrss)
	os.Exit(ended.ExitCode())
}
