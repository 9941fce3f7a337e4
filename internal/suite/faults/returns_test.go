package faults

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func TestACancelledUnitComesBackExactlyOnce(t *testing.T) {
	t.Parallel()
	for name, meanwhile := range map[string]func(*Scene, *shoptest.Node, *rig.Trap){
		"its node dies before telling Redis": func(_ *Scene, node *shoptest.Node, trap *rig.Trap) {
			node.Kill()
			trap.Drop()
		},
		"the scan tells Redis first": func(s *Scene, _ *shoptest.Node, trap *rig.Trap) {
			s.Sale.EventuallyWins("omar")
			trap.Release()
		},
		"a rebuild comes between": func(s *Scene, _ *shoptest.Node, trap *rig.Trap) {
			s.Sale.Admin(http.MethodPost, "/rebuild", "").Is(http.StatusOK)
			trap.Release()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scene := openScene(t, 0, 1, shoptest.Promotion{Units: 1})
			web := scene.AddNode("SECKILL_ROLES=web")
			order := scene.Becomes(scene.Sale.Wins("mei"), "created")

			// A scan that came first would leave the cancel nothing to tell Redis.
			scan := scene.Nodes[0].Relays.Redis
			scan.Stall()
			trap := web.Relays.Redis.HoldRequest("\r\nrevision\r\n")
			answered := make(chan struct{})
			go func() {
				defer close(answered)
				_, _ = scene.On(web).Try(order.Cancellation()) // Its node may die.
			}()
			trap.Wait()
			scan.Restore()
			require.Equal(t, "cancelled", scene.Polls(order).Status)
			meanwhile(scene, web, trap)
			<-answered

			scene.Cancels(order)
			require.Equal(t, 2, scene.Sale.SellsOut().Rows)
		})
	}
}

func TestAnExpiredUnitComesBackOnceThoughItsSchedulerDies(t *testing.T) {
	t.Parallel()
	scene := openScene(t, 0, 1, shoptest.Promotion{Units: 1, PayWithinSeconds: 1})
	node := scene.Nodes[0]

	trap := node.Relays.MySQL.HoldReply("UPDATE seckill_order", "COMMIT")
	order := scene.Sale.Wins("mei")
	scene.Sale.Admin(http.MethodPatch, "", `{"pay_within_seconds": 3600}`).Is(http.StatusOK)
	trap.Wait()
	node.Kill()
	trap.Drop()
	node.Restart()

	require.Equal(t, "expired", scene.Polls(order).Status)
	require.Equal(t, 2, scene.Sale.SellsOut().Rows)
}

func TestAPaymentWhoseCommitWentUnansweredCanBeSentAgain(t *testing.T) {
	t.Parallel()
	scene := openScene(t, 0, 1, twenty)
	order := scene.Becomes(scene.Sale.Wins("mei"), "created")

	scene.Nodes[0].Relays.MySQL.HoldReply("INSERT INTO seckill_payment", "COMMIT").Drop()
	scene.Call(order.Payment()).IsProblem(http.StatusServiceUnavailable, unavailable)

	require.Equal(t, order.Version+1, scene.Pays(order).Version)
	scene.Sale.Balances()
}

func TestExpiryLetsRetriedPaymentsLandAfterAnOutage(t *testing.T) {
	t.Parallel()
	scene := openScene(t, 0, 1, shoptest.Promotion{Units: 2, PayWithinSeconds: 4})
	mysql := scene.Nodes[0].Relays.MySQL
	payer, idler := scene.Sale.Wins("mei"), scene.Sale.Wins("omar")
	scene.Sale.CatchesUp()

	mysql.Cut()
	scene.Call(payer.Payment()).IsProblem(http.StatusServiceUnavailable, unavailable)
	time.Sleep(5 * time.Second) // The outage outlasts both holds, and is as long on a slow machine.
	back := time.Now()
	mysql.Restore()

	rig.Until(t, "a scheduler has reached MySQL again", func() bool {
		var reached time.Time
		require.NoError(t, scene.DB.Get(&reached, "SELECT reached_at FROM seckill_installation"))
		return reached.After(back)
	})
	scene.Pays(payer)
	expired := scene.Becomes(idler, "expired")
	require.Greater(t, expired.ClosedAt.Sub(back), 3*time.Second)
	scene.Sale.Balances()
}
