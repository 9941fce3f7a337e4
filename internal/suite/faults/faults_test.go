package faults

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func TestMain(m *testing.M) { rig.MainWith(m, 6) }

// ample is more than any crowd here can buy, so every sold_out before the end is false.
var ample = shoptest.Promotion{Units: 10_000, MaxQuantity: 10_000}

// trickle leaves the machine to the other tests.
var trickle = shoptest.Crowd{AtOnce: 3, Clicks: 2, Gap: 60 * time.Millisecond, Patience: 2 * time.Second}

func TestASaleSurvives(t *testing.T) {
	t.Parallel()
	for _, fault := range All() {
		t.Run(fault.Name, func(t *testing.T) {
			t.Parallel()
			scene := openScene(t, fault.Breaks, 2, ample)
			rush := scene.Sale.Rush(trickle)
			scene.sellsMore()

			mend := fault.Strike(scene)
			rush.Hears(5, fault.Meanwhile)
			if fault.Breaks == 0 {
				scene.Sale.CatchesUp() // What a dead or frozen node held is not waited for.
			}
			mend()

			scene.SellsAgain()
			require.Empty(t, rush.Stop().Refusals())
			scene.Sale.SellsOut()
		})
	}
}

func openScene(t *testing.T, own Store, nodes int, promotion shoptest.Promotion, env ...string) *Scene {
	t.Helper()
	scene := NewScene(t, own, shoptest.Options{Nodes: nodes, Env: env})
	scene.Sale = scene.Start(promotion)
	return scene
}
