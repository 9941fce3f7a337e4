package bench

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/internal/suite/shoptest"
)

// BenchmarkOverload offers three times the wins that a node can serve, on a schedule that
// waits for no answer while a connection is free.
func BenchmarkOverload(b *testing.B) {
	b.Run("limit=redis", func(b *testing.B) {
		shop := openShop(b, shoptest.Options{Relayed: true, Env: []string{"SECKILL_REDIS_POOL=1"}})
		sale := shop.Start(shoptest.Promotion{Units: 1_000_000})
		shop.Nodes[0].Relays.Redis.Delay(50 * time.Millisecond)
		overload(b, shop, sale, 20_000)
	})
	// The load shares the cores, so it falls behind its schedule. It reports what it did offer.
	b.Run("limit=cpu", func(b *testing.B) {
		shop := openShop(b, shoptest.Options{})
		overload(b, shop, shop.Start(shoptest.Promotion{Units: 1_000_000}), 150_000)
	})
}

func overload(b *testing.B, shop *shoptest.Shop, sale *shoptest.Sale, sample int) {
	const seconds, connections = 6, 18_000
	node := shop.Nodes[0]
	best := load(b, shop, 2000, grabs(sale.ID, tokens('a', sample))).all(b, http.StatusAccepted).rate()

	offered, after := grabs(sale.ID, tokens('b', int(3*best*seconds))), grabs(sale.ID, tokens('c', 500))
	idle := make(chan *caller, connections)
	for range connections {
		idle <- dial(b, node)
	}
	// A relay lives in this process, and all that dialling can starve it.
	require.Eventually(b, node.Ready, time.Minute, 100*time.Millisecond)
	admin, control := dial(b, node), run{}
	stop := meanwhile(100*time.Millisecond, func() {
		control.replies = append(control.replies, admin.call(request(http.MethodGet, "/readyz", "", "")),
			admin.call(request(http.MethodGet, "/api/v1/admin/orders?limit=1", shoptest.AdminKey, "")))
	})
	storm, began := run{replies: make([]reply, len(offered))}, time.Now()
	var calling sync.WaitGroup
	for i, grab := range offered {
		time.Sleep(time.Until(began.Add(seconds * time.Second * time.Duration(i) / time.Duration(len(offered)))))
		c := <-idle
		calling.Go(func() {
			storm.replies[i] = c.call(grab)
			idle <- c
		})
	}
	sending := time.Since(began)
	calling.Wait()
	storm.took = time.Since(began)
	stop()
	recovered := load(b, shop, len(after), after).all(b, http.StatusAccepted)

	won, shed := storm.with(http.StatusAccepted), storm.with(http.StatusServiceUnavailable)
	require.Len(b, storm.replies, len(won.replies)+len(shed.replies))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(best, "best-wins/s")
	b.ReportMetric(float64(len(offered))/sending.Seconds(), "offered/s")
	b.ReportMetric(won.rate(), "wins/s")
	b.ReportMetric(shed.percentile(99), "503-p99-ms")
	b.ReportMetric(control.all(b, http.StatusOK).percentile(99), "admin-p99-ms")
	b.ReportMetric(recovered.percentile(99), "afterwards-p99-ms")
}
