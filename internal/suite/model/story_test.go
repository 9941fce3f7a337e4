package model_test

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"seckill/internal/problem"
	"seckill/internal/rig"
	"seckill/order"
)

// A story is one promotion's life, beside its model.
type story struct {
	*shop
	id    int64
	model sale

	played, shoppers int
	// told holds the number that each shopper was given.
	told map[string]order.Number
	// stored holds the shoppers whose rows must exist by now. Others' may.
	stored map[string]bool
	faults
}

func (s *shop) begin(t *rapid.T) *story {
	model := sale{
		stock: rapid.Int64Range(2, 12).Draw(t, "stock"), maxQuantity: rapid.Int64Range(1, 3).Draw(t, "max_quantity"),
		orders: map[string]*purchase{},
	}
	result, err := s.db.Exec(`
		INSERT INTO seckill_promotion (goods_id, ps_count, max_quantity, current_price, pay_within_seconds, start_time, end_time)
		VALUES ('SKU-1', ?, ?, 19.90, 3600, NOW() - INTERVAL 1 MINUTE, NOW() + INTERVAL 1 DAY)`, model.stock, model.maxQuantity)
	require.NoError(t, err)
	id, err := result.LastInsertId()
	require.NoError(t, err)
	story := &story{shop: s, id: id, model: model, told: map[string]order.Number{}, stored: map[string]bool{}}
	story.stalled, story.messages = map[string]order.Wins{}, map[string]order.Wins{}
	story.mend(t)
	return story
}

// finish sells what the model says is left, no more and no less, and settles the sale.
func (s *story) finish(t *rapid.T) {
	s.mend(t)
	s.setPaused(t, false)
	for sold := true; sold; {
		sold = s.grabs(t, s.newShopper(), 1)
	}
	s.sweep(t)
	s.checkRows(t)
	audit, err := s.nodes[0].Audit(t.Context(), s.id)
	require.NoError(t, err)
	require.Empty(t, audit.Differences)

	s.end(t)
	s.mend(t)
	s.checkRows(t)
	eventually(t, "the sale's keys are freed", func() bool { return s.redis.Exists(t.Context(), s.keys(allKeys...)...).Val() == 0 })
}

// checkRows runs after every step: each row is an order of the model, and none that is due is missing.
func (s *story) checkRows(t *rapid.T) {
	type row struct {
		Shopper   string       `db:"user_id"`
		Number    order.Number `db:"order_number"`
		Quantity  int64        `db:"quantity"`
		Status    string       `db:"status"`
		Restocked bool         `db:"restocked"`
		RefundDue bool         `db:"refund_due"`
	}
	var rows []row
	require.NoError(t, s.db.Select(&rows, `
		SELECT user_id, order_number, quantity, status, restocked,
			EXISTS (SELECT 1 FROM seckill_payment p WHERE p.order_number = o.order_number AND p.status = 'refund_due') AS refund_due
		FROM seckill_order o WHERE promotion_id = ?`, s.id))
	missing := maps.Clone(s.stored)
	for _, found := range rows {
		p := s.model.orders[found.Shopper]
		require.NotNil(t, p, "%s has a row and no order", found.Shopper)
		require.Equal(t, row{found.Shopper, s.number(found.Shopper), p.quantity, p.status, p.restocked, p.refundDue()}, found)
		delete(missing, found.Shopper)
	}
	require.Empty(t, missing, "wins that MySQL does not have")

	var stock int64
	require.NoError(t, s.db.Get(&stock, "SELECT ps_count FROM seckill_promotion WHERE id = ?", s.id))
	require.Equal(t, s.model.stock, stock)
}

// checkOrder compares an order that the service showed with the model's.
func (s *story) checkOrder(t *rapid.T, shopper string, shown *order.Order) {
	p, status := s.model.orders[shopper], shown.Status
	if status == order.Queued {
		status = order.Created
	}
	require.Equal(t, p.status, string(status), "the status of %s's order", shopper)
	require.Equal(t, p.quantity, shown.Quantity)
	if before, told := s.told[shopper]; told {
		require.Equal(t, before, shown.Number)
	}
	s.told[shopper] = shown.Number
}

func (s *story) number(shopper string) order.Number { return s.numbers.Of(s.id, shopper) }

func (s *story) newShopper() string {
	s.shoppers++
	return fmt.Sprint("shopper-", s.shoppers)
}

func (s *story) anyNode(t *rapid.T) *node { return s.nodes[rapid.IntRange(0, 1).Draw(t, "node")] }

func anyOf[V any](t *rapid.T, shoppers map[string]V) string {
	return rapid.SampledFrom(slices.Sorted(maps.Keys(shoppers))).Draw(t, "shopper")
}

// anyTold draws a shopper who has a number, and a fitting order if anybody has.
func (s *story) anyTold(t *rapid.T, fits func(*purchase) bool) string {
	fitting := maps.Clone(s.told)
	maps.DeleteFunc(fitting, func(shopper string, _ order.Number) bool { return !fits(s.model.orders[shopper]) })
	if len(fitting) == 0 {
		fitting = s.told
	}
	return anyOf(t, fitting)
}

// insist repeats a call until its outcome is known, and returns the code.
func insist(t *rapid.T, call func() error) (code string) {
	eventually(t, "the outcome is known", func() bool {
		err := call()
		if code = fine; err == nil {
			return true
		}
		t.Log("answered:", err)
		refusal := problem.CodeOf(err)
		code = string(refusal)
		return refusal != problem.Unavailable && refusal != problem.TooManyRequests
	})
	return code
}

// eventually is rig.Until for rapid's T, which is no testing.TB.
func eventually(t *rapid.T, what string, condition func() bool) {
	for deadline := time.Now().Add(rig.Patience); !condition(); time.Sleep(20 * time.Millisecond) {
		require.False(t, time.Now().After(deadline), "waited in vain until %s", what)
	}
}
