package database

import (
	"context"
	"database/sql/driver"

	"github.com/jmoiron/sqlx"
)

// A Tx is a connection inside a transaction.
type Tx = *sqlx.Conn

// Transact runs work in a transaction, and again if it lost a deadlock. After any
// other failed COMMIT the work may have been kept.
//
// It sends its own COMMIT because that of database/sql takes no context, and would wait
// for ever on a frozen server.
func Transact(ctx context.Context, db *sqlx.DB, work func(Tx) error) (err error) {
	for range 4 {
		if err = attempt(ctx, db, work, "START TRANSACTION"); !is(err, errDeadlock, errLockWait, errRowChanged) {
			break
		}
	}
	return err
}

// Snapshot runs reads that all see the database as of one instant, whatever the
// server's default isolation is.
func Snapshot(ctx context.Context, db *sqlx.DB, read func(Tx) error) error {
	return attempt(ctx, db, read, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION READ ONLY")
}

func attempt(ctx context.Context, db *sqlx.DB, work func(Tx) error, opening ...string) error {
	conn, err := db.Connx(ctx)
	if err != nil {
		return err
	}
	finished := false
	defer func() {
		if !finished {
			discard(conn)
		}
		_ = conn.Close()
	}()
	for _, statement := range opening {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	if err := work(conn); err != nil {
		_, failed := conn.ExecContext(ctx, "ROLLBACK")
		finished = failed == nil
		return err
	}
	_, err = conn.ExecContext(ctx, "COMMIT")
	finished = err == nil
	return err
}

// discard keeps a connection in an unknown state out of the pool. The server then
// releases whatever it held.
func discard(conn *sqlx.Conn) {
	_ = conn.Raw(func(any) error { return driver.ErrBadConn })
}
