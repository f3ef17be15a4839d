// SPDX-License-Identifier: MIT

// One iteration of each benchmark calls work a known number of times.
package suite

import (
	"strconv"
	"testing"
)

var sink int
var kept map[string][]int

//go:noinline
func work() {
	for i := 0; i < 100; i++ {
		sink += i
	}
}

//go:noinline
func untimed() { sink = 0 }

func BenchmarkReset(b *testing.B) {
	untimed()
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		work()
	}
}

func BenchmarkSized(b *testing.B) {
	untimed()
	for _, size := range []int{2, 30} {
		size := size
		b.Run("size "+strconv.Itoa(size), func(b *testing.B) {
			for i := 0; i < b.N*size; i++ {
				work()
			}
		})
	}
}

func BenchmarkStopped(b *testing.B) {
	for i := 0; i < b.N; i++ {
		b.StopTimer()
		untimed()
		b.StartTimer()
		done := make(chan bool)
		go func() { work(); done <- true }()
		<-done
	}
}

func BenchmarkGarbage(b *testing.B) {
	for i := 0; i < b.N; i++ {
		kept = map[string][]int{}
		for j := 0; j < 2000; j++ {
			kept[strconv.Itoa(j)] = make([]int, 64)
		}
	}
}
