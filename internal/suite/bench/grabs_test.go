package bench

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/internal/suite/shoptest"
)

func BenchmarkWins(b *testing.B) {
	for _, shape := range []struct{ winners, connections, nodes int }{
		{2000, 1, 1}, {20_000, 16, 1}, {50_000, 256, 1}, {50_000, 2000, 1}, {200_000, 10_000, 1}, {200_000, 256, 1}, {50_000, 256, 2},
	} {
		b.Run(fmt.Sprintf("winners=%d/connections=%d/nodes=%d", shape.winners, shape.connections, shape.nodes), func(b *testing.B) {
			shop := openShop(b, shoptest.Options{Nodes: shape.nodes})
			sale := shop.Start(shoptest.Promotion{Units: shape.winners, PayWithinSeconds: 900})
			wins := load(b, shop, shape.connections, grabs(sale.ID, tokens('w', shape.winners)))
			answered := time.Now()
			wins.all(b, http.StatusAccepted)
			awaitRows(b, shop, sale.ID, "orders_created", shape.winners)
			b.ReportMetric(float64(shape.winners)/(wins.took+time.Since(answered)).Seconds(), "stored/s")
			wins.report(b)
		})
	}
}

// BenchmarkAnswers times all that a crowd asks besides a winning grab.
func BenchmarkAnswers(b *testing.B) {
	const units, crowd = 1000, 60_000
	shop := openShop(b, shoptest.Options{})
	winners, losers := tokens('w', units), tokens('l', crowd)
	sold := func(more int) *shoptest.Sale {
		sale := shop.Start(shoptest.Promotion{Units: units + more})
		load(b, shop, usualConnections, grabs(sale.ID, winners)).all(b, http.StatusAccepted)
		return sale
	}
	soldOut := sold(0)
	paused := sold(1)
	paused.Admin(http.MethodPost, "/pause", "").Is(http.StatusOK)
	ended := sold(1)
	ended.Admin(http.MethodPost, "/end", "").Is(http.StatusOK)
	awaitRows(b, shop, ended.ID, "settled", 1)
	early := shop.Create(shoptest.Promotion{Units: units, Start: time.Now().Add(9 * time.Minute)})

	large := shop.Start(shoptest.Promotion{Units: crowd})
	var polls, strangers, forged [][]byte
	for i, win := range load(b, shop, usualConnections, grabs(large.ID, losers)).all(b, http.StatusAccepted).replies {
		polls = append(polls, request(http.MethodGet, "/api/v1/orders/"+win.number, losers[i], ""))
		strangers = append(strangers, request(http.MethodPost, grabPath(int64(1000+i)), losers[i], ""))
		forged = append(forged, request(http.MethodPost, grabPath(soldOut.ID), losers[i][:len(losers[i])-8]+"AAAAAAAA", ""))
	}
	awaitRows(b, shop, large.ID, "orders_created", crowd)
	reads := func(format string, args ...any) [][]byte {
		return requests(http.MethodGet, fmt.Sprintf(format, args...), losers)
	}

	for _, kind := range []struct {
		name     string
		status   int
		requests [][]byte
	}{
		{"sold_out", http.StatusConflict, grabs(soldOut.ID, losers)},
		{"not_started", http.StatusConflict, grabs(early.ID, losers)},
		{"paused", http.StatusConflict, grabs(paused.ID, losers)},
		{"ended", http.StatusConflict, grabs(ended.ID, losers)},
		{"unknown_id", http.StatusNotFound, grabs(999, losers)},
		{"all_different_unknown_ids", http.StatusNotFound, strangers},
		{"bad_token", http.StatusUnauthorized, forged},
		{"time", http.StatusOK, reads("/api/v1/time")},
		{"promotion", http.StatusOK, reads("/api/v1/promotions/%d", soldOut.ID)},
		{"promotions", http.StatusOK, reads("/api/v1/promotions")},
		{"page", http.StatusOK, reads("/p/%d", soldOut.ID)},
		{"no_own_order", http.StatusOK, reads("/api/v1/orders?promotion_id=%d", soldOut.ID)},
		{"poll", http.StatusOK, polls},
		{"repeat", http.StatusOK, grabs(large.ID, losers)},
	} {
		b.Run(kind.name, func(b *testing.B) { load(b, shop, usualConnections, kind.requests).all(b, kind.status).report(b) })
	}
}

// BenchmarkRushWithReturns is a sold-out rush in which units come back, and are won again, twice a second.
func BenchmarkRushWithReturns(b *testing.B) {
	const units, crowd = 1000, 200_000
	shop := openShop(b, shoptest.Options{})
	sale := shop.Start(shoptest.Promotion{Units: units})
	held := load(b, shop, usualConnections, grabs(sale.ID, tokens('w', units))).all(b, http.StatusAccepted).replies
	rush, admin, returned := grabs(sale.ID, tokens('l', crowd)), dial(b, shop.Nodes[0]), 0
	stop := meanwhile(250*time.Millisecond, func() {
		if admin.call(request(http.MethodPost, "/api/v1/admin/orders/"+held[returned].number+"/cancel", shoptest.AdminKey, "")).status == http.StatusOK {
			returned++
		}
	})
	result := load(b, shop, usualConnections, rush)
	stop()
	won := len(result.with(http.StatusAccepted).replies)
	require.InDelta(b, returned, won, 1, "all but the last returned unit are won")
	require.Len(b, result.with(http.StatusConflict).replies, crowd-won)
	result.report(b)
	b.ReportMetric(float64(returned), "units-returned")
}

// BenchmarkArrival is all that each shopper of a crowd does, and what MySQL feels of it.
func BenchmarkArrival(b *testing.B) {
	const units = 1000
	for _, crowd := range []int{15_000, 150_000} {
		b.Run(fmt.Sprint("shoppers=", crowd), func(b *testing.B) {
			shop := openShop(b, shoptest.Options{})
			sale, shoppers := shop.Start(shoptest.Promotion{Units: units}), tokens('s', crowd)
			statements := func() (count float64) {
				var name string
				require.NoError(b, shop.DB.QueryRow("SHOW GLOBAL STATUS LIKE 'Questions'").Scan(&name, &count))
				return count
			}
			before, began, whole := statements(), time.Now(), run{}
			send := func(requests [][]byte) run {
				part := load(b, shop, usualConnections, requests)
				whole = run{slices.Concat(whole.replies, part.replies), whole.took + part.took}
				return part
			}
			for _, path := range []string{fmt.Sprint("/p/", sale.ID), "/api/v1/time", fmt.Sprint("/api/v1/orders?promotion_id=", sale.ID)} {
				send(requests(http.MethodGet, path, shoppers)).all(b, http.StatusOK)
			}
			var polls [][]byte
			for range 5 {
				clicks := send(grabs(sale.ID, shoppers))
				require.Len(b, clicks.with(http.StatusConflict).replies, crowd-units)
				for i, click := range clicks.replies {
					if click.number != "" {
						polls = append(polls, request(http.MethodGet, "/api/v1/orders/"+click.number, shoppers[i], ""))
					}
				}
			}
			send(polls).all(b, http.StatusOK)
			whole.report(b)
			b.ReportMetric(statements()-before, "mysql-statements")
			b.ReportMetric(time.Since(began).Seconds(), "seconds")
		})
	}
}
