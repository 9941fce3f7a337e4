package api_test

import (
	"encoding/csv"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

type event struct {
	ID, Type string
	Order    shoptest.Order
}

// A reader follows the feed, three events at a time.
type reader struct {
	t      *testing.T
	shop   *shoptest.Shop
	cursor string
}

func (r *reader) catchUp() (all []event) {
	for {
		events, next := list[event](r.t, r.shop.Admin(get, "/changes?limit=3&after="+r.cursor, ""), "events")
		if all, r.cursor = append(all, events...), next; len(events) < 3 {
			return all
		}
	}
}

func TestFeedTellsAnOrdersWholeLife(t *testing.T) {
	shop := ownShop(t)
	feed := &reader{t: t, shop: shop}
	assert.Empty(t, feed.catchUp())
	sale := shop.Start(shoptest.Promotion{Units: 20, PayWithinSeconds: 600})
	order := sale.Wins("mei")
	handle(shop, order, "extend", payBy(in(time.Hour))).Is(200)
	shop.Cancels(order)
	shop.RefusesPayment(order, "order_cancelled")
	handle(shop, order, "reinstate", "").Is(200)
	shop.Pays(order)
	shop.Pays(order)
	handle(shop, order, "refund", "").Is(200)
	last := orderIn(handle(shop, order, "refund", `{"restock": true}`))

	life := feed.catchUp()
	var told []string
	for _, e := range life {
		told = append(told, fmt.Sprint(e.Type, " ", e.Order.Status, " ", e.Order.Version))
	}
	require.Equal(t, []string{
		"order.created created 2", "order.extended created 3", "order.cancelled cancelled 4", "payment.refund_due cancelled 4",
		"order.reinstated created 5", "order.paid paid 6", "order.refunded refunded 7", "order.restocked refunded 8",
	}, told)
	assert.Equal(t, last, life[7].Order)
	assert.Equal(t, life[5:], (&reader{t, shop, life[4].ID}).catchUp(), "an event's id is a cursor")

	// One statement changes all of these, and the pages cut through it.
	sale.Rush(shoptest.Crowd{Shoppers: 10}).Wait()
	sale.Admin(post, "/cancel-unpaid", "").Is(200)
	versions := map[string][]int{}
	for _, e := range feed.catchUp() {
		versions[e.Order.Number] = append(versions[e.Order.Number], e.Order.Version)
	}
	assert.Len(t, versions, 10)
	for _, seen := range versions {
		assert.Equal(t, []int{2, 3}, seen)
	}
}

// A trigger holds one cancellation between writing its event and its commit, while a later one overtakes it.
func TestFeedHasNoGapWhenCommitsAreOutOfOrder(t *testing.T) {
	shop := ownShop(t)
	slow := shop.Becomes(shop.Start(shoptest.Promotion{Units: 1}).Wins("mei"), "created")
	quick := shop.Becomes(shop.Start(shoptest.Promotion{Units: 1}).Wins("omar"), "created")
	feed := &reader{t: t, shop: shop}
	require.Len(t, feed.catchUp(), 2)

	shop.DB.MustExec("CREATE TABLE gate (id INT PRIMARY KEY, passed INT)")
	shop.DB.MustExec("INSERT INTO gate VALUES (?, 0)", slow.PromotionID)
	shop.DB.MustExec(fmt.Sprintf(`CREATE TRIGGER at_gate AFTER INSERT ON seckill_change FOR EACH ROW
		IF NEW.promotion_id = %d THEN UPDATE gate SET passed = 1; END IF`, slow.PromotionID))
	gate := shop.DB.MustBegin()
	defer func() { _ = gate.Rollback() }()
	gate.MustExec("UPDATE gate SET passed = 0")
	cancelled := later(t, shop, shoptest.AsAdmin(post, "/orders/"+slow.Number+"/cancel", ""))
	rig.Until(t, "the first event is written", func() bool {
		var waiting bool
		err := shop.DB.Get(&waiting, "SELECT COUNT(*) > 0 FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'UPDATE gate%'")
		return err == nil && waiting // MySQL 9 cannot list a statement that has binary data in it
	})

	quick = shop.Cancels(quick)
	early := feed.catchUp()
	require.NoError(t, gate.Commit())
	slow = orderIn(cancelled())
	late := feed.catchUp()

	require.Len(t, early, 1)
	require.Len(t, late, 1)
	assert.Equal(t, []shoptest.Order{quick, slow}, []shoptest.Order{early[0].Order, late[0].Order})
}

func TestSearchFindsOrdersByEachFilterAndPagesThem(t *testing.T) {
	shop := ownShop(t)
	first, second := shop.Start(shoptest.Promotion{Units: 9}), shop.Start(shoptest.Promotion{Units: 30})
	paid := shop.Pays(first.Wins("mei"))
	cancelled := shop.Cancels(first.Wins("Mei"))
	shop.RefusesPayment(cancelled, "order_cancelled")
	created := shop.Becomes(second.Wins("mei"), "created")
	search := func(query string) []string {
		return numbers(listAll[shoptest.Order](t, shop, "/orders?limit=2&"+query, "orders")...)
	}
	inShanghai := spell(cancelled.CreatedAt.In(time.FixedZone("", 8*60*60)))

	for query, found := range map[string][]shoptest.Order{
		"":                                    {created, cancelled, paid},
		fmt.Sprint("promotion_id=", first.ID): {cancelled, paid},
		"user_id=mei":                         {created, paid},
		"user_id=mei%20":                      {},
		"user_id=mei&status=Paid":             {paid},
		"status=cancelled":                    {cancelled},
		"payment_ref=" + paid.PaymentRef:      {paid},
		"payment_ref=pay-" + cancelled.Number: {cancelled},
		"from=" + url.QueryEscape(inShanghai): {created, cancelled},
		"to=" + inShanghai:                    {paid},
		"to=9999-12-31T23:59:59-08:00":        {created, cancelled, paid},
	} {
		assert.Equal(t, numbers(found...), search(query), query)
	}
	for field, value := range map[string]string{"status": "queued", "from": "2027-03-01", "promotion_id": "0", "userid": "mei"} {
		blames(t, shop.Admin(get, "/orders?"+field+"="+value, ""), 422, "invalid", field)
	}

	// The wins of one batch share their millisecond, so a cursor must tell them apart.
	second.Rush(shoptest.Crowd{Shoppers: 20, AtOnce: 20}).Wait()
	second.CatchesUp()
	whole, _ := list[shoptest.Order](t, shop.Admin(get, "/orders", ""), "orders")
	assert.Len(t, whole, 23)
	for _, query := range []string{"", "from=2020-01-01T00:00:00Z"} {
		assert.Equal(t, numbers(whole...), search(query))
	}
	promotions := listAll[promotion](t, shop, "/promotions?limit=1", "promotions")
	require.Len(t, promotions, 2)
	assert.Equal(t, look(first), promotions[1])
}

func TestExportOpensRightlyInASpreadsheet(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 20, GoodsID: "水壶, \"大\""})
	cells := map[string]string{
		"张三": "张三", "mei@shop.example": "mei@shop.example", "42": "42", "two\nlines": "two\nlines",
		"=1+1": "'=1+1", "+8613800000000": "'+8613800000000", "-2": "'-2", "@SUM(A1)": "'@SUM(A1)", "\t=1": "'\t'=1", "a;=1": "a;'=1",
		"007": "'007", "12345678901234567890": "'12345678901234567890",
	}
	want := map[string]string{}
	for user, cell := range cells {
		want[sale.Wins(user).Number] = cell
	}

	answer := sale.Admin(get, "/orders.csv", "").Is(200)
	text, hasMark := strings.CutPrefix(string(answer.Body), "\uFEFF")
	assert.True(t, hasMark)
	assert.Contains(t, answer.Header.Get("Content-Disposition"), "attachment")
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	got := map[string]string{}
	for _, row := range rows[1:] {
		cell := func(column string) string { return row[slices.Index(rows[0], column)] }
		got[cell("order_number")] = cell("user_id")
		assert.Equal(t, []string{"水壶, \"大\"", "19.90", "created"}, []string{cell("goods_id"), cell("total_amount"), cell("status")})
	}
	assert.Equal(t, want, got)
	assert.Len(t, rows, 1+len(cells))
}
