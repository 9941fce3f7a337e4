package api_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

// later makes a call in the background. The returned function waits for its answer.
func later(t *testing.T, shop *shoptest.Shop, call shoptest.Request) func() shoptest.Answer {
	var answer shoptest.Answer
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = shop.Try(call)
		done <- err
	}()
	return func() shoptest.Answer {
		require.NoError(t, <-done)
		return answer
	}
}

func waitingFor(order shoptest.Order, seconds int) shoptest.Request {
	call := order.Poll()
	call.Path += fmt.Sprint("?wait=", seconds)
	return call
}

func TestOrderIsFoundByItsShopperOnAnyNodeAndByNobodyElse(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 2, CheckoutURL: "https://shop.example/pay/{order_number}?from=sale"})
	won := sale.Wins("mei")
	assert.Equal(t, "queued", won.Status)
	assert.Equal(t, "https://shop.example/pay/"+won.Number+"?from=sale", won.CheckoutURL)
	assert.Equal(t, 900*time.Second, won.PayBy.Sub(won.CreatedAt))

	stored := shop.On(shop.Nodes[1]).Becomes(won, "created")
	assert.Greater(t, stored.Version, won.Version)
	won.Status, won.Version = stored.Status, stored.Version
	assert.Equal(t, won, stored)

	lower := "/orders/" + strings.ToLower(won.Number)
	assert.Equal(t, stored, orderIn(shop.Call(shoptest.AsShopper("mei", get, lower))))
	assert.Equal(t, stored, orderIn(shop.Admin(get, lower, "")))
	shop.Call(shoptest.AsShopper("omar", get, lower)).IsProblem(404, "not_found")
	shop.Call(shoptest.AsShopper("omar", post, lower+"/cancel")).IsProblem(404, "not_found")
	shop.Call(shoptest.Request{Path: "/api/v1" + lower}).IsProblem(401, "unauthorized")
	for _, other := range []string{"1", "S", "kettle", won.Number[:len(won.Number)-20] + strings.Repeat("0", 20)} {
		shop.Admin(get, "/orders/"+other, "").IsProblem(404, "not_found")
	}
}

func TestShopperListsOwnOrders(t *testing.T) {
	shop := sharedShop(t)
	first, second, third := shop.Start(shoptest.Promotion{Units: 2}), shop.Start(shoptest.Promotion{Units: 2}), shop.Start(shoptest.Promotion{Units: 2})
	user := first.NewShopper()
	own := func(query string) ([]shoptest.Order, string) {
		return list[shoptest.Order](t, shop.Call(shoptest.AsShopper(user, get, "/orders"+query)), "orders")
	}
	third.Wins("omar")
	older, newer := shop.Cancels(first.Wins(user)), second.Wins(user)

	all, _ := own("")
	assert.Equal(t, numbers(newer, older), numbers(all...))
	one, _ := own(fmt.Sprint("?promotion_id=", first.ID))
	assert.Equal(t, []shoptest.Order{older}, one)
	none, _ := own(fmt.Sprint("?promotion_id=", third.ID))
	assert.Empty(t, none)

	shop.Becomes(newer, "created")
	_, next := own("?limit=1")
	rest, next := own("?limit=1&after=" + next)
	assert.Equal(t, []shoptest.Order{older}, rest)
	assert.Empty(t, next)
}

func TestWaitHoldsTheAnswerUntilAWriterHasStoredTheOrder(t *testing.T) {
	shop := ownShop(t, "SECKILL_ROLES=web")
	order := shop.Start(shoptest.Promotion{Units: 1}).Wins("mei")
	held := later(t, shop.For(t), waitingFor(order, 30))

	asked := time.Now()
	assert.Equal(t, "queued", orderIn(shop.Call(waitingFor(order, 1))).Status)
	assert.GreaterOrEqual(t, time.Since(asked), time.Second)
	blames(t, shop.Call(waitingFor(order, 31)), 422, "invalid", "wait")

	shop.AddNode("SECKILL_ROLES=writer")
	assert.Equal(t, "created", orderIn(held()).Status)
}

// With no writer and no scheduler, every win stays queued until something needs its row.
func TestQueuedOrdersCountEverywhere(t *testing.T) {
	shop := ownShop(t, "SECKILL_ROLES=web")
	sale := shop.Start(shoptest.Promotion{Units: 10})
	paid, cancelled, waiting := sale.Wins("mei"), sale.Wins("omar"), sale.Wins("ana")
	assert.Equal(t, 3, look(sale).Orders["queued"])
	assert.Equal(t, waiting, orderIn(shop.Admin(get, "/orders/"+waiting.Number, "")))
	own, _ := list[shoptest.Order](t, shop.Call(shoptest.AsShopper("ana", get, "/orders")), "orders")
	assert.Equal(t, []shoptest.Order{waiting}, own)
	sale.Admin(remove, "", "").IsProblem(409, "has_orders")
	blames(t, sale.Admin(patch, "", `{"ps_count": 2}`), 409, "already_won", "ps_count")
	require.Zero(t, sale.Judge().Rows)

	shop.Pays(paid)
	shop.Cancels(cancelled)
	assert.Contains(t, string(sale.Admin(get, "/orders.csv", "").Is(200).Body), waiting.Number)

	last := sale.Wins("li")
	assert.JSONEq(t, `{"changed": 2}`, string(sale.Admin(post, "/cancel-unpaid", "").Is(200).Body))
	assert.Equal(t, "cancelled", shop.Polls(last).Status)

	sale.Wins("raj")
	assert.Zero(t, steer(sale, patch, "", `{"ps_count": 2}`).Remaining)
	sale.Refuses("eva", "sold_out")
	sale.Balances()
}

func TestCutWithPlainSQLStopsAtTheQueuedWins(t *testing.T) {
	shop := ownShop(t, "SECKILL_ROLES=web")
	sale := shop.Start(shoptest.Promotion{Units: 10})
	for range 3 {
		sale.Wins(sale.NewShopper())
	}
	require.NoError(t, update(shop, sale, "ps_count = 1"))

	shop.AddNode("SECKILL_ROLES=scheduler")
	assert.Equal(t, 3, sale.CatchesUp().Units)
	rig.Until(t, "the cut is in force", func() bool { return look(sale).Remaining == 0 })
	assert.Equal(t, 3, sale.SellsOut().Rows)
}
