// SPDX-License-Identifier: MIT

// It blocks in a system call, while the runtime's threads sleep.
package main

import "os"

//go:noinline
func waits() {
	os.Stdin.Read(make([]byte, 1))
}

func main() {
	os.Stdout.WriteString("ready\n")
	waits()
}
