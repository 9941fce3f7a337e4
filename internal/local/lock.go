package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	pollEvery = 25 * time.Millisecond
	// lockPatience outlasts a look by Running, and a holder that was just killed.
	lockPatience = time.Second
	// orphanPatience allows for a killed server that is stuck in a slow write.
	orphanPatience = 30 * time.Second
)

// Running reports whether a process holds the folder.
func Running(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close() // it was only a look
	return err == nil && !free
}

func (f folder) lock(ctx context.Context) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()

	lock := flock.New(f.path(lockFile))
	_, err := lock.TryLockContext(ctx, pollEvery)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another seckill is running on %s: stop it, or set SECKILL_DATA_DIR to another folder", f)
	}
	if err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	return lock, nil
}

// outwaitChildren returns a locked file for every child to inherit. The lock
// lasts as long as any of them does, so getting it proves that no child of an
// earlier, killed run is still writing to the folder. The flock package cannot
// do this: it keeps its file to itself.
func (f folder) outwaitChildren(ctx context.Context) (*os.File, error) {
	file, err := os.OpenFile(f.path(childLockFile), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, orphanPatience)
	defer cancel()

	err = poll(ctx, func(context.Context) error {
		return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	})
	if err != nil {
		err = fmt.Errorf("a store from an earlier run still has %s open; end that process: %w", file.Name(), err)
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// poll calls try until it succeeds, and otherwise says why ctx ended.
func poll(ctx context.Context, try func(context.Context) error) error {
	for try(ctx) != nil {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollEvery):
		}
	}
	return nil
}
