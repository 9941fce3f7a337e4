package faults

import (
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func TestAFullBacklogRefusesAndLosesNothing(t *testing.T) {
	t.Parallel()
	scene := openScene(t, 0, 1, twenty, "SECKILL_MAX_BACKLOG=5")
	mysql := scene.Nodes[0].Relays.MySQL

	mysql.Cut()
	var order shoptest.Order
	for range 5 {
		order = scene.Sale.Wins(scene.Sale.NewShopper())
	}
	refusal := scene.Sale.Refuses("omar", unavailable)
	require.NotEmpty(t, refusal.Header.Get("Retry-After"))
	require.Equal(t, order.Number, scene.Sale.Repeats(order.UserID).Number)
	require.Equal(t, "queued", scene.Polls(order).Status)
	require.True(t, scene.Nodes[0].Ready(), "a node that sells must stay in the load balancer")
	mysql.Restore()

	scene.Sale.EventuallyWins("omar")
	require.Equal(t, 20, scene.Sale.SellsOut().Rows)
}

func TestABacklogThatNATSLosesIsStoredFromTheOutbox(t *testing.T) {
	t.Parallel()
	scene := openScene(t, NATS, 1, twenty, "SECKILL_ROLES=web,scheduler")
	mysql := scene.Nodes[0].Relays.MySQL
	mysql.Cut()
	scene.Sale.Rush(shoptest.Crowd{Shoppers: 10}).Wait()
	require.Len(t, scene.Sale.Judge().Lost, 10)

	scene.nats.Wipe()
	mysql.Restore()
	scene.AddNode("SECKILL_ROLES=writer")

	require.Equal(t, 10, scene.Sale.CatchesUp().Rows)
	scene.Sale.SellsOut()
}

func TestAnUnreadableMessageIsSetAsideAndCounted(t *testing.T) {
	t.Parallel()
	scene := openScene(t, 0, 1, twenty)

	scene.publish([]byte("not an order"))
	scene.Becomes(scene.Sale.Wins("mei"), "created")

	rig.Until(t, "the message is counted", func() bool { return scene.metric("seckill_unreadable_messages_total") == "1" })
	aside, err := scene.Stores.JetStream(t).Stream(t.Context(), scene.stream("UNREADABLE"))
	require.NoError(t, err)
	message, err := aside.GetMsg(t.Context(), 1)
	require.NoError(t, err)
	require.Equal(t, "not an order", string(message.Data))
	scene.queueEmpties()
	scene.Sale.Balances()
}

// The sweep would store the orders even if the writer never recovered, so this looks at the queue.
func TestTheWriterGoesOnAfterItsQueueIsDamaged(t *testing.T) {
	t.Parallel()
	scene := openScene(t, NATS, 1, ample)
	for _, name := range []string{"consumer deleted", "stream of orders deleted", "stream comes back behind its consumer"} {
		rush := scene.Sale.Rush(trickle)
		Named(name).Strike(scene)()
		scene.overhear(5)
		rush.Stop()
		scene.queueEmpties()
	}
}

func TestMessagesThatAConsumerAheadOfItsStreamPassedOverAreStored(t *testing.T) {
	t.Parallel()
	scene := openScene(t, NATS, 1, ample, "SECKILL_ROLES=web,scheduler")
	writer := scene.AddNode("SECKILL_ROLES=writer")
	for range 5 {
		scene.Sale.EventuallyWins(scene.Sale.NewShopper())
	}
	scene.queueEmpties()
	writer.Kill()

	// The stream starts again from 1, and is past the consumer before any writer looks.
	scene.nats.Signal(syscall.SIGINT)
	rig.Until(t, "NATS has saved the consumer and stopped", func() bool { return !scene.nats.Running() })
	scene.loseMessageFiles()
	scene.nats.Start()
	rush := scene.Sale.Rush(trickle)
	scene.overhear(10)
	rush.Stop()
	writer.Restart()

	scene.queueEmpties()
	scene.Sale.Balances()
}

func TestLosingRedisAndNATSTogetherOversellsNothing(t *testing.T) {
	t.Parallel()
	scene := openScene(t, NATS, 1, twenty)
	mysql := scene.Nodes[0].Relays.MySQL
	scene.Becomes(scene.Sale.Wins("mei"), "created")

	mysql.Cut()
	scene.Sale.Rush(shoptest.Crowd{Shoppers: 10}).Wait()
	scene.Nodes[0].Kill()
	scene.nats.Wipe()
	scene.forgetSale()
	mysql.Restore()
	scene.Nodes[0].Restart()

	require.Len(t, scene.Sale.Judge().Lost, 10, "both copies of these wins are gone")
	afresh := scene.Shop.Sale(scene.Sale.ID)
	require.Equal(t, http.StatusOK, afresh.Insists("mei", 0).Status)
	require.Equal(t, 20, afresh.SellsOut().Rows)
}

// queueEmpties waits until the writer has acknowledged a message, and all before it.
func (s *Scene) queueEmpties() {
	js := s.Stores.JetStream(s.tb)
	rig.Until(s.tb, "the queue is empty", func() bool {
		stream, err := js.Stream(s.tb.Context(), s.stream("ORDERS"))
		return err == nil && stream.CachedInfo().State.LastSeq > 0 && stream.CachedInfo().State.Msgs == 0
	})
}
