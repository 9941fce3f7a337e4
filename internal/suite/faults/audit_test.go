package faults

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func TestTheAuditIsRightDuringALiveSale(t *testing.T) {
	t.Parallel()
	scene := openScene(t, 0, 2, shoptest.Promotion{Units: 100_000, PayWithinSeconds: 1})
	rush := scene.Sale.Rush(shoptest.Crowd{AtOnce: 4, Clicks: 2, Gap: trickle.Gap / 6})
	scene.Becomes(scene.Sale.Wins("mei"), "expired")

	for range 25 {
		audit := scene.Sale.Admin(http.MethodGet, "/audit", "").Is(http.StatusOK)
		require.True(t, shoptest.Decode[struct{ Balanced bool }](audit).Balanced, "%s", audit)
	}
	exit := scene.Run("audit", fmt.Sprint(scene.Sale.ID))
	require.Zero(t, exit.Code, "%+v", exit)
	require.Empty(t, rush.Stop().Refusals())
}

func TestADifferenceIsReportedUntilARebuildMendsIt(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(*Scene){
		"tokens and their count lowered together": func(s *Scene) {
			s.tellRedis("EVAL", "redis.call('LPOP', KEYS[1], 5) return redis.call('HINCRBY', KEYS[2], 'tokens', -5)",
				2, s.key("tokens"), s.key("state"))
		},
		"a row deleted by hand": func(s *Scene) { s.DB.MustExec("DELETE FROM seckill_order") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scene := openScene(t, 0, 1, twenty, "SECKILL_SCAN_EVERY=100ms")
			scene.Sale.Wins("mei")
			scene.Sale.Balances()
			scene.Sale = scene.Shop.Sale(scene.Sale.ID)

			damage(scene)
			require.NotZero(t, scene.Run("audit", fmt.Sprint(scene.Sale.ID)).Code)
			rig.Until(t, "the scheduler reports it", func() bool { return scene.metric("seckill_audit_differences") == "1" })

			scene.Sale.Admin(http.MethodPost, "/rebuild", "").Is(http.StatusOK)
			require.Equal(t, 20, scene.Sale.SellsOut().Rows)
			rig.Until(t, "the report is withdrawn", func() bool { return scene.metric("seckill_audit_differences") == "0" })
		})
	}
}

func TestARestoredBackupIsNotMixedWithNewerData(t *testing.T) {
	t.Parallel()
	scene := openScene(t, MySQL, 1, twenty)
	node := scene.Nodes[0]
	kept := scene.Becomes(scene.Sale.Wins("mei"), "created")
	scene.Sale.EmptiesOutbox()
	backup := scene.mysql.Snapshot()

	// After the backup: a stored order, a new sale, and an order that is still queued.
	lost := scene.Becomes(scene.Sale.Wins("omar"), "created")
	later := scene.Start(twenty)
	scene.mysql.Kill()
	scene.Sale.Wins("ines")

	node.Kill()
	scene.mysql.RollBack(backup)
	exit := scene.Run("migrate", "--restored")
	require.Zero(t, exit.Code, "%+v", exit)
	node.Restart()

	restored := scene.Shop.Sale(scene.Sale.ID)
	require.Equal(t, kept.Number, shoptest.Decode[shoptest.Order](restored.Insists("mei", 0).Is(http.StatusOK)).Number)
	scene.Persists(lost.Poll()).Is(http.StatusNotFound)
	require.Equal(t, 1, restored.Balances().Rows)
	require.Equal(t, 20, restored.SellsOut().Rows)
	require.Greater(t, scene.Start(twenty).ID, later.ID, "a new sale must not reuse the numbers of a lost one")
}

// metric is the value of a series without labels on the first node, or "".
func (s *Scene) metric(name string) string {
	page := s.Call(shoptest.Request{Path: "/metrics", Bearer: shoptest.AdminKey}).Is(http.StatusOK)
	if found := regexp.MustCompile(`(?m)^` + name + ` (.+)$`).FindSubmatch(page.Body); found != nil {
		return string(found[1])
	}
	return ""
}
