package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// tether runs its arguments beside a watcher that reads descriptor 3, a pipe to
// which nothing is written. When this process closes its end or dies, the watcher
// kills the whole process group. Unlike Pdeathsig, that works on macOS and reaches
// grandchildren, such as the server that mariadb-install-db runs.
const tether = `{ read -r _ <&3; kill -s KILL 0; } & exec "$@" 3<&-`

// stopPatience is how long a server gets to flush before it is killed.
const stopPatience = time.Minute

// command says how to run a child.
type command struct {
	program string
	args    []string
	env     []string // nil is this process's own
	dir     string   // created if need be
	logFile string   // takes all that the child prints
	lock    *os.File // see outwaitChildren
}

// process is one run of a command.
type process struct {
	command
	os      *os.Process
	exited  chan struct{}
	exitErr error // set before exited is closed
}

func (c command) name() string { return filepath.Base(c.program) }

func (c command) start() (*process, error) {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return nil, err
	}
	output, err := os.OpenFile(c.logFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()

	cmd := exec.Command("/bin/sh", append([]string{"-c", tether, "sh", c.program}, c.args...)...)
	cmd.Dir, cmd.Env = c.dir, c.env
	cmd.Stdout, cmd.Stderr = output, output
	cmd.ExtraFiles = []*os.File{watched, c.lock}
	// In a session of its own, the child does not get the terminal's Ctrl-C.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", c.name(), err), lifeline.Close())
	}

	p := &process{command: c, os: cmd.Process, exited: make(chan struct{})}
	go func() {
		p.exitErr = cmd.Wait()
		_ = lifeline.Close() // ends the watcher, and whatever the child left running
		close(p.exited)
	}()
	return p, nil
}

// run runs the command to its end.
func (c command) run(ctx context.Context) error {
	p, err := c.start()
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		p.kill()
		return context.Cause(ctx)
	case <-p.exited:
		return p.failure()
	}
}

// stop asks the process to finish, and reports it if it did not do so cleanly.
func (p *process) stop() error {
	_ = p.os.Signal(syscall.SIGTERM) // fails only if it has already exited
	select {
	case <-p.exited:
	case <-time.After(stopPatience):
		p.kill()
	}
	return p.failure()
}

func (p *process) kill() {
	_ = p.os.Kill() // fails only if it has already exited
	<-p.exited
}

// failure explains a bad exit in the program's own last words.
func (p *process) failure() error {
	if p.exitErr == nil {
		return nil
	}
	output, _ := os.ReadFile(p.logFile) // the exit status stands without it
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	last := strings.Join(lines[max(0, len(lines)-8):], "\n")
	return fmt.Errorf("%s: %w; %s ends with:\n%s", p.name(), p.exitErr, p.logFile, last)
}
