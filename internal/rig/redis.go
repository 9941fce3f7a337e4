package rig

import (
	"context"
	"testing"

	"github.com/redis/go-redis/v9"
)

// Redis is a Redis server that a test may break.
type Redis struct{ Server }

// StartRedis starts a server with an append-only file. args are added to its
// command line.
func StartRedis(tb testing.TB, args ...string) *Redis {
	tb.Helper()
	addr, dir := FreeAddr(tb), tempDir(tb)
	argv := append([]string{
		RedisProgram(tb), "--bind", "127.0.0.1", "--port", Port(addr), "--dir", dir,
		"--save", "", "--appendonly", "yes", "--repl-diskless-sync-delay", "0",
		// A rewrite runs in a child, which would go on changing files under a snapshot.
		"--auto-aof-rewrite-percentage", "0",
	}, args...)
	r := &Redis{Server{Process: NewProcess(tb, addr, nil, argv...), dataDir: dir, empty: emptySnapshot(tb)}}
	r.answers = func() bool {
		client := redis.NewClient(&redis.Options{Addr: addr, MaxRetries: -1})
		defer func() { _ = client.Close() }()
		err := client.Ping(context.Background()).Err()
		return err == nil || redis.IsAuthError(err)
	}
	r.Wipe()
	return r
}

// URL is the value for SECKILL_REDIS_URL.
func (r *Redis) URL() string { return "redis://" + r.Addr }
