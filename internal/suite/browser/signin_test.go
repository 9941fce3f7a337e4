package browser

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

// shopWithLogin has a login system that knows everybody as mei, and counts its visits.
func shopWithLogin(t *testing.T, lifetime time.Duration) (*shoptest.Shop, *atomic.Int32) {
	var visits atomic.Int32
	login := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visits.Add(1)
		http.Redirect(w, r, r.URL.Query().Get("next")+"#token="+tokenFor(lifetime), http.StatusFound)
	}))
	t.Cleanup(login.Close)
	return shoptest.Open(t, shoptest.Options{Env: []string{"SECKILL_LOGIN_URL=" + login.URL + "/?next={return_to}"}}), &visits
}

func tokenFor(lifetime time.Duration) string {
	return shoptest.Sign(jwt.MapClaims{"sub": "mei", "exp": time.Now().Add(lifetime).Unix()})
}

func TestSignedOutShopperGoesToTheLoginAndComesBack(t *testing.T) {
	t.Parallel()
	shop, _ := shopWithLogin(t, time.Hour)
	sale := shop.Start(kettle(t, 5))
	b, address := newTab(t, device{}), shop.URL()+salePath(sale)+"?from=mail&week=2"
	b.open(address + "#token=" + tokenFor(-time.Minute))
	b.sees("signed_out", "Sign in to take part", "登录后参与")

	b.click("#login")
	assert.Equal(t, b.wins(), sale.Repeats("mei").Number)
	assert.Equal(t, address, b.peek("location.href"))

	b.click("#account")
	b.reaches("signed_out")
	assert.NotContains(t, b.text("body"), sale.Repeats("mei").Number)
}

func TestTokenThatWouldRunOutIsRenewedAheadOfTheStart(t *testing.T) {
	t.Parallel()
	for name, lifetime := range map[string]time.Duration{"for a lasting one": time.Hour, "in vain": time.Minute} {
		t.Run(name, func(t *testing.T) {
			shop, visits := shopWithLogin(t, lifetime)
			sale := shop.Create(shoptest.Promotion{Units: 5, Start: time.Now().Add(4 * time.Minute)})
			b, short := newTab(t, device{}), tokenFor(2*time.Minute)
			b.open(shop.URL() + salePath(sale) + "#token=" + short)
			b.until("sessionStorage['seckill.token'] != '" + short + "'")
			b.reaches("not_started")

			b.do(chromedp.Reload())
			b.reaches("not_started")
			assert.EqualValues(t, 1, visits.Load(), "the page must not run in circles")
		})
	}
}

func TestGuestOfADemoSignsInWithOneClick(t *testing.T) {
	t.Parallel()
	node := rig.StartNode(t, nil, "--demo")
	t.Cleanup(node.Stop)
	node.WaitReady()
	b := newTab(t, device{})
	b.open(node.URL + "/p/1")
	b.click("#guest")
	assert.NotEmpty(t, b.wins())
	b.looksRight("sale-demo")

	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, node.URL+"/guest", nil)
	require.NoError(t, err)
	request.Host = "shop.example"
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusForbidden, response.StatusCode, "a proxy must not open the demo to the world")
}
