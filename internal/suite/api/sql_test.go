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

// insert writes a promotion as a person would, in a session of the given time zone. The values
// are ps_count, current_price, start_time and end_time.
func insert(t *testing.T, shop *shoptest.Shop, zone, values string) *shoptest.Sale {
	db := shop.Stores.DB(t)
	db.SetMaxOpenConns(1)
	db.MustExec("SET time_zone = ?", zone)
	id, err := db.MustExec("INSERT INTO seckill_promotion (goods_id, ps_count, current_price, start_time, end_time, status) VALUES (7, " + values + ", 0)").LastInsertId()
	require.NoError(t, err)
	return shop.Sale(id)
}

func update(shop *shoptest.Shop, sale *shoptest.Sale, assignments string) error {
	_, err := shop.DB.Exec("UPDATE seckill_promotion SET "+assignments+" WHERE id = ?", sale.ID)
	return err
}

// stage is the status column.
func stage(t *testing.T, shop *shoptest.Shop, sale *shoptest.Sale) (status int) {
	require.NoError(t, shop.DB.Get(&status, "SELECT status FROM seckill_promotion WHERE id = ?", sale.ID))
	return status
}

const forAnHour = "NOW(), NOW() + INTERVAL 1 HOUR"

func TestRowFromPlainSQLSellsInAnyTimeZone(t *testing.T) {
	shop := sharedShop(t)
	for _, zone := range []string{"+08:00", "-09:30"} {
		inserted := in(-time.Second)
		sale := insert(t, shop, zone, "2, 19.9, "+forAnHour)
		sale.Becomes("active")
		assert.WithinRange(t, look(sale).Start, inserted, time.Now())

		order := sale.Wins("mei")
		assert.Equal(t, []string{"7", "19.90", "CNY"}, []string{order.GoodsID, order.TotalAmount, order.Currency})
		assert.Zero(t, order.PayBy)
		assert.Equal(t, 2, sale.SellsOut().Rows)
	}
}

func TestScanMovesTheStatusColumnForward(t *testing.T) {
	shop := sharedShop(t)
	sale := insert(t, shop, "+00:00", "2, 5, NOW() + INTERVAL 5 MINUTE, NOW() + INTERVAL 1 HOUR")
	rig.Until(t, "it is stocked ahead of its start", func() bool {
		return shoptest.Decode[struct{ Tokens int }](sale.Admin(get, "/audit", "").Is(200)).Tokens == 2
	})
	assert.Zero(t, stage(t, shop, sale))

	require.NoError(t, update(shop, sale, "start_time = NOW() - INTERVAL 1 MINUTE"))
	rig.Until(t, "it is running", func() bool { return stage(t, shop, sale) == 1 })
	sale.EventuallyWins("mei")
	require.NoError(t, update(shop, sale, "end_time = NOW()"))
	rig.Until(t, "it has ended", func() bool { return stage(t, shop, sale) == 2 })
	// The column changes a moment before Redis is told.
	keys := keysOf(t, shop, sale)
	rig.Until(t, "it is settled", func() bool { return len(keys()) == 0 })
	sale.Insists("omar", 0).IsProblem(409, "ended")
}

func TestNonsenseRowIsLoggedOnceAndStopsNoOther(t *testing.T) {
	shop := sharedShop(t)
	broken := map[string]*shoptest.Sale{
		"ps_count":      insert(t, shop, "+00:00", "0, 5, "+forAnHour),
		"current_price": insert(t, shop, "+00:00", "1, 19.999, "+forAnHour),
		"end_time":      insert(t, shop, "+00:00", "1, 5, NOW() + INTERVAL 2 HOUR, NOW() + INTERVAL 1 HOUR"),
	}
	for range 3 { // Each takes a scan of its own.
		insert(t, shop, "+00:00", "1, 5, "+forAnHour).Becomes("active")
	}

	for field, sale := range broken {
		assert.Contains(t, look(sale).Problem, field)
		sale.Refuses("mei", "not_found")
		complaint := fmt.Sprintf(`promotion=%d problem="%s`, sale.ID, field)
		shop.Logs(complaint)
		assert.Equal(t, 1, strings.Count(shop.Nodes[0].Log(), complaint))
	}
	require.NoError(t, update(shop, broken["ps_count"], "ps_count = 1"))
	broken["ps_count"].EventuallyWins("mei")
	assert.Equal(t, "active", steer(broken["current_price"], patch, "", `{"current_price": "19.99"}`).Status)
}

func TestAShopperErasedWithPlainSQLDoesNotStopTheFeed(t *testing.T) {
	shop := ownShop(t)
	order := shop.Becomes(shop.Start(shoptest.Promotion{Units: 1}).Wins("mei"), "created")
	shop.DB.MustExec("UPDATE seckill_order SET user_id = X'FF' WHERE order_number = ?", order.Number)

	shop.Admin(post, "/orders/"+order.Number+"/cancel", "").Is(200)
	events := (&reader{t: t, shop: shop}).catchUp()
	require.Len(t, events, 2)
	last := events[1].Order
	assert.Equal(t, []string{order.Number, "cancelled", "\uFFFD"}, []string{last.Number, last.Status, last.UserID})
}

func TestLiveSaleIsSteeredWithPlainSQL(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 2})
	remains := func(units int) {
		rig.Until(t, fmt.Sprint(units, " units remain"), func() bool { return look(sale).Remaining == units })
	}
	shop.Becomes(sale.Wins("mei"), "created")

	require.NoError(t, update(shop, sale, "ps_count = 9, current_price = 5"))
	remains(8)
	assert.Equal(t, "5.00", shop.Becomes(sale.Wins("omar"), "created").UnitPrice)

	require.ErrorContains(t, update(shop, sale, "ps_count = 1"), "seckill_never_oversold")
	require.ErrorContains(t, update(shop, sale, "paused = 2"), "seckill_true_or_false")
	require.NoError(t, update(shop, sale, "ps_count = 3"))
	remains(1)
	assert.Equal(t, 3, sale.SellsOut().Rows)

	for _, step := range [][2]string{
		{"image_url = 'javascript:alert(1)'", "paused"}, {"image_url = ''", "sold_out"}, {"paused = TRUE", "paused"}, {"status = 2", "ended"},
	} {
		require.NoError(t, update(shop, sale, step[0]))
		rig.Until(t, "shoppers hear "+step[1], func() bool { return sale.Grab(sale.NewShopper()).Code == step[1] })
		assert.NotContains(t, string(shop.Call(shoptest.Request{Path: "/api/v1" + sale.Path("")}).Body), "javascript")
	}
	_, err := shop.DB.Exec("DELETE FROM seckill_promotion WHERE id = ?", sale.ID)
	require.ErrorContains(t, err, "seckill_promotion_has_orders")
	sale.Balances()
}

func TestRowDeletedWithPlainSQLLeavesNothingBehind(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 2})
	keys := keysOf(t, shop, sale)
	require.NotEmpty(t, keys())

	shop.DB.MustExec("DELETE FROM seckill_promotion WHERE id = ?", sale.ID)
	rig.Until(t, "its keys are freed", func() bool { return len(keys()) == 0 })
	sale.Insists("mei", 0).IsProblem(404, "not_found")
}

// keysOf returns a function that lists a sale's keys in Redis.
func keysOf(t *testing.T, shop *shoptest.Shop, sale *shoptest.Sale) func() []string {
	redis, pattern := shop.Stores.Redis(t), fmt.Sprintf("*{%s:%d}*", shop.Namespace(), sale.ID)
	return func() []string {
		keys, err := redis.Keys(t.Context(), pattern).Result()
		require.NoError(t, err)
		return keys
	}
}
