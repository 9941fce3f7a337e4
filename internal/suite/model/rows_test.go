package model_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"seckill/activity"
	"seckill/internal/clock"
	"seckill/internal/money"
	"seckill/order"
)

func TestAnyWinsBecomeExactlyTheirRowsHoweverOftenTheyCome(t *testing.T) {
	t.Parallel()
	shop, ctx := openShop(t), t.Context()
	orders := shop.nodes[0].Orders
	awkward := rapid.SampledFrom([]rune("a \x00\n\\\"'?%é美😀"))
	rapid.Check(t, func(t *rapid.T) {
		id, err := shop.db.MustExec("INSERT INTO seckill_promotion (goods_id, ps_count, current_price, generation) VALUES ('', ?, 0, 1)",
			activity.MaxCount).LastInsertId()
		require.NoError(t, err)
		var wins, want []order.Order
		for _, user := range rapid.SliceOfNDistinct(rapid.StringOfN(awkward, 1, -1, 128), 1100, 1200, rapid.ID).Draw(t, "shoppers") {
			o := order.Order{
				Number: shop.numbers.Of(id, user), PromotionID: id, UserID: user, Currency: "CNY", Status: order.Queued, Version: 1,
				GoodsID:   rapid.SampledFrom([]string{"SKU-1", `壶 '\`}).Draw(t, "goods"),
				Quantity:  rapid.Int64Range(1, 2).Draw(t, "quantity"),
				UnitPrice: rapid.SampledFrom([]money.Amount{1, money.MaxPrice}).Draw(t, "price"),
				CreatedAt: clock.Time(rapid.Int64Range(1_799_999_999_998, 1_800_000_000_001).Draw(t, "time")),
			}
			if hold := rapid.SampledFrom([]time.Duration{0, time.Second, 30 * 24 * time.Hour}).Draw(t, "hold"); hold > 0 {
				o.PayBy = o.CreatedAt.Add(hold)
			}
			wins = append(wins, o)
			o.Status, o.Version = order.Created, 2
			want = append(want, o)
		}
		stores := func(fresh int, some ...[]order.Order) {
			stored, err := orders.Insert(ctx, order.Wins{PromotionID: id, Generation: 1, Orders: slices.Concat(some...)})
			require.NoError(t, err)
			require.Equal(t, order.Stored{Created: fresh}, stored)
		}
		stores(50, wins[:50], wins[:10])
		stores(len(wins)-50, wins)
		stores(0, wins)

		rows, err := orders.Find(ctx, order.NumbersOf(wins))
		require.NoError(t, err)
		for i := range want {
			require.Equal(t, &want[i], rows[i])
		}
		p, tally, err := orders.Tally(ctx, id)
		require.NoError(t, err)
		require.True(t, tally.Matches(p.Ledger))
	})
}
