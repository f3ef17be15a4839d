// SPDX-License-Identifier: MIT

// Benchmarks that time some work once, however many their iterations. The environment says how much.
package suite

import (
	"os"
	"strconv"
	"syscall"
	"testing"
)

var sink int

//go:noinline
func work(laps int) {
	for i := 0; i < laps; i++ {
		sink += i
	}
}

func BenchmarkSetUp(b *testing.B) {
	laps, _ := strconv.Atoi(os.Getenv("ONCE"))
	work(laps)
	for i := 0; i < b.N; i++ {
		work(10000)
	}
}

func BenchmarkWait(b *testing.B) {
	calls, _ := strconv.Atoi(os.Getenv("ONCE"))
	for ; calls > 0; calls-- {
		syscall.Getppid()
	}
	for i := 0; i < b.N; i++ {
		work(200)
	}
}
