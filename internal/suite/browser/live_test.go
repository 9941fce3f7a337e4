package browser

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/internal/suite/shoptest"
)

func TestAdminWatchesAndSteersALiveSale(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	sale := shop.Start(kettle(t, 20))
	b := signsIn(t, device{}, shop, sale.Path(""))
	b.reads("#verdict", "Balanced")
	audited := b.text("#verdict")

	for i := range 12 {
		sale.Wins(fmt.Sprint("shopper-", i))
	}
	shop.Pays(sale.Repeats("shopper-0"))
	b.until("document.getElementById('left').innerText == '8'")
	b.until(`[...document.querySelectorAll("rect title")].reduce((sum, bar) => sum + +bar.textContent.split("·")[1], 0) == 12`)
	b.until(`/Unpaid\s+11\s+Paid\s+1\s/.test(document.getElementById("statuses").innerText)`)
	assert.Equal(t, audited, b.text("#verdict"), "watching does not count the rows again")
	b.looksRight("console-live")

	b.follows("#pause")
	sale.Refuses("omar", "paused")
	b.follows("#resume")
	sale.Wins("omar")

	b.follows("#add-stock")
	sale.Admin(http.MethodPatch, "", `{"ps_count": 30}`).Is(http.StatusOK)
	b.sends(fields{"units": "5"})
	b.reads("#mistake", "has changed since")
	b.looksRight("console-add-stock")
	b.sends(nil)
	assert.Equal(t, 35, read(sale).Count)

	b.follows("#end")
	b.reads("main", "cannot be undone")
	b.looksRight("console-end")
	sale.Wins("lena")
	b.sends(nil)
	sale.Refuses("noor", "ended")
	b.does("cancel-unpaid", nil)
	b.until(`/Cancelled\s+13\s/.test(document.getElementById("statuses").innerText)`)
	sale.Balances()
}

func TestLiveViewShowsTrouble(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{Env: []string{"SECKILL_ROLES=web"}})
	sale := shop.Start(kettle(t, 5))
	paid := shop.Pays(sale.Wins("mei"))
	sale.Wins("omar")
	shop.DB.MustExec("UPDATE seckill_order SET status = 'created' WHERE order_number = ?", paid.Number)

	b := signsIn(t, device{}, shop, sale.Path(""))
	b.reads("#backlog", "1") // no writer runs
	b.reads("#verdict", "Not balanced")
	b.looksRight("console-unbalanced")
	b.does("rebuild", nil)
	b.reads("#verdict", "Balanced")

	shop.Nodes[0].Kill()
	b.until("document.getElementById('stale').checkVisibility()")
}

func TestAdminFindsAnOrderAndTakesItThroughItsLife(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	sale := shop.Start(kettle(t, 5))
	order := shop.Becomes(sale.Wins(markup), "created")
	other := shop.Pays(sale.Wins("omar"))
	b := signsIn(t, device{}, shop, "")
	b.looksRight("console-promotions")
	b.open(shop.URL() + "/admin/orders")
	b.looksRight("console-orders")

	for sought, number := range map[string]string{" " + other.Number + " ": other.Number, other.PaymentRef: other.Number, markup: order.Number} {
		b.sends(fields{"q": sought})
		assert.Equal(t, number, b.peek("[...document.querySelectorAll('tbody a')].map(a => a.innerText)"))
	}
	b.open(shop.URL() + "/admin/orders/" + order.Number)
	assert.Equal(t, markup, b.text("#shopper"))
	b.looksRight("console-order")

	b.does("extend", fields{"pay_by": "2036-01-01T08:00"})
	assert.Equal(t, "2036-01-01T00:00:00Z", shop.Polls(order).PayBy.Format("2006-01-02T15:04:05Z07:00"))
	b.does("cancel", nil)
	shop.RefusesPayment(order, "order_cancelled")

	b.follows("nav [href$=refunds]")
	b.reads("tbody", "pay-"+order.Number)
	b.looksRight("console-refunds")
	b.follows("tbody .button")
	b.sends(nil)
	b.reads("main", "No refund is due")

	b.open(shop.URL() + "/admin/orders/" + order.Number)
	b.does("reinstate", nil)
	b.does("pay", fields{"payment_ref": "second-try", "amount": "3.99"})
	b.reads("#amount-note", "Must be 39.90 USD.")
	b.sends(fields{"amount": "39.90"})
	assert.Equal(t, "second-try", shop.Polls(order).PaymentRef)
	b.follows("#refund")
	b.looksRight("console-refund")
	b.click("#restock")
	b.sends(nil)
	b.reads("#order", "went back into stock")
	assert.Equal(t, "refunded", shop.Polls(order).Status)
	sale.Balances()
}
