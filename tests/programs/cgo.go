// SPDX-License-Identifier: MIT

// It has C in it, so the C linker links it. It spends about a tenth of a second in spin.
package main

// static unsigned long seed(void) { return 2; }
import "C"

var result uint64

//go:noinline
func spin(value uint64) uint64 {
	for i := 0; i < 100000000; i++ {
		value = value*value + 1
	}
	return value
}

//go:noinline
func middle() {
	result = spin(uint64(C.seed()))
}

func main() {
	middle()
}
