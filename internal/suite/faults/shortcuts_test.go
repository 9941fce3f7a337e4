package faults

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

// Each test here forces the race that one safeguard exists for, and fails without it.

var twenty = shoptest.Promotion{Units: 20}

// The fence is read after the publish.
func TestAPublishThatARebuildOvertakesGivesOutNoLostNumber(t *testing.T) {
	t.Parallel()
	scene := openScene(t, 0, 2, twenty)
	slow, other := scene.Nodes[0], scene.Nodes[1]

	trap := beforePublish(scene, slow)
	answered := scene.clickAside(slow, "mei")
	trap.Wait()
	scene.forgetSale()
	scene.Sale.On(other).Admin(http.MethodPost, "/rebuild", "").Is(http.StatusOK)
	trap.Release()
	<-answered

	scene.Sale.SellsOut()
}

// The fence is kept in NATS, which both sides of a split Redis share.
func TestANodeOnTheOldPrimaryGivesOutNoLostNumber(t *testing.T) {
	t.Parallel()
	scene := openScene(t, Redis, 1, twenty)
	straggler := scene.AddNode("SECKILL_ROLES=web")

	successor := scene.promoteReplica()
	// Cut off from MySQL too, it has only the fence to learn of the rebuild from.
	straggler.Relays.MySQL.Cut()
	mend := scene.failOver(successor, straggler)
	scene.Sale.EventuallyWins("omar")
	for range 8 {
		scene.Sale.On(straggler).Refuses(scene.Sale.NewShopper(), unavailable)
	}
	mend()
	straggler.Relays.MySQL.Restore()

	scene.SellsAgain()
	scene.Sale.SellsOut()
}

// A repeat whose order is still in the outbox is published like a win.
func TestASecondClickKeepsTheOrderThatTheFirstNeverPublished(t *testing.T) {
	t.Parallel()
	scene := openScene(t, 0, 2, twenty)
	doomed := scene.Nodes[1]

	trap := beforePublish(scene, doomed)
	answered := scene.clickAside(doomed, "mei")
	trap.Wait()
	doomed.Kill()
	trap.Drop()
	<-answered
	order := scene.Sale.Repeats("mei")
	scene.forgetSale()

	scene.Becomes(order, "created")
	scene.Sale.SellsOut()
}

// Without NATS, a win goes to MySQL before it is told.
func TestWinsWhileNATSIsDownOutliveRedis(t *testing.T) {
	t.Parallel()
	scene := openScene(t, 0, 1, shoptest.Promotion{Units: 60})
	nats := scene.Nodes[0].Relays.NATS

	nats.Cut()
	require.Empty(t, scene.Sale.Rush(shoptest.Crowd{Shoppers: 50}).Wait().Refusals())
	scene.forgetSale()
	nats.Restore()

	require.Equal(t, 50, scene.Sale.CatchesUp().Rows)
	scene.Sale.SellsOut()
}

// A rebuild reads the sale's messages itself.
func TestARebuildWaitsForNoWriter(t *testing.T) {
	t.Parallel()
	scene := openScene(t, 0, 1, twenty, "SECKILL_ROLES=web,scheduler")
	writer := scene.AddNode("SECKILL_ROLES=writer")

	trap := beforeCommit(scene, writer)
	mei := scene.Sale.Wins("mei")
	trap.Wait()
	writer.Kill()
	trap.Drop()
	omar := scene.Sale.Wins("omar")
	scene.forgetSale()

	// No writer ever runs again, so a rebuild that waited for one would never end.
	scene.Sale.EventuallyWins("ines")
	require.Equal(t, "created", scene.Polls(mei).Status)
	require.Equal(t, "created", scene.Polls(omar).Status)
}

// A node refuses from memory only while nobody can win.
func TestTheWinnerOfAReturnedUnitIsNotRefusedByAnotherNode(t *testing.T) {
	t.Parallel()
	scene := openScene(t, 0, 2, shoptest.Promotion{Units: 1})
	here, there := scene.Sale, scene.Sale.On(scene.Nodes[1])
	order := there.Wins("mei")

	for range 10 {
		for range 5 {
			there.Refuses(there.NewShopper(), "sold_out")
		}
		scene.Cancels(order)
		rig.Until(t, "the unit is won again", func() bool {
			answer := here.Grab(here.NewShopper())
			if answer.HasOrder() {
				order = shoptest.Decode[shoptest.Order](answer)
			}
			return answer.HasOrder()
		})
		require.Equal(t, order.Number, there.Repeats(order.UserID).Number)
		here, there = there, here // The next winner must come to a node that holds no lease itself.
	}
	here.Balances()
}

// The state records the sizes of the other keys.
func TestAnEvictedListIsNotTakenForASoldOutSale(t *testing.T) {
	t.Parallel()
	scene := openScene(t, 0, 1, twenty)
	scene.Sale.Rush(shoptest.Crowd{Shoppers: 5}).Wait()

	evict("tokens")(scene)

	scene.SellsAgain()
	require.Equal(t, 20, scene.Sale.SellsOut().Rows)
}

// clickAside starts a grab that a trap will hold up. The sale notes whatever it is told.
func (s *Scene) clickAside(node *shoptest.Node, user string) <-chan struct{} {
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		_, _ = s.Sale.On(node).TryGrab(user, 0)
	}()
	return answered
}

// forgetSale is a wipe of Redis that spares the other tests' keys.
func (s *Scene) forgetSale() {
	s.tellRedis("DEL", s.key("state"), s.key("tokens"), s.key("buyers"), s.key("outbox"))
}
