// Package faults lists what can go wrong in the middle of a sale, and makes each
// of those things happen to real servers.
//
// Its tests put a crowd through every fault once, and force the races that chance
// would rarely find. The soak draws from the same list at random.
package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

// A Fault is one thing going wrong.
type Fault struct {
	Name string
	// Breaks is the server that the fault cannot share with other tests, if any.
	Breaks Store
	// Meanwhile is what some shoppers hear while it lasts.
	Meanwhile string
	// Strike causes the fault, while a crowd is buying from the scene's sale. What it
	// returns takes the cause away; the recovery is left to the shop.
	Strike func(*Scene) (mend func())
}

// All lists every fault.
func All() []Fault { return slices.Concat(nodeFaults, redisFaults, natsFaults, mysqlFaults) }

// Named returns the fault of that name, which must exist.
func Named(name string) Fault {
	all := All()
	return all[slices.IndexFunc(all, func(fault Fault) bool { return fault.Name == name })]
}

// A Store is a set of the three stores.
type Store int

// The stores.
const (
	Redis Store = 1 << iota
	NATS
	MySQL
)

const (
	selling     = shoptest.Won
	unavailable = "unavailable"
)

// A Scene is a shop whose nodes reach the stores through relays, and one of its sales.
type Scene struct {
	*shoptest.Shop
	Sale *shoptest.Sale
	// Random makes every choice within a fault.
	Random *rand.Rand

	tb    testing.TB
	redis *rig.Redis
	nats  *rig.NATS
	mysql *rig.MySQL
	// route leads to whichever Redis is the primary.
	route *rig.Relay
}

// NewScene opens a shop that has the given servers to itself.
func NewScene(tb testing.TB, own Store, options shoptest.Options) *Scene {
	tb.Helper()
	s := prepare(tb, own, options)
	s.GrowTo(options.Nodes)
	return s
}

func prepare(tb testing.TB, own Store, options shoptest.Options) *Scene {
	s := &Scene{tb: tb, Random: rand.New(rand.NewPCG(1, 1))}
	if own&Redis != 0 {
		s.redis = rig.StartRedis(tb)
		s.route = rig.StartRelay(tb, s.redis.Addr)
		options.Stores.RedisURL = "redis://" + s.route.Addr
	}
	if own&NATS != 0 {
		s.nats = rig.StartNATS(tb)
		options.Stores.NATSURL = s.nats.URL()
	}
	if own&MySQL != 0 {
		s.mysql = rig.StartMySQL(tb)
		options.Stores.MySQLDSN = s.mysql.NewDatabase(tb)
	}
	options.Relayed = true
	s.Shop = shoptest.Prepare(tb, options)
	return s
}

// SellsAgain waits until a new shopper has won on each node. None may be refused meanwhile.
func (s *Scene) SellsAgain() {
	s.tb.Helper()
	for _, node := range s.Nodes {
		answer := s.Sale.On(node).Insists(s.Sale.NewShopper(), 0)
		require.True(s.tb, answer.HasOrder(), "%s answered %s", node, answer)
	}
}

func (s *Scene) anyNode() *shoptest.Node { return s.Nodes[s.Random.IntN(len(s.Nodes))] }

// key names one of the sale's keys in Redis.
func (s *Scene) key(which string) string {
	return fmt.Sprintf("seckill:{%s:%d}:%s", s.Namespace(), s.Sale.ID, which)
}

// stream names one of the shop's streams in NATS.
func (s *Scene) stream(which string) string { return "SECKILL_" + s.Namespace() + "_" + which }

// subject is where the sale's wins are published.
func (s *Scene) subject() string {
	return fmt.Sprintf("seckill.%s.orders.%d", s.Namespace(), s.Sale.ID)
}

// sellsMore waits until the crowd has won some more, so that a fault has something to lose.
func (s *Scene) sellsMore() {
	goal := s.Sale.Winners() + 10
	rig.Until(s.tb, "more shoppers win", func() bool { return s.Sale.Winners() >= goal })
}

// nothing mends a fault that was over in an instant.
func nothing() {}
