package browser

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

// slowLine keeps the answers about a promotion from the page while window.held is a list, as it is at first.
var slowLine = device{script: `{
	const send = fetch;
	window.held = [];
	window.fetch = async (address, options) => {
		const response = await send(address, options), body = await response.text();
		if (window.held && /promotions\/\d+$/.test(address)) await new Promise((arrive) => held.push(arrive));
		return new Response(body, response);
	};
}`}

func (b *tab) getsWhatWasHeld() { b.peek("held.forEach((arrive) => arrive()) || delete window.held") }

func TestPageSaysWhatItKnowsWhileItConnects(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	promotion := kettle(t, 5)
	promotion.Start, promotion.End = time.Date(2036, time.March, 1, 12, 0, 0, 0, time.UTC), time.Date(2036, time.March, 1, 13, 0, 0, 0, time.UTC)
	b := arrives(t, slowLine, shop, shop.Create(promotion), "mei")
	b.sees("loading", "Connecting…", "正在连接…")
	assert.Contains(t, b.text("#starts"), "20:00", "in the shopper's zone")

	b.getsWhatWasHeld()
	b.reaches("not_started")
}

func TestLookThatAWinOvertakesLeavesTheOrderAlone(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	sale := shop.Start(kettle(t, 5))
	b := arrives(t, slowLine, shop, sale, "mei")
	b.getsWhatWasHeld()
	b.reaches("open")

	b.peek("window.held = []")
	b.returns()
	b.until("held.length")
	number := b.wins()
	b.getsWhatWasHeld()

	shop.Pays(sale.Repeats("mei"))
	b.returns()
	b.reaches("paid")
	assert.Equal(t, number, b.text("#number"))
	sale.Balances()
}

func TestBrowserWithoutStorageIsNotSentInCircles(t *testing.T) {
	t.Parallel()
	shop, visits := shopWithLogin(t, time.Minute)
	sale := shop.Create(shoptest.Promotion{Units: 5, Start: time.Now().Add(4 * time.Minute)})
	b := newTab(t, device{script: `Object.defineProperty(window, "sessionStorage", {get() { throw new Error("blocked") }})`})
	b.open(shop.URL() + salePath(sale) + "#token=" + tokenFor(2*time.Minute))
	b.reaches("not_started")

	sale.Admin(http.MethodPatch, "", `{"title": "Still here"}`).Is(http.StatusOK)
	rig.Until(t, "the page has looked again", func() bool {
		b.returns()
		return b.text("h1") == "Still here"
	})
	assert.Zero(t, visits.Load())
}

func TestSaleThatCannotBeLookedUpIsNotCalledUnknown(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{Relayed: true})
	mysql := shop.Nodes[0].Relays.MySQL
	mysql.Cut()
	busy := shop.Call(shoptest.Request{Path: "/p/999"}).Is(http.StatusServiceUnavailable)
	assert.Equal(t, "no-store", busy.Header.Get("Cache-Control"))

	b := newTab(t, device{})
	b.open(shop.URL() + "/p/999")
	b.reads("h1", "We are busy")
	b.looksRight("sale-busy")

	mysql.Restore()
	rig.Until(t, "another try finds out", func() bool {
		b.follows("#again")
		return b.text("h1") == "There is no such sale"
	})
}
