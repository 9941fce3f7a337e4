package topology_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

// A watched is a primary and its replica under three Sentinels.
type watched struct {
	primary   *redisServer
	sentinels []*redisServer
	url       string
}

// startWatched gives the primary a certificate for the name in the URL, and the replica one
// for its own address. Shops have both kinds.
func startWatched(t *testing.T) *watched {
	ca := authorityOf(t)
	w := &watched{primary: startRedis(t, ca.forName, "")}
	startRedis(t, ca.forAddress, "replicaof 127.0.0.1 "+rig.Port(w.primary.Addr)).awaitSync(t)
	for range 3 {
		w.sentinels = append(w.sentinels, startSentinel(t, w.primary))
	}
	for _, sentinel := range w.sentinels {
		rig.Until(t, "the Sentinels know each other and the replica", func() bool {
			others, _ := sentinel.admin.Do(t.Context(), "SENTINEL", "SENTINELS", "shop").Slice()
			return len(others) == 2 && sentinel.reports(t, "master-link-status:ok", "SENTINEL", "REPLICAS", "shop")
		})
	}
	w.url = fmt.Sprintf("rediss+sentinel://%s@%s?master_name=shop&addr=%s&addr=%s",
		shopLogin, byName(w.sentinels[0].Addr), byName(w.sentinels[1].Addr), byName(w.sentinels[2].Addr))
	return w
}

func startSentinel(t *testing.T, primary *redisServer) *redisServer {
	return startRedisProgram(t, authorityOf(t).forName, sentinelRights, fmt.Sprintf(`
		sentinel monitor shop 127.0.0.1 %s 2
		sentinel auth-pass shop %s
		sentinel down-after-milliseconds shop 1500
		sentinel failover-timeout shop 2000
	`, rig.Port(primary.Addr), adminPassword), "--sentinel")
}

func TestSaleOutlivesTheSentinelsPrimary(t *testing.T) {
	t.Parallel()
	redis := startWatched(t)
	shop := prepare(t, rig.Stores{RedisURL: redis.url})
	sale := startTrade(t, shop)

	redis.primary.Kill()
	sale.goesOn(shop, "the primary was killed")
	sale.ends()
}

// A machine that loses its power closes no connection, and often has a Sentinel on it too.
func TestSaleOutlivesTheMachineOfThePrimaryAndItsSentinel(t *testing.T) {
	t.Parallel()
	redis := startWatched(t)
	shop := prepare(t, rig.Stores{RedisURL: redis.url})
	sale := startTrade(t, shop)
	inUse := slices.IndexFunc(redis.sentinels, func(s *redisServer) bool {
		return s.reports(t, "user=shop", "CLIENT", "LIST", "TYPE", "pubsub")
	})
	require.NotEqual(t, -1, inUse)

	redis.primary.Freeze()
	redis.sentinels[inUse].Freeze()
	sale.goesOn(shop, "the primary and a Sentinel froze")

	// For a while it takes itself for the primary still.
	redis.primary.Resume()
	sale.goesOn(shop, "the old primary came back")
	sale.ends()
}
