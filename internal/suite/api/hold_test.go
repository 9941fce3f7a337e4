package api_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func TestUnpaidUnitGoesToTheNextShopperAndNeverBackToTheFirst(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 1, PayWithinSeconds: 1})
	other := sale.On(shop.Nodes[1])
	first := sale.Wins("mei")
	steer(sale, patch, "", `{"pay_within_seconds": 600}`)

	expired := shop.Becomes(first, "expired")
	assert.False(t, expired.ClosedAt.Before(first.PayBy))
	assert.Equal(t, expired, other.Repeats("mei"))
	shop.Call(first.Cancellation()).IsProblem(409, "order_expired")

	second := other.EventuallyWins("omar")
	other.Refuses("ana", "sold_out")
	handle(shop, first, "reinstate", "").IsProblem(409, "sold_out")
	cancelled := shop.Cancels(second)
	assert.Equal(t, cancelled, shop.Cancels(second))
	assert.Equal(t, cancelled, other.Repeats("omar"))
	other.Wins("ana")
	assert.Equal(t, 3, sale.SellsOut().Rows)
}

// The calls are spread over the second in which the expiry pass comes for the orders.
func TestPayCancelAndExpiryRaceAndExactlyOneWins(t *testing.T) {
	shop := sharedShop(t)
	const shoppers = 24
	sale := shop.Start(shoptest.Promotion{Units: shoppers, PayWithinSeconds: 1})
	var orders []shoptest.Order
	for range shoppers {
		orders = append(orders, sale.Wins(sale.NewShopper()))
	}
	steer(sale, patch, "", `{"pay_within_seconds": 600}`)

	var paying, cancelling []func() shoptest.Answer
	for i, order := range orders {
		time.Sleep(time.Until(orders[0].PayBy.Add(time.Duration(i-4) * 50 * time.Millisecond)))
		paying = append(paying, later(t, shop.On(shop.Nodes[i%2]), order.Payment()))
		cancelling = append(cancelling, later(t, shop.On(shop.Nodes[1-i%2]), order.Cancellation()))
	}

	told := map[string][2]string{
		"paid": {"", "already_paid"}, "cancelled": {"order_cancelled", ""}, "expired": {"order_expired", "order_expired"},
	}
	for i, order := range orders {
		payment, cancellation := paying[i](), cancelling[i]()
		if cancellation.Status == 503 {
			cancellation = shop.Persists(order.Cancellation())
		}
		final := shop.Polls(order)
		require.Contains(t, told, final.Status)
		heard := [2]string{payment.Code, cancellation.Code}
		assert.Equal(t, told[final.Status], heard, final.Status)
		assert.Equal(t, order.Version+2, final.Version, "stored, and then changed once")
		assert.Equal(t, final.Status == "paid", len(payments(t, shop, order, "refund_due")) == 0)
	}
	sale.SellsOut()
}

func TestAdminExtendsOneHoldOrAll(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 4, PayWithinSeconds: 600})
	mei, omar, paid := sale.Wins("mei"), sale.Wins("omar"), shop.Pays(sale.Wins("ana"))
	steer(sale, patch, "", `{"pay_within_seconds": null}`)
	endless, soon, late := sale.Wins("li"), in(time.Hour), in(2*time.Hour)

	for _, bad := range []string{"", payBy(in(-time.Minute)), payBy(in(time.Minute)), `{"pay_by": "2030-01-01 10:00"}`} {
		blames(t, handle(shop, mei, "extend", bad), 422, "invalid", "pay_by")
	}
	handle(shop, endless, "extend", payBy(late)).IsProblem(409, "no_deadline")
	handle(shop, paid, "extend", payBy(late)).IsProblem(409, "already_paid")
	assert.Equal(t, late, orderIn(handle(shop, mei, "extend", payBy(late))).PayBy)

	assert.JSONEq(t, `{"changed": 1}`, string(sale.Admin(post, "/extend-unpaid", payBy(soon)).Is(200).Body))
	assert.Equal(t, late, shop.Polls(mei).PayBy)
	assert.Equal(t, soon, shop.Polls(omar).PayBy)
	assert.Zero(t, shop.Polls(endless).PayBy)
}

func TestWrongPriceIsUndoneByCancellingTheUnpaid(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 3, Price: "1.99"})
	paid, unpaid := shop.Pays(sale.Wins("mei")), sale.Wins("omar")
	assert.Equal(t, "cancelled", orderIn(handle(shop, sale.Wins("ana"), "cancel", "")).Status)

	steer(sale, post, "/pause", "")
	assert.JSONEq(t, `{"changed": 1}`, string(sale.Admin(post, "/cancel-unpaid", "").Is(200).Body))
	steer(sale, patch, "", `{"current_price": "199.00"}`)
	resumed := steer(sale, post, "/resume", "")

	assert.Equal(t, map[string]int{"queued": 0, "created": 0, "paid": 1, "cancelled": 2, "expired": 0, "refunded": 0, "failed": 0}, resumed.Orders)
	assert.Equal(t, paid, shop.Polls(paid))
	assert.Equal(t, "cancelled", shop.Polls(unpaid).Status)
	assert.Equal(t, "199.00", sale.Wins("li").TotalAmount)
	sale.SellsOut()
}

func TestFinishedSaleFreesItsKeysAndStillKnowsItsOrders(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 3, PayWithinSeconds: 600})
	mei, omar := sale.Wins("mei"), sale.Wins("omar")
	keys := keysOf(t, shop, sale)
	require.NotEmpty(t, keys())

	steer(sale, patch, "", `{"end_time": "`+spell(in(2*time.Second))+`"}`)
	rig.Until(t, "the keys are freed", func() bool { return len(keys()) == 0 })
	assert.Equal(t, 2, stage(t, shop, sale))
	assert.Equal(t, "created", sale.On(shop.Nodes[1]).Repeats("mei").Status)
	shop.Pays(mei)

	shop.Cancels(omar)
	assert.Equal(t, 2, look(sale).Remaining, "a unit that returns after the end is unsold")
	sale.Refuses("ana", "ended")
	handle(shop, omar, "reinstate", "").Is(200)
	assert.Equal(t, 1, steer(sale, post, "/rebuild", "").Remaining)
	assert.Empty(t, keys())
	sale.Balances()
}
