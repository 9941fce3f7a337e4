package database

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/internal/clock"
)

// ErrLocked means that another session kept the lock for the whole wait.
var ErrLocked = errors.New("another node holds the lock")

// Exclusively runs work while holding a lock of this database, after waiting up to the
// given time for it. The work's context ends if the lock is lost.
//
// A process that is frozen and resumed runs on for a moment without its lock. The lock
// therefore only saves work: each write under it must be safe by itself.
func Exclusively(ctx context.Context, db *sqlx.DB, name string, wait time.Duration, work func(context.Context) error) error {
	taking, cancel := context.WithTimeout(ctx, wait+2*time.Second)
	defer cancel()
	conn, err := db.Connx(taking)
	if err != nil {
		return err
	}
	defer discard(conn) // hanging up is the one release that cannot fail
	var held bool
	// Lock names are shared by the whole server, and hold 64 characters.
	err = conn.GetContext(taking, &held, "SELECT GET_LOCK(CONCAT(LEFT(SHA2(DATABASE(), 256), 16), ?), ?)", name, int(wait.Seconds()))
	if err != nil {
		return err
	}
	if !held {
		return ErrLocked
	}

	ctx, lose := context.WithCancelCause(ctx)
	kept := make(chan struct{})
	go func() {
		defer close(kept)
		lose(fmt.Errorf("lost the lock: %w", keepAlive(ctx, conn)))
	}()
	defer func() {
		lose(nil)
		<-kept
	}()
	return work(ctx)
}

func keepAlive(ctx context.Context, conn *sqlx.Conn) error {
	for {
		if err := clock.Sleep(ctx, time.Second); err != nil {
			return err
		}
		ping, cancel := context.WithTimeout(ctx, 4*time.Second)
		err := conn.PingContext(ping)
		cancel()
		if err != nil {
			return err
		}
	}
}
