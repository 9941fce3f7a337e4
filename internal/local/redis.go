package local

import (
	"context"
	"log/slog"
	"net"
	"os"

	"github.com/redis/go-redis/v9"
)

func startRedis(ctx context.Context, data folder, bin programs, lock *os.File, log *slog.Logger) (*supervisor, error) {
	server := command{
		program: bin.redis,
		args: []string{
			"--port", "0",
			"--unixsocket", data.redisSocket(),
			"--appendonly", "yes",
			"--appendfsync", "always",
			"--save", "",
			"--maxmemory-policy", "noeviction",
		},
		dir:     data.path(redisFolder),
		logFile: data.path("redis.log"),
		lock:    lock,
	}
	return supervise(ctx, server, func(ctx context.Context) error { return pingRedis(ctx, data.redisSocket()) }, log)
}

// pingRedis fails until the server has loaded its data.
func pingRedis(ctx context.Context, socket string) error {
	// The client would log each dial that fails.
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return err
	}
	defer conn.Close()

	client := redis.NewClient(&redis.Options{Network: "unix", Addr: socket, MaxRetries: -1})
	defer client.Close()
	return client.Ping(ctx).Err()
}
