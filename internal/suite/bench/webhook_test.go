package bench

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/internal/suite/shoptest"
)

// BenchmarkWebhooks sends a backlog of events to a receiver that takes each after a delay.
func BenchmarkWebhooks(b *testing.B) {
	for _, shape := range []struct {
		events int
		delay  time.Duration
	}{{50_000, 0}, {3000, 20 * time.Millisecond}} {
		b.Run(fmt.Sprintf("events=%d/delay=%s", shape.events, shape.delay), func(b *testing.B) {
			shop := openShop(b, shoptest.Options{})
			sale := shop.Start(shoptest.Promotion{Units: shape.events})
			load(b, shop, usualConnections, grabs(sale.ID, tokens('a', shape.events))).all(b, http.StatusAccepted)
			awaitRows(b, shop, sale.ID, "orders_created", shape.events)

			var taken atomic.Int64
			receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
				time.Sleep(shape.delay)
				taken.Add(1)
			}))
			defer receiver.Close()
			began := time.Now()
			shop.Launch("SECKILL_WEBHOOK_URL="+receiver.URL, "SECKILL_WEBHOOK_SECRET=whsec_"+base64.StdEncoding.EncodeToString(make([]byte, 32)))
			require.Eventually(b, func() bool { return taken.Load() >= int64(shape.events) }, 2*time.Minute, 10*time.Millisecond)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(shape.events)/time.Since(began).Seconds(), "events/s")
		})
	}
}
