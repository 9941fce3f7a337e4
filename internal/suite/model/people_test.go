package model_test

import (
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"seckill/activity"
	"seckill/internal/input"
	"seckill/internal/journal"
	"seckill/internal/money"
	"seckill/order"
)

const admin journal.Actor = "admin"

// grab is a new shopper. One who finds the sale paused often gets the admin to resume it.
func (s *story) grab(t *rapid.T) {
	s.grabs(t, s.newShopper(), s.anyQuantity(t))
	if s.model.paused && rapid.Bool().Draw(t, "resume") {
		s.setPaused(t, false)
	}
}

func (s *story) retry(t *rapid.T) { s.grabs(t, anyOf(t, s.model.orders), s.anyQuantity(t)) }

func (s *story) anyQuantity(t *rapid.T) int64 {
	most := s.model.maxQuantity
	return rapid.SampledFrom([]int64{1, most, min(2, most), 1, most + 1}).Draw(t, "quantity")
}

func (s *story) grabs(t *rapid.T, shopper string, quantity int64) (sold bool) {
	node := s.anyNode(t)
	var shown *order.Order
	var won bool
	tries := 0
	code := insist(t, func() error {
		tries++
		p, err := node.Catalog.Get(s.id)
		if err == nil {
			shown, won, err = node.grabs.Grab(p, shopper, quantity)
		}
		return err
	})
	want, wins := s.model.grab(shopper, quantity)
	require.Equal(t, want, code, "%s asked for %d units", shopper, quantity)
	if code == fine {
		// A try whose outcome was unknown may have won.
		require.True(t, won == wins || wins && tries > 1, "won is %v", won)
		s.checkOrder(t, shopper, shown)
	}
	return wins
}

func (s *story) poll(t *rapid.T) {
	shopper, node := anyOf(t, s.told), s.anyNode(t)
	s.asks(t, shopper, func() (*order.Order, error) { return node.grabs.Find(s.told[shopper]) }, fine)
}

func (s *story) pay(t *rapid.T) {
	shopper, node := anyOf(t, s.told), s.anyNode(t)
	p, number := s.model.orders[shopper], s.told[shopper]
	var price money.Amount
	require.NoError(t, price.Scan([]byte("19.9000")))
	receipt := order.Receipt{Ref: input.Name("pay-" + number), Amount: new(price.Times(p.quantity))}
	s.asks(t, shopper, func() (*order.Order, error) { return node.till.Pay(t.Context(), admin, number, receipt) }, p.pay())
	s.stored[shopper] = true
}

func (s *story) cancel(t *rapid.T) {
	shopper, node := anyOf(t, s.told), s.anyNode(t)
	s.asks(t, shopper, func() (*order.Order, error) { return node.till.Cancel(t.Context(), admin, s.told[shopper]) },
		s.model.orders[shopper].cancel())
	s.stored[shopper] = true
	s.mendIfBroken(t)
}

func (s *story) refund(t *rapid.T) {
	shopper, node, restock := s.anyTold(t, func(p *purchase) bool { return p.moneyCame }), s.anyNode(t), rapid.Bool().Draw(t, "restock")
	s.asks(t, shopper, func() (*order.Order, error) { return node.till.Refund(t.Context(), admin, s.told[shopper], restock) },
		s.model.orders[shopper].refund(restock))
	s.mendIfBroken(t)
}

func (s *story) reinstate(t *rapid.T) {
	shopper, node := s.anyTold(t, func(p *purchase) bool { return p.status != "created" }), s.anyNode(t)
	want := []string{s.model.reinstate(s.model.orders[shopper])}
	if want[0] == "sold_out" {
		want = append(want, "not_enough_stock") // if the rows alone show it, queued wins are not counted
	}
	s.asks(t, shopper, func() (*order.Order, error) { return node.till.Reinstate(t.Context(), admin, s.told[shopper]) }, want...)
}

func (s *story) asks(t *rapid.T, shopper string, call func() (*order.Order, error), want ...string) {
	var shown *order.Order
	code := insist(t, func() (err error) {
		shown, err = call()
		return err
	})
	require.Contains(t, want, code)
	if code == fine {
		s.checkOrder(t, shopper, shown)
	}
}

// expire lets one order's time run out, whatever its status.
func (s *story) expire(t *rapid.T) {
	shopper, node := anyOf(t, s.stored), s.anyNode(t)
	_, err := s.db.Exec("UPDATE seckill_order SET pay_by = NOW() - INTERVAL 1 MINUTE WHERE order_number = ?", s.number(shopper))
	require.NoError(t, err)
	// The time since the last such step was no outage.
	_, err = s.db.Exec("UPDATE seckill_installation SET reached_at = NULL, expire_from = NULL")
	require.NoError(t, err)
	require.NoError(t, node.till.Expire(t.Context()))
	s.model.orders[shopper].expire()
	s.mendIfBroken(t)
	require.NoError(t, node.AwaitLease(t.Context(), s.id))
}

func (s *story) pause(t *rapid.T) { s.setPaused(t, true) }

func (s *story) setPaused(t *rapid.T, paused bool) {
	desk := s.anyNode(t).desk
	change := desk.Resume
	if paused {
		change = desk.Pause
	}
	require.Equal(t, s.model.pause(paused), insist(t, func() error { return errorOf(change(t.Context(), admin, s.id)) }))
}

func (s *story) changeStock(t *rapid.T) {
	desk, stock := s.anyNode(t).desk, max(1, s.model.stock+rapid.Int64Range(-3, 5).Draw(t, "by"))
	var edit activity.Edit
	edit.Count.Set, edit.Count.Value = true, input.Whole(stock)
	require.Equal(t, s.model.changeStock(stock), insist(t, func() error { return errorOf(desk.Edit(t.Context(), admin, s.id, &edit)) }))
}

func (s *story) end(t *rapid.T) {
	desk := s.anyNode(t).desk
	require.Equal(t, fine, insist(t, func() error { return errorOf(desk.End(t.Context(), admin, s.id)) }))
	s.model.ended, s.broken = true, true
}

func errorOf[T any](_ T, err error) error { return err }
