package operate_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

// reach is which stores a node reaches.
type reach struct{ MySQL, Redis, NATS bool }

func (r reach) impose(relays rig.Relays) {
	for relay, open := range map[*rig.Relay]bool{relays.MySQL: r.MySQL, relays.Redis: r.Redis, relays.NATS: r.NATS} {
		if open {
			relay.Restore()
		} else {
			relay.Cut()
		}
	}
}

// probes returns the status of /readyz once the node has noticed what it reaches.
func probes(t *testing.T, shop *shoptest.Shop, now reach) (status int) {
	rig.Until(t, fmt.Sprintf("/readyz says %+v", now), func() bool {
		answer := shop.Call(shoptest.Request{Path: "/readyz"})
		status = answer.Status
		return shoptest.Decode[reach](answer) == now
	})
	shop.Call(shoptest.Request{Path: "/healthz"}).Is(http.StatusOK)
	return status
}

func TestANodeIsReadyWhileItCanDoItsRolesWork(t *testing.T) {
	t.Parallel()
	shop := shoptest.Prepare(t, shoptest.Options{Relayed: true})
	nodes := map[string]*shoptest.Node{}
	for _, roles := range []string{"web", "scheduler", "writer"} {
		nodes[roles] = shop.AddNode("SECKILL_ROLES=" + roles)
	}
	for _, c := range []struct {
		reach       reach
		web, others bool
	}{
		{reach{Redis: true, NATS: true}, true, false},
		{reach{Redis: true}, false, false},
		{reach{MySQL: true, Redis: true}, true, false},
		{reach{MySQL: true, NATS: true}, false, false},
		{reach{MySQL: true, Redis: true, NATS: true}, true, true},
	} {
		for _, node := range nodes {
			c.reach.impose(node.Relays)
		}
		for role, node := range nodes {
			want := http.StatusServiceUnavailable
			if role == "web" && c.web || c.others {
				want = http.StatusOK
			}
			assert.Equal(t, want, probes(t, shop.On(node), c.reach), "%s with %+v", role, c.reach)
		}
	}
	shop.On(nodes["writer"]).Call(shoptest.Request{Path: "/api/v1/time"}).Is(http.StatusNotFound)
	assert.Contains(t, scrape(shop.On(nodes["scheduler"])), `{pass="scan"}`)
	assert.NotContains(t, scrape(shop.On(nodes["web"])), `{pass="scan"}`, "SeckillNoScheduler relies on this")
}

func TestASellingNodeStaysReadyAndSellsThroughAnOutageOfMySQL(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{Relayed: true})
	node, sale := shop.Nodes[0], shop.Start(shoptest.Promotion{Units: 3})
	shop.Becomes(sale.Wins("mei"), "created")
	sale.EmptiesOutbox()

	node.Relays.MySQL.Cut()
	assert.Equal(t, http.StatusOK, probes(t, shop, reach{Redis: true, NATS: true}))
	sale.Wins("omar")
	rig.Until(t, "the waiting order shows in the metrics", func() bool {
		assert.True(t, node.Ready())
		return len(found(`(?m)^(seckill_backlog_orders 1|seckill_backlog_age_seconds [0.]*[1-9].*)$`, scrape(shop))) == 2
	})

	node.Relays.MySQL.Restore()
	sale.SellsOut()
}
