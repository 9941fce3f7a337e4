package main

import "runtime"

// headroom is the least that the heap may grow between two collections.
//
// A node's live heap is a few megabytes, so by default it would collect every few hundred
// requests, scanning every connection's stack each time. A high GOGC would mend that, but
// multiply the memory of a node with many connections. This block counts as live heap and
// is never touched, so it takes no memory itself.
const headroom = 64 << 20

func reserveHeadroom() (release func()) {
	block := make([]byte, headroom)
	return func() { runtime.KeepAlive(block) }
}
