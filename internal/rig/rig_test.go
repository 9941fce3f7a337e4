package rig_test

import (
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A fault that the rig failed to cause would let every test of it pass.

func TestRedisRollsBackAndIsWiped(t *testing.T) {
	t.Parallel()
	server := rig.StartRedis(t)
	client := rig.Stores{RedisURL: server.URL()}.Redis(t)
	count := func() int64 {
		n, err := client.Incr(t.Context(), "n").Result()
		require.NoError(t, err)
		return n
	}
	count()
	afterOne := server.Snapshot()
	count()

	server.Restart()
	require.EqualValues(t, 3, count())
	server.RollBack(afterOne)
	require.EqualValues(t, 2, count())
	server.Wipe()
	require.EqualValues(t, 1, count())
}

func TestMySQLKeepsCommitsUntilRolledBack(t *testing.T) {
	t.Parallel()
	server := rig.StartMySQL(t)
	db := rig.Stores{MySQLDSN: server.NewDatabase(t)}.DB(t)
	rows := func() (n int) {
		require.NoError(t, db.Get(&n, "SELECT COUNT(*) FROM t"))
		return n
	}
	db.MustExec("CREATE TABLE t (n INT)")
	empty := server.Snapshot()
	db.MustExec("INSERT INTO t VALUES (1)")

	server.Restart()
	require.Equal(t, 1, rows())
	server.RollBack(empty)
	require.Zero(t, rows())
}

func TestNATSKeepsStreamsUntilWiped(t *testing.T) {
	t.Parallel()
	server := rig.StartNATS(t)
	stores := rig.Stores{NATSURL: server.URL()}
	_, err := stores.JetStream(t).CreateStream(t.Context(), jetstream.StreamConfig{Name: "S"})
	require.NoError(t, err)

	server.Restart()
	_, err = stores.JetStream(t).Stream(t.Context(), "S")
	require.NoError(t, err)
	server.Wipe()
	_, err = stores.JetStream(t).Stream(t.Context(), "S")
	require.ErrorIs(t, err, jetstream.ErrStreamNotFound)
}

func TestTrapsCatchTheStepTheyName(t *testing.T) {
	t.Parallel()
	server := rig.StartRedis(t)
	direct := rig.Stores{RedisURL: server.URL()}.Redis(t)
	relay := rig.StartRelay(t, server.Addr)
	relayed := redis.NewClient(&redis.Options{Addr: relay.Addr, MaxRetries: -1, ReadTimeout: rig.Patience})
	t.Cleanup(func() { _ = relayed.Close() })
	set := func(key string) error { return relayed.Set(t.Context(), key, 1, 0).Err() }
	exists := func(key string) bool { return direct.Exists(t.Context(), key).Val() == 1 }

	trap := relay.HoldRequest("first", "late")
	require.NoError(t, set("late, but before the first mark"))
	require.NoError(t, set("first"))
	answered := make(chan error)
	go func() { answered <- set("late") }()
	trap.Wait()
	require.False(t, exists("late"))
	trap.Release()
	require.NoError(t, <-answered)

	relay.HoldReply("unanswered").Drop()
	require.Error(t, set("unanswered"))
	require.True(t, exists("unanswered"))

	relay.Cut()
	require.Error(t, set("cut"))
	relay.Restore()
	require.NoError(t, set("restored"))
}
