package topology_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

const slotsEach = 16384/3 + 1

// A cluster is three primaries, each with a third of the slots, and a spare server.
type cluster struct {
	primaries []*redisServer
	spare     *redisServer
}

func startCluster(t *testing.T) *cluster {
	ca := authorityOf(t)
	var servers []*redisServer
	for i, as := range []identity{ca.forName, ca.forName, ca.forAddress, ca.forAddress} {
		bus := rig.Port(rig.FreeAddr(t))
		server := startRedis(t, as, "cluster-enabled yes\ntls-cluster yes\ncluster-node-timeout 1500\ncluster-replica-validity-factor 0\ncluster-port "+bus)
		server.do(t, "CLUSTER", "SET-CONFIG-EPOCH", i+1)
		if i < 3 {
			server.do(t, "CLUSTER", "ADDSLOTSRANGE", i*slotsEach, min((i+1)*slotsEach, 16384)-1)
		}
		for _, earlier := range servers {
			earlier.do(t, "CLUSTER", "MEET", "127.0.0.1", rig.Port(server.Addr), bus)
		}
		servers = append(servers, server)
	}
	for _, server := range servers {
		rig.Until(t, "the Cluster is formed", func() bool { return server.reports(t, "cluster_state:ok", "CLUSTER", "INFO") })
	}
	return &cluster{primaries: servers[:3], spare: servers[3]}
}

func (c *cluster) url() string {
	return fmt.Sprintf("rediss+cluster://%s@%s?addr=%s", shopLogin, byName(c.primaries[0].Addr), byName(c.primaries[1].Addr))
}

func (s *redisServer) clusterID(t *testing.T) string {
	id, err := s.admin.ClusterMyID(t.Context()).Result()
	require.NoError(t, err)
	return id
}

// moveSlot does what redis-cli does, but a key at a time, and calls midway while they are split.
func (c *cluster) moveSlot(t *testing.T, slot int, from, to *redisServer, midway func()) {
	to.do(t, "CLUSTER", "SETSLOT", slot, "IMPORTING", from.clusterID(t))
	from.do(t, "CLUSTER", "SETSLOT", slot, "MIGRATING", to.clusterID(t))
	for moved := 0; ; moved++ {
		keys, err := from.admin.ClusterGetKeysInSlot(t.Context(), slot, 1).Result()
		require.NoError(t, err)
		if len(keys) == 0 {
			require.GreaterOrEqual(t, moved, 3, "the slot did not hold the sale")
			break
		}
		from.do(t, "MIGRATE", "127.0.0.1", rig.Port(to.Addr), keys[0], 0, 5000, "AUTH", adminPassword)
		if moved == 0 {
			midway()
		}
	}
	for _, server := range slices.Concat([]*redisServer{to}, c.primaries) {
		server.do(t, "CLUSTER", "SETSLOT", slot, "NODE", to.clusterID(t))
	}
}

// awaitReplica returns once the replica has the data, and the primaries would vote for it.
func (c *cluster) awaitReplica(t *testing.T, replica, primary *redisServer) {
	replica.awaitSync(t)
	for _, voter := range c.primaries {
		rig.Until(t, "the primaries know the replica", func() bool {
			return voter.reports(t, replica.clusterID(t), "CLUSTER", "REPLICAS", primary.clusterID(t))
		})
	}
}

func TestSaleOutlivesAMovedSlotAndItsPrimaries(t *testing.T) {
	t.Parallel()
	redis := startCluster(t)
	shop := prepare(t, rig.Stores{RedisURL: redis.url()})
	sale := startTrade(t, shop)
	slot := int(redis.spare.admin.ClusterKeySlot(t.Context(), fmt.Sprintf("{%s:%d}", shop.Namespace(), sale.ID)).Val())
	from, to := redis.primaries[slot/slotsEach], redis.primaries[(slot/slotsEach+1)%3]
	redis.spare.do(t, "CLUSTER", "REPLICATE", to.clusterID(t))

	redis.moveSlot(t, slot, from, to, func() { sale.rush.Hears(4, "unavailable") })
	sale.goesOn(shop, "the slot moved")

	redis.awaitReplica(t, redis.spare, to)
	to.Kill()
	sale.goesOn(shop, "the primary was killed")

	to.Start()
	redis.awaitReplica(t, to, redis.spare)
	redis.spare.Freeze()
	sale.goesOn(shop, "the next primary froze")
	sale.ends()
}
