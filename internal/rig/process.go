package rig

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Process is a child that listens on one address, and can be started again
// after it has ended. Its methods belong on the test's own goroutine.
type Process struct {
	Addr string

	tb      testing.TB
	argv    []string
	env     []string
	logPath string
	cmd     *exec.Cmd
	exited  chan struct{}
	killed  bool
}

// NewProcess prepares a child that will listen on addr, with env added to its
// environment. It is killed when the test ends, and a failed test shows its log.
func NewProcess(tb testing.TB, addr string, env []string, argv ...string) *Process {
	p := &Process{Addr: addr, tb: tb, argv: argv, env: env, logPath: filepath.Join(tempDir(tb), "log")}
	_, shared := tb.(lasting)
	tb.Cleanup(func() {
		if shared && !p.Running() && !p.killed {
			// No test owns it any more, and each that failed for lack of it saw only a closed port.
			fmt.Fprintf(os.Stderr, "the shared %s ended early:\n%s\n", p, lastLines(p.Log(), 60))
		}
		p.Kill()
		if !shared && tb.Failed() {
			tb.Logf("log of %s:\n%s", p, lastLines(p.Log(), 40))
		}
	})
	return p
}

func (p *Process) String() string { return filepath.Base(p.argv[0]) + " on " + p.Addr }

// Start runs the program and returns once it accepts connections.
func (p *Process) Start() {
	p.tb.Helper()
	require.False(p.tb, p.Running(), "%s is running already", p)
	log, err := os.OpenFile(p.logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	require.NoError(p.tb, err)
	defer func() { _ = log.Close() }()

	cmd, exited := command(p.env, p.argv...), make(chan struct{})
	cmd.Stdout, cmd.Stderr, cmd.Dir = log, log, filepath.Dir(p.logPath)
	require.NoError(p.tb, cmd.Start())
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // Stop reads the outcome from cmd.ProcessState.
		close(exited)
	}()

	Until(p.tb, p.String()+" listens", func() bool {
		if !p.Running() {
			p.tb.Fatalf("%s ended at start:\n%s", p, lastLines(p.Log(), 40))
		}
		conn, err := net.Dial("tcp", p.Addr)
		return err == nil && conn.Close() == nil
	})
}

// Running is true of a frozen process too.
func (p *Process) Running() bool {
	if p.cmd == nil {
		return false
	}
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// PID is the id of the latest run.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Kill ends the process as kill -9 does, and waits until it is gone.
func (p *Process) Kill() {
	if p.Running() {
		_ = p.cmd.Process.Kill()
		<-p.exited
		p.killed = true
	}
}

// Stop sends SIGTERM and requires a clean exit.
func (p *Process) Stop() {
	p.tb.Helper()
	p.Signal(syscall.SIGTERM)
	Until(p.tb, p.String()+" stops", func() bool { return !p.Running() })
	require.Zero(p.tb, p.cmd.ProcessState.ExitCode(), "exit code of %s", p)
}

// Freeze suspends the process. Its connections stay open and unanswered.
func (p *Process) Freeze() { p.Signal(syscall.SIGSTOP) }

// Resume undoes Freeze.
func (p *Process) Resume() { p.Signal(syscall.SIGCONT) }

// Signal sends a signal to the running process.
func (p *Process) Signal(signal syscall.Signal) {
	require.NoError(p.tb, p.cmd.Process.Signal(signal), "signalling %s", p)
}

// Log is all that the process has printed, over all its runs.
func (p *Process) Log() string {
	log, _ := os.ReadFile(p.logPath) // There is no file before the first start.
	return string(log)
}

// command leaves out the developer's own SECKILL_* settings, which could point
// a test at real stores.
func command(env []string, argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "SECKILL_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	// A program built with -race otherwise lingers for a second at exit.
	cmd.Env = append(append(cmd.Env, "GORACE=atexit_sleep_ms=0"), env...)
	cmd.SysProcAttr = dieWithParent()
	return cmd
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
