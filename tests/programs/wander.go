// SPDX-License-Identifier: MIT

// Calls step 20,000 times from bench, while other goroutines and the collector compete with it.
package main

import (
	"runtime"
	"time"
)

var kept [][]byte

//go:noinline
func step(n int) int {
	for i := 0; i < 20; i++ {
		n += n>>3 ^ i
	}
	return n
}

//go:noinline
func descend(depth int) int {
	sum := 0
	if depth > 0 {
		return descend(depth-1) + 1
	}
	for i := 0; i < 1000; i++ {
		sum += step(i)
	}
	runtime.Gosched()
	return sum
}

//go:noinline
func bench() {
	for round := 0; round < 20; round++ {
		descend(round % 4 * 3000)
		kept = append(kept[:0], make([]byte, 1<<20))
		runtime.GC()
	}
}

func main() {
	for i := 0; i < 3; i++ {
		go func() {
			for {
				time.Sleep(20 * time.Microsecond)
			}
		}()
	}
	bench()
}
