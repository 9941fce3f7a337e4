// These are stories of the HTTP interface, on the real binary. Every answer in them is
// also held to /openapi.yaml.
package api_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

const (
	get    = http.MethodGet
	post   = http.MethodPost
	patch  = http.MethodPatch
	remove = http.MethodDelete
)

func TestMain(m *testing.M) {
	shoptest.Observe = holdToDescription
	rig.MainWith(m, 6)
}

var twoNodes = rig.Lasting(func(tb testing.TB) *shoptest.Shop { return shoptest.Open(tb, shoptest.Options{Nodes: 2}) })

// sharedShop has two nodes, and other stories' promotions in it.
func sharedShop(t *testing.T) *shoptest.Shop {
	t.Parallel()
	return twoNodes(t).For(t)
}

// ownShop is for a story that changes settings or nodes, or reads a whole listing.
func ownShop(t *testing.T, env ...string) *shoptest.Shop {
	t.Parallel()
	return shoptest.Open(t, shoptest.Options{Env: env})
}

// A promotion is one as an admin sees it.
type promotion struct {
	ID          int64
	Status      string
	Title       string
	GoodsID     string `json:"goods_id"`
	Units       int    `json:"ps_count"`
	Remaining   int
	Price       string `json:"current_price"`
	Currency    string
	Start       time.Time `json:"start_time"`
	End         time.Time `json:"end_time"`
	MaxQuantity int       `json:"max_quantity"`
	PayWithin   int       `json:"pay_within_seconds"`
	Problem     string
	Orders      map[string]int
}

func look(sale *shoptest.Sale) promotion { return steer(sale, get, "", "") }

// steer requires that an admin's call on a sale works, and returns the promotion.
func steer(sale *shoptest.Sale, method, rest, body string) promotion {
	return shoptest.Decode[promotion](sale.Admin(method, rest, body).Is(200))
}

// handle is an admin's call on an order, such as "refund".
func handle(shop *shoptest.Shop, order shoptest.Order, action, body string) shoptest.Answer {
	return shop.Admin(post, "/orders/"+order.Number+"/"+action, body)
}

func orderIn(answer shoptest.Answer) shoptest.Order {
	return shoptest.Decode[shoptest.Order](answer.Is(200))
}

func grabWith(shop *shoptest.Shop, sale *shoptest.Sale, token, body string) shoptest.Answer {
	return shop.Call(shoptest.Request{Method: post, Path: "/api/v1" + sale.Path("/grab"), Bearer: token, Body: body})
}

// blames requires a refusal that names a field, in its detail too.
func blames(t *testing.T, answer shoptest.Answer, status int, code, field string) {
	t.Helper()
	refusal := shoptest.Decode[struct{ Field string }](answer.IsProblem(status, code))
	assert.Equal(t, field, refusal.Field, "the answer was %s", answer)
	assert.Contains(t, answer.Detail, field)
}

// list reads one page of a listing, whose rows are under the given name.
func list[Row any](t *testing.T, answer shoptest.Answer, name string) (rows []Row, next string) {
	t.Helper()
	page := shoptest.Decode[map[string]json.RawMessage](answer.Is(200))
	require.NoError(t, json.Unmarshal(page[name], &rows))
	if cursor, more := page["next_cursor"]; more {
		require.NoError(t, json.Unmarshal(cursor, &next))
	}
	return rows, next
}

// listAll follows an admin listing's cursors to its end. The path has a query already.
func listAll[Row any](t *testing.T, shop *shoptest.Shop, path, name string) (all []Row) {
	t.Helper()
	for after := ""; ; {
		rows, next := list[Row](t, shop.Admin(get, path+"&after="+url.QueryEscape(after), ""), name)
		if all, after = append(all, rows...), next; next == "" || len(rows) == 0 {
			return all
		}
	}
}

func numbers(orders ...shoptest.Order) []string {
	found := make([]string, len(orders))
	for i, order := range orders {
		found[i] = order.Number
	}
	return found
}

// in is a moment from now, as precise as the API keeps it.
func in(d time.Duration) time.Time { return time.Now().Add(d).Truncate(time.Millisecond).UTC() }

func spell(moment time.Time) string { return moment.Format(time.RFC3339Nano) }

func payBy(deadline time.Time) string { return `{"pay_by": "` + spell(deadline) + `"}` }
