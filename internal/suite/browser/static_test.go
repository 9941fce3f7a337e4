package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/suite/shoptest"
)

func TestPageIsSmallTheSameForAllAndNeedsNoStore(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{Nodes: 2, Relayed: true})
	promotion := kettle(t, 5)
	promotion.Title, promotion.Description = strings.Repeat("壶", 200), strings.Repeat("茶", 2000) // as long as they can be
	sale := shop.Start(promotion)
	page := shop.Call(shoptest.Request{Path: salePath(sale)}).Is(http.StatusOK)
	assert.Less(t, len(page.Body), 30_000)
	for _, text := range []string{promotion.Title, promotion.Description, promotion.ImageURL, "$39.90", "$89.00"} {
		assert.Contains(t, string(page.Body), text)
	}
	assert.Contains(t, page.Header.Get("Cache-Control"), "public")

	sale.Wins("mei")
	other := shop.On(shop.Nodes[1]).Call(shoptest.Request{
		Path: salePath(sale), Bearer: shoptest.Token("mei"),
		Header: http.Header{"Accept-Language": {"zh-CN"}, "Accept-Encoding": {"identity"}},
	})
	assert.Equal(t, string(page.Body), string(other.Body))

	revisit := shoptest.Request{Path: salePath(sale), Header: http.Header{"If-None-Match": {other.Header.Get("ETag")}}}
	shop.Call(revisit).Is(http.StatusNotModified)
	sale.Admin(http.MethodPatch, "", `{"current_price": "29.90"}`).Is(http.StatusOK)

	shop.Nodes[0].Relays.MySQL.Cut()
	shop.Nodes[0].Relays.Redis.Cut()
	assert.Contains(t, string(shop.Call(revisit).Is(http.StatusOK).Body), "$29.90")
	assert.Contains(t, string(shop.Call(shoptest.Request{Path: "/"}).Is(http.StatusOK).Body), "$29.90")
}

func TestHiddenSaleHasNoPageAndOnlyADemoHasGuests(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	tomorrow := time.Now().Add(24 * time.Hour)
	sale := shop.Create(shoptest.Promotion{Units: 5, Title: "A secret", Start: tomorrow, VisibleFrom: tomorrow.Add(-time.Hour)})

	hidden := shop.Call(shoptest.Request{Path: salePath(sale)}).Is(http.StatusNotFound)
	assert.Equal(t, shop.Call(shoptest.Request{Path: "/p/999"}).Body, hidden.Body)
	assert.NotContains(t, string(shop.Call(shoptest.Request{Path: "/"}).Is(http.StatusOK).Body), "A secret")
	exit := shop.Run("page", fmt.Sprint(sale.ID), "--out", t.TempDir())
	assert.NotZero(t, exit.Code)
	assert.Contains(t, exit.Stderr, "hidden until")

	shop.Call(shoptest.Request{Method: http.MethodPost, Path: "/guest"}).Is(http.StatusNotFound)
}

func TestListGoesOnToTheOlderSales(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	for range 13 {
		shop.Create(shoptest.Promotion{Units: 1, Start: time.Now().Add(time.Hour)})
	}
	b := newTab(t, device{})
	b.open(shop.URL())
	b.click("[href*=after]")
	b.reads("#sale-1", "Opens")
}

func TestOldCopyOnAnotherOriginShowsThePresentSale(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	cdn := httptest.NewServer(http.FileServer(http.Dir(folder)))
	t.Cleanup(cdn.Close)
	shop := shoptest.Open(t, shoptest.Options{Env: []string{"SECKILL_CORS_ORIGINS=" + cdn.URL}})
	promotion := kettle(t, 5)
	promotion.Start = time.Now().Add(time.Hour)
	sale := shop.Create(promotion)

	exit := shop.Run("page", fmt.Sprint(sale.ID), "--out", filepath.Join(folder, "kettle"), "--api-url", shop.URL())
	require.Zero(t, exit.Code, exit.Stderr)
	written, err := os.ReadFile(strings.TrimSpace(exit.Stdout))
	require.NoError(t, err)
	assert.Contains(t, string(written), "$39.90")

	sale.Admin(http.MethodPatch, "", `{"current_price": "29.90", "title": "A better kettle", "start_time": "2020-01-01T00:00:00Z"}`).Is(http.StatusOK)
	sale.Becomes("active")
	b := newTab(t, device{})
	b.open(cdn.URL + "/kettle/#token=" + shoptest.Token("mei"))
	b.reads("#price", "$29.90")
	b.reads("h1", "A better kettle")
	assert.Equal(t, b.wins(), sale.Repeats("mei").Number)
	sale.Balances()
}
