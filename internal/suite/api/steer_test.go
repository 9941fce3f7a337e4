package api_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/internal/suite/shoptest"
)

func TestPauseResumeAndEndHoldOnEveryNodeAtOnce(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 10})
	other := sale.On(shop.Nodes[1])
	order := other.Wins("mei")

	for _, user := range []string{"omar", "ana"} {
		assert.Equal(t, "paused", steer(sale, post, "/pause", "").Status)
		for range 3 { // so that the other node refuses from memory
			other.Refuses(user, "paused")
		}
		assert.Equal(t, "active", steer(sale, post, "/resume", "").Status)
		other.Wins(user)
	}

	for range 2 {
		assert.Equal(t, "ended", steer(sale, post, "/end", "").Status)
		other.Refuses("li", "ended")
	}
	sale.Admin(post, "/resume", "").IsProblem(409, "ended")
	other.Becomes("ended")
	shop.Pays(order)
	sale.Balances()
}

func TestEndOfAnUnstockedSaleHoldsOnEveryNodeAtOnce(t *testing.T) {
	shop := sharedShop(t)
	for range 3 { // The other node's catalogue may be read at just the right moment.
		sale := shop.Create(shoptest.Promotion{Units: 1, Start: in(20 * time.Minute), End: in(time.Hour)})
		other := sale.On(shop.Nodes[1])
		other.Refuses("mei", "not_started")
		steer(sale, post, "/end", "")
		other.Refuses("mei", "ended")
	}
}

func TestSaleEndedBeforeItsStartNeverOpens(t *testing.T) {
	shop := sharedShop(t)
	for _, wait := range []time.Duration{time.Minute, 24 * time.Hour} { // stocked, and not yet
		sale := shop.Create(shoptest.Promotion{Units: 1, Start: in(wait)})
		assert.Equal(t, "ended", steer(sale, post, "/end", "").Status)
		sale.Refuses("mei", "ended")
		blames(t, sale.Admin(patch, "", `{"start_time": "2020-01-01T00:00:00Z"}`), 409, "not_editable", "start_time")
	}
}

func TestEditChangesWhatIsSafeAndSaysWhyNot(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Create(shoptest.Promotion{Units: 5, Start: in(time.Minute), MaxQuantity: 3})
	steer(sale, patch, "", `{"goods_id": "SKU-2", "currency": "JPY", "current_price": 500, "start_time": "2020-01-01T00:00:00Z"}`)
	order := sale.Wins("mei")
	assert.Equal(t, []string{"SKU-2", "JPY", "500"}, []string{order.GoodsID, order.Currency, order.TotalAmount})
	shop.Becomes(order, "created")

	before := look(sale)
	for field, value := range map[string]string{"goods_id": "SKU-3", "currency": "KRW", "start_time": spell(in(time.Minute))} {
		blames(t, sale.Admin(patch, "", fmt.Sprintf(`{"title": "Lost", %q: %q}`, field, value)), 409, "not_editable", field)
	}
	blames(t, sale.Admin(patch, "", `{"title": "Lost", "current_price": "5.50"}`), 422, "invalid", "current_price")
	blames(t, sale.Admin(patch, "", `{"status": "paused"}`), 422, "invalid", "status")
	assert.Equal(t, before, steer(sale, patch, "", `{"goods_id": "SKU-2", "start_time": "`+spell(before.Start)+`"}`))

	before.Title, before.MaxQuantity = "Teapot", 1
	assert.Equal(t, before, steer(sale, patch, "", `{"title": "Teapot", "max_quantity": null}`))
	blames(t, sale.On(shop.Nodes[1]).GrabUnits("omar", 2), 422, "invalid", "quantity")

	steer(sale, post, "/end", "")
	blames(t, sale.Admin(patch, "", `{"ps_count": 6}`), 409, "not_editable", "ps_count")
	blames(t, sale.Admin(patch, "", `{"end_time": "`+spell(in(time.Hour))+`"}`), 409, "not_editable", "end_time")
	assert.Equal(t, "Past teapot", steer(sale, patch, "", `{"title": "Past teapot"}`).Title)
}

func TestStockIsAddedAndCutDownToWhatIsWon(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 1})
	other := sale.On(shop.Nodes[1])
	sale.Wins("mei")
	other.Refuses("omar", "sold_out")

	for range 2 { // The count is the total, so sending it again adds nothing.
		assert.Equal(t, 4, steer(sale, patch, "", `{"ps_count": 5}`).Remaining)
	}
	other.Wins("omar")
	blames(t, sale.Admin(patch, "", `{"ps_count": 1}`), 409, "already_won", "ps_count")
	assert.Equal(t, 1, steer(sale, patch, "", `{"ps_count": 3}`).Remaining)
	assert.Equal(t, 3, other.SellsOut().Rows)
}

func TestStockIsCutUnderACrowd(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 100_000})
	rush := sale.Rush(shoptest.Crowd{AtOnce: 4, Gap: 200 * time.Millisecond})
	rush.Hears(10, shoptest.Won)

	total := sale.Winners() + 100
	assert.Equal(t, total, steer(sale, patch, "", fmt.Sprintf(`{"ps_count": %d}`, total)).Units)
	rush.Stop()
	assert.Equal(t, total, sale.SellsOut().Rows)
}

func TestOnlyAPromotionWithoutOrdersIsDeleted(t *testing.T) {
	shop := sharedShop(t)
	sold, unsold := shop.Start(shoptest.Promotion{Units: 2}), shop.Start(shoptest.Promotion{Units: 2})
	shop.Cancels(sold.Wins("mei"))
	sold.Admin(remove, "", "").IsProblem(409, "has_orders")
	sold.Wins("omar")

	unsold.On(shop.Nodes[1]).Becomes("active")
	unsold.Admin(remove, "", "").Is(204)
	unsold.On(shop.Nodes[1]).Refuses("mei", "not_found")
	for _, route := range [][2]string{
		{get, ""}, {remove, ""}, {patch, ""}, {get, "/audit"}, {get, "/orders.csv"},
		{post, "/pause"}, {post, "/resume"}, {post, "/end"}, {post, "/rebuild"}, {post, "/cancel-unpaid"},
	} {
		unsold.Admin(route[0], route[1], "").IsProblem(404, "not_found")
	}
}

func TestIdempotencyKeyCreatesOnce(t *testing.T) {
	shop := sharedShop(t)
	call := shoptest.AsAdmin(post, "/promotions", shoptest.Promotion{Units: 3}.JSON())
	call.Header = http.Header{"Idempotency-Key": {spell(time.Now())}}

	var retries []func() shoptest.Answer
	for i := range 4 {
		retries = append(retries, later(t, shop.On(shop.Nodes[i%2]), call))
	}
	first := shop.Call(call).Is(201)
	id := shoptest.Decode[promotion](first).ID
	assert.Equal(t, fmt.Sprint("/api/v1/admin/promotions/", id), first.Header.Get("Location"))
	for _, retry := range retries {
		assert.Equal(t, id, shoptest.Decode[promotion](retry().Is(201)).ID)
	}

	call.Body = shoptest.Promotion{Units: 4}.JSON()
	blames(t, shop.Call(call), 422, "idempotency_key_reused", "Idempotency-Key")
	assert.Equal(t, 3, shop.Sale(id).SellsOut().Rows)
}

func TestPromotionIsHiddenUntilVisibleFrom(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Create(shoptest.Promotion{Units: 1, VisibleFrom: in(time.Minute), RequiredClaim: "tier=gold"})
	listed := func() bool {
		offers, _ := list[promotion](t, shop.Call(shoptest.Request{Path: fmt.Sprint("/api/v1/promotions?limit=1&after=", sale.ID+1)}), "promotions")
		return slices.ContainsFunc(offers, func(p promotion) bool { return p.ID == sale.ID })
	}
	unknown := shop.Call(shoptest.Request{Path: "/api/v1/promotions/4000000000"}).Is(404)

	assert.Equal(t, unknown.Body, shop.Call(shoptest.Request{Path: "/api/v1" + sale.Path("")}).Body)
	assert.Equal(t, unknown.Body, sale.Grab("mei").Body)
	assert.False(t, listed())
	shop.Call(shoptest.Request{Path: fmt.Sprint("/p/", sale.ID)}).Is(404)

	shown := in(time.Second)
	steer(sale, patch, "", `{"required_claim": "", "visible_from": "`+spell(shown)+`"}`)
	sale.Becomes("active")
	assert.False(t, time.Now().Before(shown))
	assert.True(t, listed())
	sale.Wins("mei")
}

func TestPublicReadsAreCachedForASecondAndTheClockNever(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 1})
	for path, caching := range map[string]string{sale.Path(""): "public, max-age=1", "/promotions": "public, max-age=1", "/time": "no-store"} {
		assert.Equal(t, caching, shop.Call(shoptest.Request{Path: "/api/v1" + path}).Is(200).Header.Get("Cache-Control"), path)
	}
	asked := in(-100 * time.Millisecond) // a node may be behind Redis by a round trip
	told := shoptest.Decode[struct{ Time time.Time }](shop.Call(shoptest.Request{Path: "/api/v1/time"})).Time
	assert.WithinRange(t, told, asked, time.Now())
}
