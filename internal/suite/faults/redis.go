package faults

import (
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

var redisFaults = []Fault{
	{"Redis restarted", Redis, unavailable, func(s *Scene) func() {
		s.redis.Kill()
		return s.redis.Start
	}},
	{"Redis frozen", Redis, unavailable, func(s *Scene) func() {
		s.redis.Freeze()
		return s.redis.Resume
	}},
	{"Redis wiped", Redis, unavailable, func(s *Scene) func() {
		s.redis.Kill()
		return s.redis.Wipe
	}},
	{"Redis rolled back", Redis, unavailable, func(s *Scene) func() {
		older := s.redis.Snapshot()
		s.sellsMore()
		s.redis.Kill()
		return func() { s.redis.RollBack(older) }
	}},
	{"Redis flushed", Redis, selling, func(s *Scene) func() {
		s.tellRedis("FLUSHALL")
		return nothing
	}},
	{"Redis out of memory", Redis, unavailable, func(s *Scene) func() {
		s.tellRedis("CONFIG", "SET", "maxmemory", "1")
		return func() { s.tellRedis("CONFIG", "SET", "maxmemory", "0") }
	}},
	{"state evicted", 0, selling, evict("state")},
	{"tokens evicted", 0, selling, evict("tokens")},
	{"buyers evicted", 0, selling, evict("buyers")},
	{"outbox evicted", 0, selling, evict("outbox")},
	{"reply to a grab lost", 0, selling, loseAt(func(_ *Scene, node *shoptest.Node) *rig.Trap {
		return node.Relays.Redis.HoldReply("\r\nshopper-")
	})},
	{"reply to a load of tokens lost", 0, selling, loseAt(func(s *Scene, node *shoptest.Node) *rig.Trap {
		// The step and the most that it pushes are in one call. Two calls may go over two connections.
		return s.rebuildInto(node, node.Relays.Redis.HoldReply("\r\ntokens\r\n", "\r\n20000\r\n"))
	})},
	{"failover leaves a node on the old primary", Redis, selling, func(s *Scene) func() {
		successor := s.promoteReplica()
		s.sellsMore()
		return s.failOver(successor, s.anyNode())
	}},
}

func (s *Scene) redisClient() *redis.Client { return s.Stores.Redis(s.tb) }

func (s *Scene) tellRedis(command ...any) {
	require.NoError(s.tb, s.redisClient().Do(s.tb.Context(), command...).Err())
}

// evict waits for the key to exist, since the outbox is often empty.
func evict(which string) func(*Scene) func() {
	return func(s *Scene) func() {
		client, key := s.redisClient(), s.key(which)
		rig.Until(s.tb, key+" is evicted", func() bool {
			for range 100 {
				if client.Del(s.tb.Context(), key).Val() == 1 {
					return true
				}
			}
			return false
		})
		return nothing
	}
}

// promoteReplica gives a new primary that has what Redis has now, and misses what follows.
func (s *Scene) promoteReplica() *rig.Redis {
	replica := rig.StartRedis(s.tb)
	client, ctx := rig.Stores{RedisURL: replica.URL()}.Redis(s.tb), s.tb.Context()
	require.NoError(s.tb, client.Do(ctx, "REPLICAOF", "127.0.0.1", rig.Port(s.redis.Addr)).Err())
	rig.Until(s.tb, "the replica has caught up", func() bool {
		info := client.Info(ctx, "replication", "persistence").Val()
		// Until its first rewrite is done, it has no files to restart from.
		return strings.Contains(info, "master_link_status:up") && strings.Contains(info, "aof_rewrite_in_progress:0")
	})
	// A first replica gives its primary a new id, and so costs a rebuild. Without that
	// behind it, the old primary would refuse by itself, and there would be no split.
	s.SellsAgain()
	require.NoError(s.tb, client.Do(ctx, "REPLICAOF", "NO", "ONE").Err())
	return replica
}

// failOver moves every node but one to the successor. That one follows when the fault is mended.
func (s *Scene) failOver(successor *rig.Redis, leftBehind *shoptest.Node) (mend func()) {
	old := s.redis
	leftBehind.Relays.Redis.Point(old.Addr)
	s.route.Point(successor.Addr)
	s.redis = successor
	return func() {
		leftBehind.Relays.Redis.Point(s.route.Addr)
		old.Kill()
	}
}
