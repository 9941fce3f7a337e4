package bench

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/internal/suite/shoptest"
)

// BenchmarkManyPromotions sells in one sale beside 1,000 live and 100,000 finished promotions.
func BenchmarkManyPromotions(b *testing.B) {
	const winners, live, finished = 100_000, 1000, 100_000
	shop := openShop(b, shoptest.Options{})
	sell := func(letter rune) float64 {
		sale := shop.Start(shoptest.Promotion{Units: winners})
		return load(b, shop, usualConnections, grabs(sale.ID, tokens(letter, winners))).all(b, http.StatusAccepted).rate()
	}
	alone := sell('a')

	insert := func(n int, times string, status int) {
		row := fmt.Sprintf("('SKU', 100, 19.90, %s, %d, %t),", times, status, status == 2)
		shop.DB.MustExec("INSERT INTO seckill_promotion (goods_id, ps_count, current_price, start_time, end_time, status, settled) VALUES " +
			strings.TrimSuffix(strings.Repeat(row, n), ","))
	}
	insert(finished, "NOW() - INTERVAL 2 DAY, NOW() - INTERVAL 1 DAY", 2)
	insert(live, "NOW(), NOW() + INTERVAL 1 DAY", 0)
	var ids []int64
	require.Eventually(b, func() bool {
		ids = nil
		return shop.DB.Select(&ids, "SELECT id FROM seckill_promotion WHERE goods_id = 'SKU' AND status = 1") == nil && len(ids) == live
	}, 2*time.Minute, 500*time.Millisecond)
	beside := sell('b')

	spread := make([][]byte, 20*live)
	for i, shopper := range tokens('c', len(spread)) {
		spread[i] = request(http.MethodPost, grabPath(ids[i%live]), shopper, "")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(alone, "alone-wins/s")
	b.ReportMetric(beside, "beside-wins/s")
	b.ReportMetric(1000*gauge(b, shop, `seckill_pass_seconds{pass="scan"}`), "scan-ms")
	b.ReportMetric(load(b, shop, usualConnections, spread).all(b, http.StatusAccepted).rate(), "spread-wins/s")
}

func gauge(b *testing.B, shop *shoptest.Shop, name string) float64 {
	metrics := shop.Call(shoptest.Request{Path: "/metrics", Bearer: shoptest.ReadKey}).Is(http.StatusOK)
	return numberAfter(b, name+" ", string(metrics.Body))
}

func numberAfter(b *testing.B, label, text string) float64 {
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(label) + `(\S+)`).FindStringSubmatch(text)
	require.NotNil(b, found, label)
	number, err := strconv.ParseFloat(found[1], 64)
	require.NoError(b, err)
	return number
}

func redisBytes(b *testing.B, shop *shoptest.Shop) float64 {
	return numberAfter(b, "used_memory:", shop.Stores.Redis(b).Info(b.Context(), "memory").Val())
}

// bystander has a lone shopper after another win in a sale of its own. The returned function
// stops that, and gives the longest that one waited, in milliseconds.
func bystander(b *testing.B, shop *shoptest.Shop) (worst func() float64) {
	sale, c, result := shop.Start(shoptest.Promotion{Units: 100_000}), dial(b, shop.Nodes[0]), run{}
	stop := meanwhile(5*time.Millisecond, func() {
		result.replies = append(result.replies, c.call(request(http.MethodPost, grabPath(sale.ID), shoptest.Token(userID('y', len(result.replies))), "")))
	})
	return func() float64 {
		stop()
		return result.all(b, http.StatusAccepted).percentile(100)
	}
}

func BenchmarkStocking(b *testing.B) {
	for _, units := range []int{100_000, 1_000_000, 10_000_000} {
		b.Run(fmt.Sprint("units=", units), func(b *testing.B) {
			shop := openShop(b, shoptest.Options{})
			worst := bystander(b, shop)
			empty, began := redisBytes(b, shop), time.Now()
			sale := shop.Start(shoptest.Promotion{Units: units})
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(time.Since(began).Seconds(), "seconds")
			b.ReportMetric(worst(), "other-sale-worst-ms")
			b.ReportMetric((redisBytes(b, shop)-empty)/float64(units), "redis-bytes/unit")
			sale.Wins("mei")
		})
	}
}

func BenchmarkMemory(b *testing.B) {
	b.Run("shoppers=1000000", func(b *testing.B) {
		shop := openShop(b, shoptest.Options{})
		sale, peak := shop.Start(shoptest.Promotion{Units: 200_000}), watchMemory(b, shop.Nodes[0])
		load(b, shop, usualConnections, grabs(sale.ID, tokens('a', 200_000))).all(b, http.StatusAccepted)
		for _, letter := range "bcde" {
			load(b, shop, usualConnections, grabs(sale.ID, tokens(letter, 200_000))).all(b, http.StatusConflict)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(peak(), "node-MB")
	})
	b.Run("connections=10000", func(b *testing.B) {
		shop := openShop(b, shoptest.Options{})
		sale, peak := shop.Start(shoptest.Promotion{Units: 100_000}), watchMemory(b, shop.Nodes[0])
		result := load(b, shop, 10_000, grabs(sale.ID, tokens('a', 300_000)))
		b.ReportMetric(peak(), "node-MB")
		b.ReportMetric(float64(len(result.with(http.StatusServiceUnavailable).replies)), "shed")
		require.Empty(b, result.with(0).replies)
		result.report(b)
	})
}
