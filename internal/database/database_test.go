package database_test

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"seckill/internal/database"
	"seckill/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func open(t *testing.T) *database.Pool {
	db, err := database.Open(rig.Stores{RedisURL: "unused", NATSURL: "unused"}.OrShared(t).MySQLDSN, 8)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	db.MustExec("CREATE TABLE counter (id INT PRIMARY KEY, n INT NOT NULL)")
	db.MustExec("INSERT INTO counter VALUES (1, 0), (2, 0)")
	return db
}

func counters(t *testing.T, db *database.Pool) (n []int) {
	require.NoError(t, db.Select(&n, "SELECT n FROM counter ORDER BY id"))
	return n
}

func raise(ctx context.Context, tx database.Tx, id int) error {
	_, err := tx.ExecContext(ctx, "UPDATE counter SET n = n + 1 WHERE id = ?", id)
	return err
}

func nothing(context.Context) error { return nil }

func TestABadDSNIsExplainedWithoutItsPassword(t *testing.T) {
	for dsn, why := range map[string]string{
		"mysql://shop:hidden@db:3306/shop": "must look like",
		"shop:hidden@tcp(db:3306":          "must look like",
		"shop:hidden@tcp(db:3306)/":        "names no database",
	} {
		_, err := database.Open(dsn, 1)
		require.ErrorContains(t, err, why)
		assert.NotContains(t, err.Error(), "hidden")
	}
}

func TestAServerThatSaysNothingIsGivenUpOn(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = silent.Close() })
	db, err := database.Open("shop@tcp("+silent.Addr().String()+")/shop", 1)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	assert.ErrorIs(t, db.PingContext(t.Context()), context.DeadlineExceeded)
}

func TestTheLoserOfADeadlockRunsAgain(t *testing.T) {
	db, ctx := open(t), t.Context()
	var tries atomic.Int32
	var bothHoldOne sync.WaitGroup
	var both errgroup.Group
	bothHoldOne.Add(2)
	for _, first := range []int{1, 2} {
		holdsOne := sync.OnceFunc(bothHoldOne.Done)
		both.Go(func() error {
			return database.Transact(ctx, db, func(tx database.Tx) error {
				tries.Add(1)
				err := raise(ctx, tx, first)
				holdsOne()
				bothHoldOne.Wait()
				return errors.Join(err, raise(ctx, tx, 3-first))
			})
		})
	}
	require.NoError(t, both.Wait())
	assert.Greater(t, tries.Load(), int32(2))
	assert.Equal(t, []int{2, 2}, counters(t, db))
}

func TestAnyOtherErrorRollsBackOnce(t *testing.T) {
	db, ctx, tries := open(t), t.Context(), 0
	err := database.Transact(ctx, db, func(tx database.Tx) error {
		tries++
		require.NoError(t, raise(ctx, tx, 1))
		_, err := tx.ExecContext(ctx, "INSERT INTO counter VALUES (1, 0)")
		return err
	})
	assert.True(t, database.IsDuplicate(err))
	assert.Equal(t, 1, tries)
	assert.Equal(t, []int{0, 0}, counters(t, db))
}

func TestASnapshotSeesNoLaterCommit(t *testing.T) {
	db, ctx := open(t), t.Context()
	var before, after int
	require.NoError(t, database.Snapshot(ctx, db, func(tx database.Tx) error {
		require.NoError(t, tx.GetContext(ctx, &before, "SELECT SUM(n) FROM counter"))
		db.MustExec("UPDATE counter SET n = 5")
		return tx.GetContext(ctx, &after, "SELECT SUM(n) FROM counter")
	}))
	assert.Equal(t, before, after)
}

func TestALockIsOneNameInOneDatabaseUntilItsWorkEnds(t *testing.T) {
	db, otherShop := open(t), open(t)
	require.NoError(t, database.Exclusively(t.Context(), db, "a", 0, func(ctx context.Context) error {
		assert.ErrorIs(t, database.Exclusively(ctx, db, "a", 0, nothing), database.ErrLocked)
		assert.NoError(t, database.Exclusively(ctx, db, "b", 0, nothing))
		return database.Exclusively(ctx, otherShop, "a", 0, nothing)
	}))
	assert.NoError(t, database.Exclusively(t.Context(), db, "a", rig.Patience, nothing))
}

func TestWorkIsToldWhenItsLockIsLost(t *testing.T) {
	db := open(t)
	err := database.Exclusively(t.Context(), db, "a", 0, func(ctx context.Context) error {
		var holder int
		require.NoError(t, db.Get(&holder, "SELECT IS_USED_LOCK(CONCAT(LEFT(SHA2(DATABASE(), 256), 16), 'a'))"))
		db.MustExec("KILL ?", holder)
		select {
		case <-ctx.Done():
		case <-time.After(rig.Patience):
		}
		return context.Cause(ctx)
	})
	assert.ErrorContains(t, err, "lost the lock")
}
