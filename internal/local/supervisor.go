package local

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"
)

// restartPause keeps a server that cannot start, on a full disk say, from spinning.
const restartPause = time.Second

// supervisor keeps one server running until stop.
type supervisor struct {
	stopping chan struct{}
	stopped  chan error
}

// supervise starts a server and waits until ready succeeds. That wait has no
// limit but ctx, since recovery after a crash takes as long as the data is big.
// A server that exits before it is ready is an error; later it is started again.
func supervise(ctx context.Context, server command, ready func(context.Context) error, log *slog.Logger) (*supervisor, error) {
	p, err := server.start()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		<-p.exited
		cancel(cmp.Or(p.failure(), fmt.Errorf("%s exited before it was ready: see %s", p.name(), p.logFile)))
	}()
	if err := poll(ctx, ready); err != nil {
		p.kill()
		return nil, err
	}

	s := &supervisor{stopping: make(chan struct{}), stopped: make(chan error, 1)}
	go func() { s.stopped <- s.keep(p, log.With("store", server.name())) }()
	return s, nil
}

func (s *supervisor) keep(p *process, log *slog.Logger) error {
	for {
		select {
		case <-s.stopping:
			return p.stop()
		case <-p.exited:
		}
		select {
		case <-s.stopping:
			return nil
		case <-time.After(restartPause):
		}
		log.Warn("a local store exited; starting it again", "exit", p.exitErr, "log", p.logFile)
		if next, err := p.start(); err != nil {
			log.Error("a local store did not start", "error", err)
		} else {
			p = next
		}
	}
}

func (s *supervisor) stop() error {
	close(s.stopping)
	return <-s.stopped
}
