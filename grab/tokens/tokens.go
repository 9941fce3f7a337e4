// Package tokens decides, in Redis, who gets a unit.
//
// Between any two scripts, the tokens in a sale's list and the units taken from it add up
// to what it has been supplied, and every buyer is in MySQL or in the outbox. A build that
// cannot show this sells nothing. MySQL checks the limit again, so a stale Redis cannot oversell.
package tokens

import (
	"context"
	"embed"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/internal/clock"
)

//go:embed lua/*.lua
var sources embed.FS

// With #!lua, a full or read-only server refuses a script before it has written anything.
// Those that only read or clean up must run on a full one too.
var (
	takeScript    = script("take", "")
	loadScript    = script("load", "")
	amendScript   = script("amend", "")
	inspectScript = script("inspect", " flags=no-writes")
	peekScript    = script("peek", " flags=no-writes")
	clearScript   = script("clear", " flags=allow-oom")
	closeScript   = script("close", " flags=allow-oom")
	freeScript    = script("free", " flags=allow-oom")
)

func script(name, flags string) *redis.Script {
	return redis.NewScript("#!lua" + flags + "\n" + source("prelude") + source(name))
}

func source(name string) string {
	text, err := sources.ReadFile("lua/" + name + ".lua")
	if err != nil {
		panic(err)
	}
	return string(text)
}

// A Store is one installation's keys.
type Store struct {
	client    redis.UniversalClient
	namespace string
	heard     atomic.Pointer[time.Time]
}

// Close hangs up.
func (s *Store) Close() error { return s.client.Close() }

// SetClock corrects a clock by Redis's.
func (s *Store) SetClock(ctx context.Context, c *clock.Clock) error {
	asked := time.Now()
	reading, err := s.client.Time(ctx).Result()
	if err == nil {
		s.heard.Store(new(time.Now()))
		c.Set(reading, asked)
	}
	return err
}

// Reached reports whether Redis has told the time or served grabs in the last three seconds.
// Grabs count because a crowd can keep SetClock waiting, and a busy node is not a broken one.
func (s *Store) Reached() bool {
	heard := s.heard.Load()
	return heard != nil && time.Since(*heard) < 3*time.Second
}

// A key is one of a sale's four keys. They share a hash tag, and so a Cluster slot.
type key string

const (
	stateKey  key = "state"
	tokensKey key = "tokens"
	buyersKey key = "buyers"
	outboxKey key = "outbox"
)

func (s *Store) key(promotion int64, which key) string {
	return "seckill:{" + s.namespace + ":" + strconv.FormatInt(promotion, 10) + "}:" + string(which)
}

func (s *Store) run(ctx context.Context, script *redis.Script, promotion int64, args ...any) *redis.Cmd {
	keys := []string{s.key(promotion, stateKey), s.key(promotion, tokensKey), s.key(promotion, buyersKey), s.key(promotion, outboxKey)}
	return script.Run(ctx, s.client, keys, args...)
}
