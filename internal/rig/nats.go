package rig

import (
	"strings"
	"testing"
)

// NATS is a JetStream server that a test may break.
type NATS struct{ Server }

// StartNATS starts a server with JetStream. args are added to its command line.
func StartNATS(tb testing.TB, args ...string) *NATS {
	tb.Helper()
	addr, dir := FreeAddr(tb), tempDir(tb)
	argv := append([]string{
		NATSProgram(tb), "--addr", "127.0.0.1", "--port", Port(addr), "--jetstream", "--store_dir", dir,
	}, args...)
	n := &NATS{Server{Process: NewProcess(tb, addr, nil, argv...), dataDir: dir, empty: emptySnapshot(tb)}}
	// The log is asked because a client would need whatever credentials args demand.
	n.answers = func() bool {
		log := n.Log()
		return strings.LastIndex(log, "Server is ready") > strings.LastIndex(log, "Starting nats-server")
	}
	n.Wipe()
	return n
}

// URL is the value for SECKILL_NATS_URL.
func (n *NATS) URL() string { return "nats://" + n.Addr }
