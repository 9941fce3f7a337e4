package browser

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/internal/suite/shoptest"
)

// signsIn opens a page of the console as an admin who has to give the key first.
func signsIn(t *testing.T, d device, shop *shoptest.Shop, path string) *tab {
	t.Helper()
	b := newTab(t, d)
	b.open(shop.URL() + "/admin" + path)
	b.sends(fields{"key": shoptest.AdminKey})
	b.until("document.querySelector('nav')")
	return b
}

type fields map[string]string

// sends fills in a form, and waits for the page that answers it.
func (b *tab) sends(typed fields) {
	b.t.Helper()
	b.until("document.getElementById('send')")
	for name, value := range typed {
		require.Equal(b.t, value, b.peek(fmt.Sprintf("document.getElementById(%q).value = %q", name, value)))
	}
	b.follows("#send")
}

// follows clicks something that leads to another page.
func (b *tab) follows(selector string) {
	b.t.Helper()
	b.until("window.stayed = true")
	b.click(selector)
	b.until("!window.stayed")
}

// does presses an action's button, and answers the page that asks about it.
func (b *tab) does(action string, typed fields) {
	b.t.Helper()
	b.follows("#" + action)
	b.looksRight("console-" + action)
	b.sends(typed)
}

func (b *tab) value(name string) string {
	return b.peek(fmt.Sprintf("document.getElementById(%q).value", name))
}

// promotion is what the API says of a sale.
type promotion struct {
	Title, Description, Status string
	Price                      string `json:"current_price"`
	Start                      string `json:"start_time"`
	Count                      int    `json:"ps_count"`
	CheckoutURL                string `json:"checkout_url"`
}

func read(sale *shoptest.Sale) promotion {
	return shoptest.Decode[promotion](sale.Admin("GET", "", ""))
}
