package rig

import (
	"bytes"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Node is `seckill serve` in a process of its own.
type Node struct {
	*Process
	URL string
}

// StartNode starts a node with the settings in env, each "NAME=value", and args
// after "serve". It returns once the node listens, which may be before it is
// ready. A data race or a panic in the node fails the test.
func StartNode(tb testing.TB, env []string, args ...string) *Node {
	tb.Helper()
	addr := FreeAddr(tb)
	env = append([]string{"SECKILL_LISTEN=" + addr}, env...)
	argv := append([]string{Binary(tb), "serve"}, args...)
	node := &Node{Process: NewProcess(tb, addr, env, argv...), URL: "http://" + addr}
	tb.Cleanup(func() {
		node.Kill()
		reportCrashes(tb, node.Log())
	})
	node.Start()
	return node
}

// Ready asks /readyz.
func (n *Node) Ready() bool {
	client := http.Client{Timeout: 5 * time.Second}
	response, err := client.Get(n.URL + "/readyz")
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// WaitReady returns once the node has met its stores.
func (n *Node) WaitReady() {
	n.tb.Helper()
	Until(n.tb, n.String()+" is ready", func() bool {
		require.True(n.tb, n.Running(), "%s has ended", n)
		return n.Ready()
	})
}

// Restart kills the node if it runs, starts it again on the same address, and
// waits until it is ready.
func (n *Node) Restart() {
	n.tb.Helper()
	n.Kill()
	n.Start()
	n.WaitReady()
}

// An Exit is how a command ended.
type Exit struct {
	Code           int
	Stdout, Stderr string
}

// Run runs a seckill command to its end, in an empty folder, with the settings in env.
func Run(tb testing.TB, env []string, args ...string) Exit {
	tb.Helper()
	var stdout, stderr bytes.Buffer
	cmd := command(env, append([]string{Binary(tb)}, args...)...)
	cmd.Stdout, cmd.Stderr, cmd.Dir = &stdout, &stderr, tempDir(tb)
	require.NoError(tb, cmd.Start())
	overdue := time.AfterFunc(2*Patience, func() { _ = cmd.Process.Kill() })
	_ = cmd.Wait() // The exit code says it.
	require.True(tb, overdue.Stop(), "seckill %v did not end:\n%s", args, &stderr)
	reportCrashes(tb, stderr.String())
	return Exit{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

func reportCrashes(tb testing.TB, log string) {
	for _, sign := range []string{"WARNING: DATA RACE", "panic: ", "panic serving", "fatal error: "} {
		if at := strings.Index(log, sign); at >= 0 {
			tb.Errorf("seckill printed:\n%.6000s", log[at:])
		}
	}
}
