// Package local runs the three stores for a service that names none: a real
// redis-server and mariadbd as children, and NATS inside the process.
//
// One process at a time holds a data folder. Whatever a store has acknowledged
// is on disk under that folder, no store listens on the network, and no child
// outlives the process that started it, however that process ends.
package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"
)

// Access is what a process needs to use the stores of a data folder.
type Access struct {
	MySQLDSN  string
	RedisURL  string
	AdminKey  string
	JWTSecret string
}

// Stores are the running stores of one data folder.
type Stores struct {
	Access
	NATS nats.InProcessConnProvider

	stops []func() error // run last to first
}

// Start takes the folder, creating it and its secrets on first use, and returns
// once all three stores answer. ctx bounds only the start: the stores run until
// Close, so that a service can finish its answers after a signal.
func Start(ctx context.Context, dir string, log *slog.Logger) (*Stores, error) {
	s := new(Stores)
	if err := s.start(ctx, dir, log); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Stores) start(ctx context.Context, dir string, log *slog.Logger) error {
	bin, err := findPrograms(programFolders())
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("create the data folder: %w", err)
	}
	data, err := openFolder(dir)
	if err != nil {
		return err
	}
	if err := data.checkUser(); err != nil {
		return err
	}

	lock, err := data.lock(ctx)
	if err != nil {
		return err
	}
	s.stops = append(s.stops, lock.Unlock)
	childLock, err := data.outwaitChildren(ctx)
	if err != nil {
		return err
	}
	s.stops = append(s.stops, childLock.Close)

	if err := data.makeSecrets(); err != nil {
		return err
	}
	if err := data.makeSocketFolder(); err != nil {
		return err
	}
	s.stops = append(s.stops, func() error { return os.RemoveAll(data.socketFolder()) })
	if s.Access, err = data.access(); err != nil {
		return err
	}

	var redis, mariadb *supervisor
	children, starting := errgroup.WithContext(ctx)
	children.Go(func() (err error) {
		redis, err = startRedis(starting, data, bin, childLock, log)
		return err
	})
	children.Go(func() (err error) {
		mariadb, err = startMariaDB(starting, data, bin, childLock, log)
		return err
	})
	err = children.Wait()
	for _, child := range []*supervisor{mariadb, redis} {
		if child != nil {
			s.stops = append(s.stops, child.stop)
		}
	}
	if err != nil {
		return err
	}

	queue, err := startNATS(data, log)
	if err != nil {
		return err
	}
	s.NATS = queue
	s.stops = append(s.stops, func() error {
		stopNATS(queue)
		return nil
	})
	return nil
}

// Close stops NATS, Redis and MariaDB, in the order that data flows through them
// to its final place, and only then gives up the folder.
func (s *Stores) Close() error {
	var errs []error
	for _, stop := range slices.Backward(s.stops) {
		errs = append(errs, stop())
	}
	s.stops = nil
	return errors.Join(errs...)
}

// Attach gives the secrets and addresses of a folder that Start has used. It
// starts nothing: the addresses answer only while Running.
func Attach(dir string) (Access, error) {
	var access Access
	data, err := openFolder(dir)
	if err == nil {
		access, err = data.access()
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Access{}, fmt.Errorf("%q holds no local stores: run `seckill serve` first, or set SECKILL_DATA_DIR to the folder that it uses", dir)
	}
	return access, err
}
