// SPDX-License-Identifier: MIT

// It spends about a tenth of a second in spin, on a goroutine of its own.
package main

//go:noinline
func spin(value uint64) uint64 {
	for i := 0; i < 100000000; i++ {
		value = value*value + 1
	}
	return value
}

//go:noinline
func middle(done chan uint64) {
	done <- spin(2)
}

func main() {
	done := make(chan uint64)
	go middle(done)
	<-done
}
