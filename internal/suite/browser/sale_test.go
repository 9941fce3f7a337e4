package browser

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

// offBy sets a device's clock wrong, and notes the true time at which the button wakes.
func offBy(wrong time.Duration) device {
	return device{script: fmt.Sprintf(`{
		const True = Date, now = () => True.now() + %d;
		Date = class extends True {
			constructor(...given) { super(...(given.length ? given : [now()])) }
			static now = now;
		};
		new MutationObserver(() => {
			if (document.querySelector("#grab[aria-disabled=false]")) window.woke ??= True.now();
		}).observe(document, {subtree: true, attributes: true});
	}`, wrong.Milliseconds())}
}

func TestShoppersWithWrongClocksWaitForTheStartAndWin(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	promotion := kettle(t, 200)
	promotion.Start = time.Now().Add(5 * time.Minute)
	sale := shop.Create(promotion)
	fast := arrives(t, offBy(2*time.Minute), shop, sale, "mei")
	slow := arrives(t, offBy(-2*time.Minute), shop, sale, "omar")
	fast.sees("not_started", "Not started yet", "即将开始")
	slow.reaches("not_started")
	fast.click("#grab")
	assert.Zero(t, fast.sent("/grab"), "the button is asleep")
	assert.Empty(t, fast.peek("location.hash"))

	start := time.Now().Add(3 * time.Second).Truncate(time.Millisecond)
	sale.Admin(http.MethodPatch, "", fmt.Sprintf(`{"start_time": %q}`, start.Format(time.RFC3339Nano))).Is(http.StatusOK)
	rig.Until(t, "both pages know the new start", func() bool {
		fast.returns()
		slow.returns()
		const knows = "!!window.woke || document.getElementById('clock').innerText.startsWith('00')"
		return fast.peek(knows) == "true" && slow.peek(knows) == "true"
	})

	// The keyboard alone will do.
	fast.peek("document.getElementById('grab').focus()")
	fast.sees("open", "On sale now", "正在抢购")
	fast.do(chromedp.KeyEvent(kb.Enter))
	fast.sees("won", "It’s yours", "抢购成功")
	assert.Equal(t, "headline", fast.peek("document.activeElement.id"))
	assert.Equal(t, slow.wins(), sale.Repeats("omar").Number)

	for _, b := range []*tab{fast, slow} {
		woke, err := strconv.ParseInt(b.peek("woke"), 10, 64)
		require.NoError(t, err)
		assert.WithinRange(t, time.UnixMilli(woke), start.Add(-time.Second), start.Add(rig.Patience))
		assert.Equal(t, 1, b.sent("GET "+shop.URL()+salePath(sale)), "it woke with no reload")
	}
	order := sale.Repeats("mei")
	assert.Equal(t, order.CheckoutURL, fast.peek("document.getElementById('pay').href"))
	assert.Regexp(t, `^1[45]\s+min`, fast.text("#clock"))

	fast.do(chromedp.Reload())
	fast.reads("#number", order.Number)
	shop.Pays(order)
	fast.returns()
	fast.sees("paid", "Paid. Thank you!", "支付成功")
	shop.Admin(http.MethodPost, "/orders/"+order.Number+"/refund", "").Is(http.StatusOK)
	fast.do(chromedp.Reload())
	fast.sees("refunded", "Order refunded", "订单已退款")
	sale.Balances()
}

func TestLoserIsToldWhetherUnitsMayReturn(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	sale := shop.Start(kettle(t, 1))
	loser := arrives(t, device{}, shop, sale, "omar")
	loser.reaches("open")

	// Another shopper is quicker, and the page has not heard of it yet.
	loser.peek("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
	won := sale.Wins("mei")
	loser.click("#grab")
	loser.sees("may_return", "Sold out for now", "暂时抢光")
	assert.Equal(t, 1, loser.sent("/grab"))

	shop.Pays(won)
	loser.peek("delete document.hidden")
	loser.returns()
	loser.sees("sold_out", "Sold out", "已售罄")
	sale.Balances()
}

func TestExpiryFreesAUnitForWhoeverIsWaiting(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	sale := shop.Start(kettle(t, 1))
	first := arrives(t, device{}, shop, sale, "mei")
	number := first.wins()
	second := arrives(t, device{}, shop, sale, "omar")
	second.reaches("may_return")

	shop.DB.MustExec("UPDATE seckill_order SET pay_by = created_at WHERE order_number = ?", number)

	assert.Equal(t, second.wins(), sale.Repeats("omar").Number, "its page found the unit by itself")
	first.returns()
	first.sees("expired", "Order expired", "订单已超时")
	assert.Equal(t, "true", first.peek("document.getElementById('pay').hidden"))
	sale.Balances()
}

func TestClickOutlastsARestartThatSwallowsItsAnswer(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{Relayed: true})
	sale, node := shop.Start(kettle(t, 5)), shop.Nodes[0]
	b := arrives(t, device{}, shop, sale, "mei-in-mid-click")
	b.reaches("open")

	// Redis gives the unit, and the node dies before it hears so.
	trap := node.Relays.Redis.HoldReply("mei-in-mid-click")
	b.click("#grab")
	b.click("#grab")
	trap.Wait()
	node.Kill()
	trap.Drop()
	b.sees("retrying", "Still trying…", "正在重试…")
	node.Restart()

	b.reaches("won")
	assert.Equal(t, sale.Repeats("mei-in-mid-click").Number, b.text("#number"))
	sale.Balances()
}

func TestWinnerCancelsOnlyAfterBeingToldThatItIsFinal(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{Env: []string{"SECKILL_ROLES=web"}})
	promotion := kettle(t, 3)
	promotion.MaxQuantity = 5
	sale := shop.Start(promotion)
	b := arrives(t, device{}, shop, sale, "mei")
	b.reaches("open")

	b.peek("document.getElementById('quantity').value = 4")
	b.click("#grab")
	b.sees("too_many", "Not that many are available", "可购数量不足")
	b.peek("document.getElementById('quantity').value = 2")
	b.do(chromedp.DoubleClick("#grab"))
	b.sees("queued", "You got it", "已抢到") // no writer runs
	assert.Equal(t, 2, b.sent("/grab"), "a double click is one grab")
	assert.Contains(t, b.text("#total"), "79.80")

	b.click("#cancel")
	b.reads("#confirm", "This is final")
	b.looksRight("sale-confirm")
	b.do(chromedp.KeyEvent(kb.Enter)) // the harmless answer has the focus
	b.until("!document.getElementById('confirm').open")
	assert.Zero(t, b.sent("/cancel"))

	b.click("#cancel")
	b.click("#really")
	b.sees("cancelled", "Order cancelled", "订单已取消")
	assert.Equal(t, "cancelled", sale.Repeats("mei").Status)
}

func TestEachRefusalHasItsOwnWords(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	sale := shop.Start(shoptest.Promotion{Units: 5, RequiredClaim: "tier=gold"})
	b := arrives(t, device{}, shop, sale, "mei")
	b.reaches("open")
	b.click("#grab")
	b.sees("not_eligible", "not open to your account", "暂无参与资格")

	for _, step := range [][4]string{{"/pause", "paused", "is paused", "已暂停"}, {"/end", "ended", "has ended", "已结束"}} {
		sale.Admin(http.MethodPost, step[0], "").Is(http.StatusOK)
		rig.Until(t, "the page says "+step[1], func() bool {
			b.returns()
			return b.peek("document.getElementById('panel').dataset.state") == step[1]
		})
		b.sees(step[1], step[2], step[3])
	}

	b.open(shop.URL() + "/p/999")
	b.reads("h1", "There is no such sale")
	b.looksRight("sale-unknown")
}

func TestPageSaysWhenTimeIsUpAndWhenThingsGoWrong(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{Relayed: true, Env: []string{"SECKILL_ROLES=web,writer"}})
	sale, redis := shop.Start(kettle(t, 5)), shop.Nodes[0].Relays.Redis
	b := arrives(t, device{}, shop, sale, "mei")
	b.reaches("open")
	redis.Cut()
	b.click("#grab")
	b.reaches("retrying") // on a 503
	redis.Restore()
	b.reaches("won")

	shop.DB.MustExec("UPDATE seckill_order SET pay_by = created_at") // and no scheduler runs to expire it
	b.returns()
	b.sees("overdue", "The time to pay is up", "支付时间已到")
	shop.DB.MustExec("UPDATE seckill_order SET status = 'failed'")
	b.returns()
	b.sees("failed", "could not complete your order", "下单未成功")

	withdrawn := shop.Start(kettle(t, 5))
	b.open(shop.URL() + salePath(withdrawn))
	b.reaches("open")
	withdrawn.Admin(http.MethodDelete, "", "").Is(http.StatusNoContent)
	b.click("#grab")
	b.sees("gone", "There is no such sale", "活动不存在")
}

func TestListLeadsToEachSaleInTheReadersLanguage(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	shop.Start(shoptest.Promotion{Units: 5, Title: markup, Description: markup})
	shop.Create(shoptest.Promotion{Units: 5, Title: "明前龙井 100 克", Price: "128", Start: time.Now().Add(50 * time.Hour)})
	shop.Start(kettle(t, 5))

	b := newTab(t, device{chinese: true})
	b.open(shop.URL())
	b.reads("#sale-3", "正在抢购")
	b.reads("#sale-2", "开抢")
	b.looksRight("list")

	b.click("#sale-1")
	b.reads("#headline", "登录后参与")
	assert.Equal(t, []string{markup, markup, markup}, []string{b.text("h1"), b.text("#description"), b.peek("document.title")})
	assert.Equal(t, "null", b.peek("document.querySelector('#injected')"))
}

// markup must stay text wherever it is shown.
const markup = `</script></title>"><img id=injected src=x onerror=alert(1)>`
