package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/internal/suite/shoptest"
)

// BenchmarkOrders sells a large sale through HTTP, and times what an admin then does with it.
func BenchmarkOrders(b *testing.B) {
	for _, orders := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint("orders=", orders), func(b *testing.B) {
			shop := openShop(b, shoptest.Options{})
			s := &soldSale{shop: shop, id: shop.Start(shoptest.Promotion{Units: orders, PayWithinSeconds: 3600}).ID, orders: orders}
			empty, selling := redisBytes(b, shop), time.Duration(0)
			for part := range orders / 100_000 {
				wins := load(b, shop, usualConnections, grabs(s.id, tokens('a'+rune(part), 100_000))).all(b, http.StatusAccepted)
				if selling += wins.took; part == orders/200_000 {
					s.sample, s.middle, s.user = wins.replies[:5000], time.Now().Add(-wins.took/2), userID('a'+rune(part), 0)
				}
			}
			awaitRows(b, shop, s.id, "orders_created", orders)
			b.Run("sell", func(b *testing.B) {
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(orders)/selling.Seconds(), "wins/s")
				b.ReportMetric((redisBytes(b, shop)-empty)/float64(orders), "redis-bytes/buyer")
			})
			b.Run("pay", s.pay)
			s.lookUps(b)
			b.Run("export", s.export)
			b.Run("audit", func(b *testing.B) { s.timed(b, http.MethodGet, "/audit") })
			b.Run("rebuild", func(b *testing.B) {
				worst := bystander(b, shop.For(b))
				s.timed(b, http.MethodPost, "/rebuild")
				b.ReportMetric(worst(), "other-sale-worst-ms")
			})
			b.Run("expire", s.expire)
		})
	}
}

type soldSale struct {
	shop   *shoptest.Shop
	id     int64
	orders int
	// sample, middle and user are from half-way through the sale.
	sample []reply
	middle time.Time
	user   string
}

func (s *soldSale) pay(b *testing.B) {
	payments := make([][]byte, len(s.sample))
	for i, win := range s.sample {
		payments[i] = request(http.MethodPost, "/api/v1/admin/orders/"+win.number+"/pay", shoptest.PaymentKey,
			fmt.Sprintf(`{"payment_ref": "ref-%d", "amount": "19.90"}`, i))
	}
	load(b, s.shop, 16, payments).all(b, http.StatusOK).report(b)
}

// lookUps times each query alone. A page is the default 100 rows unless it says otherwise.
func (s *soldSale) lookUps(b *testing.B) {
	middle, inSale := url.QueryEscape(s.middle.UTC().Format(time.RFC3339)), fmt.Sprint("/orders?promotion_id=", s.id)
	deep := shoptest.Decode[struct {
		Next string `json:"next_cursor"`
	}](s.shop.Admin(http.MethodGet, inSale+"&limit=1&to="+middle, "").Is(http.StatusOK)).Next
	for _, query := range [][2]string{
		{"number", "/orders/" + s.sample[0].number},
		{"user", "/orders?user_id=" + s.user},
		{"payment_ref", "/orders?payment_ref=ref-7"},
		{"first_page", "/orders"},
		{"deep_page", inSale + "&after=" + deep},
		{"deep_page_of_1000", inSale + "&limit=1000&after=" + deep},
		{"deep_page_of_all_sales", "/orders?after=" + deep},
		{"rare_status", inSale + "&status=paid"},
		{"common_status_deep", "/orders?status=created&after=" + deep},
		{"absent_status", "/orders?status=refunded"},
		{"time", "/orders?to=" + middle},
		{"promotion", fmt.Sprint("/promotions/", s.id)},
		{"payments", "/payments?status=refund_due"},
		{"changes", "/changes"},
	} {
		b.Run(query[0], func(b *testing.B) {
			load(b, s.shop, 1, slices.Repeat([][]byte{request(http.MethodGet, "/api/v1/admin"+query[1], shoptest.ReadKey, "")}, 50)).
				all(b, http.StatusOK).report(b)
		})
	}
}

func (s *soldSale) timed(b *testing.B, method, rest string) {
	answer := load(b, s.shop, 1, [][]byte{request(method, fmt.Sprint("/api/v1/admin/promotions/", s.id, rest), shoptest.AdminKey, "")})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(answer.all(b, http.StatusOK).took.Seconds(), "seconds")
}

func (s *soldSale) export(b *testing.B) {
	peak, began := watchMemory(b, s.shop.Nodes[0]), time.Now()
	call, err := http.NewRequestWithContext(b.Context(), http.MethodGet, fmt.Sprint(s.shop.URL(), "/api/v1/admin/promotions/", s.id, "/orders.csv"), nil)
	require.NoError(b, err)
	call.Header.Set("Authorization", "Bearer "+shoptest.ReadKey)
	answer, err := http.DefaultClient.Do(call)
	require.NoError(b, err)
	defer answer.Body.Close()
	var lines lineCounter
	_, err = io.Copy(&lines, answer.Body)
	require.NoError(b, err)
	require.Equal(b, s.orders+1, int(lines))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(time.Since(began).Seconds(), "seconds")
	b.ReportMetric(peak(), "node-MB")
}

type lineCounter int

func (c *lineCounter) Write(data []byte) (int, error) {
	*c += lineCounter(bytes.Count(data, []byte("\n")))
	return len(data), nil
}

// expire makes up to 100,000 orders overdue at once, while a crowd wins their units.
func (s *soldSale) expire(b *testing.B) {
	overdue, crowd := min(100_000, s.orders-len(s.sample)), grabs(s.id, tokens('z', 400_000))
	s.shop.DB.MustExec("UPDATE seckill_order SET pay_by = created_at WHERE promotion_id = ? AND status = 'created' ORDER BY created_at LIMIT ?", s.id, overdue)
	began, expired := time.Now(), make(chan time.Duration, 1)
	stop := meanwhile(50*time.Millisecond, func() {
		var count int
		if len(expired) == 0 && s.shop.DB.Get(&count, "SELECT orders_expired FROM seckill_promotion WHERE id = ?", s.id) == nil && count == overdue {
			expired <- time.Since(began)
		}
	})
	defer stop()
	result := load(b, s.shop, usualConnections, crowd)
	require.Eventually(b, func() bool { return len(expired) > 0 }, 2*time.Minute, 50*time.Millisecond)
	require.Len(b, result.replies, len(result.with(http.StatusAccepted).replies)+len(result.with(http.StatusConflict).replies))
	result.report(b)
	b.ReportMetric((<-expired).Seconds(), "expiry-seconds")
}
