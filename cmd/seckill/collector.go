package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneCollector lets the heap grow by 64 MB, plus a quarter of what is live, between two
// collections. An operator's own GOGC or GOMEMLIMIT turns this off.
//
// A node's live heap is a few megabytes, so by default it would collect every few hundred
// requests; with ten thousand connections the default would double its memory. Go has no
// setting for a least growth, so a block counts as live heap. It is never touched, and
// takes no memory itself.
func tuneCollector() (release func()) {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	debug.SetGCPercent(25)
	block := make([]byte, 4*64<<20)
	return func() { runtime.KeepAlive(block) }
}
