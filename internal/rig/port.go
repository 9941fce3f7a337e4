package rig

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// FreeAddr reserves a loopback address until the test ends.
//
// A killed server must find its port free when it comes back, and its clients
// must meet no stranger there meanwhile. So the port lies below the range that
// the kernel hands out, and the UDP port of the same number is held as a claim
// that other test processes see.
func FreeAddr(tb testing.TB) string {
	tb.Helper()
	const lowest, span = 12000, 14000
	for range 1000 {
		addr := "127.0.0.1:" + strconv.Itoa(lowest+rand.IntN(span))
		claim, err := net.ListenPacket("udp", addr)
		if err != nil {
			continue
		}
		listener, err := net.Listen("tcp", addr)
		if err != nil {
			_ = claim.Close()
			continue
		}
		_ = listener.Close()
		tb.Cleanup(func() { _ = claim.Close() })
		return addr
	}
	tb.Fatal("no free port on loopback")
	return ""
}

// Port is the port of a host:port address.
func Port(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return port
}
