package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"seckill/internal/suite/shoptest"
)

// kettle is a promotion with everything that a page can show.
func kettle(t *testing.T, units int) shoptest.Promotion {
	site := httptest.NewServer(http.FileServer(http.Dir("testdata")))
	t.Cleanup(site.Close)
	return shoptest.Promotion{
		Units: units, Title: "Pour-over kettle, 0.9 L", Price: "39.90", OriginalPrice: "89.00", Currency: "USD",
		Description: "Enamelled steel, a walnut handle and a slow, steady pour. Holds its heat to the degree for an hour.",
		ImageURL:    site.URL + "/kettle.svg", ProductURL: site.URL + "/", CheckoutURL: site.URL + "/?order={order_number}",
	}
}

func salePath(sale *shoptest.Sale) string { return fmt.Sprint("/p/", sale.ID) }

// arrives opens a sale's page as a shopper who comes from the shop's login.
func arrives(t *testing.T, d device, shop *shoptest.Shop, sale *shoptest.Sale, user string) *tab {
	t.Helper()
	b := newTab(t, d)
	b.open(shop.URL() + salePath(sale) + "#token=" + shoptest.Token(user))
	return b
}

// sees waits for a state of the sale page, and looks at it in both languages.
func (b *tab) sees(state, english, chinese string) {
	b.t.Helper()
	b.reaches(state)
	for _, headline := range []string{english, chinese} {
		b.reads("#headline", headline)
		b.looksRight("sale-" + state)
		b.peek("document.getElementById('language').click()")
	}
}

func (b *tab) reaches(state string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.getElementById('panel').dataset.state == %q", state))
}

// returns is a shopper coming back to the tab, which spares a test the wait for the page's next look.
func (b *tab) returns() { b.peek("document.dispatchEvent(new Event('visibilitychange'))") }

// wins clicks the button once it is awake, and returns the number that the page then shows.
func (b *tab) wins() string {
	b.t.Helper()
	b.reaches("open")
	b.click("#grab")
	b.reaches("won")
	return b.text("#number")
}
