package faults

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func TestANodeWaitsForAStoreThatStartsAfterIt(t *testing.T) {
	t.Parallel()
	for name, late := range map[string]struct {
		store  Store
		server func(*Scene) *rig.Server
	}{
		"Redis": {Redis, func(s *Scene) *rig.Server { return &s.redis.Server }},
		"NATS":  {NATS, func(s *Scene) *rig.Server { return &s.nats.Server }},
		"MySQL": {MySQL, func(s *Scene) *rig.Server { return &s.mysql.Server }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scene := prepare(t, late.store, shoptest.Options{})
			late.server(scene).Kill()
			node := scene.Launch()

			scene.Logs("SECKILL_" + strings.ToUpper(name))
			scene.Call(shoptest.Request{Path: "/healthz"}).Is(http.StatusOK)
			require.False(t, node.Ready())
			scene.Shop.Sale(1).Refuses("mei", unavailable)

			late.server(scene).Start()
			node.WaitReady()
			scene.Start(twenty).SellsOut()
		})
	}
}
