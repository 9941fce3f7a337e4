package browser

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func post(path string, form url.Values) shoptest.Request {
	return shoptest.Request{
		Method: http.MethodPost, Path: "/admin" + path, Body: form.Encode(),
		Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}},
	}
}

func get(path string) shoptest.Request {
	return shoptest.Request{Path: "/admin" + path, Header: http.Header{}}
}

func with(session *http.Cookie, request shoptest.Request) shoptest.Request {
	request.Header.Set("Cookie", session.Name+"="+session.Value)
	return request
}

func sessionOf(t *testing.T, shop *shoptest.Shop, key string) *http.Cookie {
	t.Helper()
	request := post("/sign-in", url.Values{"key": {key}})
	request.Header.Set("Origin", "https://console.shop.example")
	request.Header.Set("Sec-Fetch-Site", "same-origin")
	cookie, err := http.ParseSetCookie(shop.Call(request).Is(http.StatusSeeOther).Header.Get("Set-Cookie"))
	require.NoError(t, err)
	return cookie
}

func TestSessionHoldsOnEveryNodeUntilItsKeyIsChanged(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	admin, reader := sessionOf(t, shop, shoptest.AdminKey), sessionOf(t, shop, shoptest.ReadKey)
	assert.True(t, admin.HttpOnly && admin.Secure && admin.SameSite == http.SameSiteLaxMode, admin)
	assert.NotContains(t, admin.Value, shoptest.AdminKey)

	rotated := shop.On(shop.AddNode("SECKILL_ADMIN_KEY=another-admin-key-of-the-test-shop-0123456789"))
	page := rotated.Call(with(reader, get(""))).Is(http.StatusOK)
	assert.Equal(t, "no-store", page.Header.Get("Cache-Control"))
	assert.Contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'")
	rotated.Call(with(admin, get(""))).Is(http.StatusSeeOther)

	shop.Call(with(&http.Cookie{Name: admin.Name, Value: shoptest.Token("admin")}, get(""))).Is(http.StatusSeeOther)
	shop.Call(shoptest.Request{Path: "/api/v1/admin/promotions", Bearer: admin.Value}).Is(http.StatusUnauthorized)
}

func TestEachKeyHasOnlyItsOwnPower(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	sale := shop.Start(shoptest.Promotion{Units: 5})
	order := shop.Becomes(sale.Wins("mei"), "created")
	reader, payer := sessionOf(t, shop, shoptest.ReadKey), sessionOf(t, shop, shoptest.PaymentKey)

	assert.Contains(t, shop.Call(post(sale.Path("/end"), nil)).Is(http.StatusSeeOther).Header.Get("Location"), "/admin/sign-in")
	shop.Call(get(sale.Path("/orders.csv"))).Is(http.StatusSeeOther)
	assert.Contains(t, string(shop.Call(with(reader, get(sale.Path("/orders.csv")))).Is(http.StatusOK).Body), order.Number)
	assert.NotContains(t, string(shop.Call(with(reader, get(sale.Path("")))).Is(http.StatusOK).Body), "/pause")
	shop.Call(with(reader, post("/orders/"+order.Number+"/cancel", nil))).Is(http.StatusForbidden)
	for _, path := range []string{sale.Path("/end"), sale.Path("/edit"), "/promotions/new", "/orders/" + order.Number + "/reinstate"} {
		shop.Call(with(payer, post(path, nil))).Is(http.StatusForbidden)
	}
	assert.Equal(t, "active", read(sale).Status)

	shop.Call(with(payer, post("/orders/"+order.Number+"/cancel", nil))).Is(http.StatusSeeOther)
	var by string
	require.NoError(t, shop.DB.Get(&by, "SELECT key_name FROM seckill_admin_log WHERE action = 'cancelled'"))
	assert.Equal(t, "payment", by)
}

func TestFormFromAnotherSiteChangesNothing(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	sale, admin := shop.Start(shoptest.Promotion{Units: 5}), sessionOf(t, shop, shoptest.AdminKey)
	for header, value := range map[string]string{"Sec-Fetch-Site": "same-site", "Origin": "https://elsewhere.example"} {
		request := with(admin, post(sale.Path("/end"), nil))
		request.Header.Set(header, value)
		shop.Call(request).Is(http.StatusForbidden)
	}
	shop.Call(with(admin, get(sale.Path("/pause")))).Is(http.StatusOK)
	assert.Equal(t, "active", read(sale).Status)

	away := shop.Call(post("/sign-in?next=//elsewhere.example/", url.Values{"key": {shoptest.AdminKey}}))
	assert.Equal(t, "/admin", away.Header.Get("Location"))
	assert.Contains(t, string(shop.Call(with(admin, get("/nothing"))).Is(http.StatusNotFound).Body), "no such page")
}

func TestGuessesAreLimitedAndRightKeysAreNot(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	var admin *http.Cookie
	for range 15 {
		admin = sessionOf(t, shop, shoptest.AdminKey)
	}
	guess := post("/sign-in", url.Values{"key": {"a guess"}})
	for range 10 {
		shop.Call(guess).Is(http.StatusForbidden)
	}
	rig.Until(t, "even the right key has to wait", func() bool {
		return shop.Call(guess).Status == http.StatusTooManyRequests &&
			shop.Call(post("/sign-in", url.Values{"key": {shoptest.AdminKey}})).Status == http.StatusTooManyRequests
	})
	shop.Call(with(admin, get(""))).Is(http.StatusOK)
}

func TestConsoleMovesWithTheAdminRoutes(t *testing.T) {
	t.Parallel()
	private := rig.FreeAddr(t)
	shop := shoptest.Open(t, shoptest.Options{Env: []string{"SECKILL_ADMIN_LISTEN=" + private}})
	shop.Call(get("/sign-in")).Is(http.StatusNotFound)

	b := newTab(t, device{})
	b.open("http://" + private + "/admin")
	b.sends(fields{"key": "a slip of the hand"})
	b.reads("#key-note", "not one of")
	b.looksRight("console-sign-in")
	b.sends(fields{"key": shoptest.ReadKey + " "})
	b.follows("#language")
	b.reads("footer", "只读密钥")

	b.follows("#sign-out")
	b.open("http://" + private + "/admin")
	b.reads("h1", "登录")
}
