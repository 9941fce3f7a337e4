package api_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"seckill/internal/suite/shoptest"
)

// kettle is a sound promotion, but for the given fields, each spelt as it goes on the wire.
// An empty spelling leaves the field out.
func kettle(changes map[string]string) string {
	fields := map[string]string{
		"goods_id": `"SKU-1"`, "title": `"水壶"`, "ps_count": "100", "current_price": `"19.90"`,
		"start_time": `"2037-03-01T20:00:00+08:00"`, "end_time": `"2037-03-01T21:00:00+08:00"`,
	}
	maps.Copy(fields, changes)
	var members []string
	for name, value := range fields {
		if value != "" {
			members = append(members, fmt.Sprintf("%q: %s", name, value))
		}
	}
	return "{" + strings.Join(members, ",\r\n") + "}"
}

func long(bytes int) string { return `"` + strings.Repeat("x", bytes) + `"` }

func TestBadInputNamesItsFieldAndChangesNothing(t *testing.T) {
	shop := ownShop(t)
	for field, spellings := range map[string][]string{
		"goods_id":            {"", "null", `" "`, `["a"]`, long(129), `"a\nb"`, "SKU-1"},
		"ps_count":            {"", "0", "-1", "1.5", "1,000", `"1,000"`, "1.000", "10000001", "99999999999999999999", "true", "010"},
		"current_price":       {"", "null", "19.999", `"19.999"`, "19,90", `"19,90"`, `"¥19.90"`, "-1", `""`, "1e99", "NaN", "19.90 EUR", `"1", "current_price": "2"`},
		"original_price":      {"59.001", `"free"`},
		"currency":            {`"RMB"`, "156"},
		"start_time":          {"", "null", `"2037-03-01T20:00:00"`, `"2037-03-01 20:00"`, `"01/03/2037"`, `"2037-02-30T20:00:00Z"`, "2119521600"},
		"end_time":            {"", "null", `"2037-03-01T19:00:00+08:00"`, `"2037-03-01T12:00:00Z"`, `"2020-01-01T00:00:00Z"`, `"2038-02-01T00:00:00Z"`, `"9999-12-31T23:59:59-08:00"`},
		"visible_from":        {`"2037-03-02T00:00:00Z"`},
		"title":               {long(201), "7", "'Kettle'", "\"\xcb\xae\xba\xf8\""},
		"description":         {long(2001)},
		"image_url":           {`"javascript:alert(1)"`, `" JavaScript://shop.example/%0aalert(1)"`, `"data:image/png;base64,AAAA"`},
		"product_url":         {`"shop.example/kettle"`, `"//shop.example"`},
		"checkout_url":        {`"/pay/{order_number}"`},
		"max_quantity":        {"0", "10001"},
		"pay_within_seconds":  {"-1", `"15m"`},
		"required_claim":      {`"gold"`, `"tier="`},
		"max_wins_per_second": {"-1"},
		"psCount":             {"100"},
	} {
		for _, spelling := range spellings {
			t.Run(field, func(t *testing.T) {
				t.Logf("sent %.40s", spelling)
				blames(t, shop.For(t).Admin(post, "/promotions", kettle(map[string]string{field: spelling})), 422, "invalid", field)
			})
		}
	}
	for _, body := range []string{"[]", `"kettle"`, "goods_id=SKU-1&ps_count=1", kettle(nil) + kettle(nil), "{", "{}", ""} {
		shop.Admin(post, "/promotions", body).IsProblem(422, "invalid")
	}
	assert.Contains(t, shop.Admin(post, "/promotions", `{"current_price": 19,90}`).Detail, "without a comma")
	assert.Empty(t, listAll[promotion](t, shop, "/promotions?", "promotions"))
}

func TestOrdinarySpellingsMeanTheSame(t *testing.T) {
	shop := sharedShop(t)
	create := func(body, contentType string) promotion {
		call := shoptest.AsAdmin(post, "/promotions", body)
		call.Header = http.Header{"Content-Type": strings.Fields(contentType)}
		made := shoptest.Decode[promotion](shop.Call(call).Is(201))
		made.ID = 0
		return made
	}
	plain := create(kettle(nil), "application/json")
	assert.Equal(t, "2037-03-01T12:00:00Z", spell(plain.Start))
	assert.Equal(t, []any{"水壶", 100, "19.90", "CNY"}, []any{plain.Title, plain.Units, plain.Price, plain.Currency})

	for field, spellings := range map[string][]string{
		"current_price":  {"19.9", "19.90", `"19.9000"`, `" 19.90 "`, "1.99e1"},
		"ps_count":       {`"100"`, "100.0"},
		"start_time":     {`"2037-03-01 20:00:00+08:00"`, `"2037-03-01t12:00:00.000z"`, `"2037-03-01 20:00 +0800"`, `"2037-03-01 12:00:00 UTC"`},
		"currency":       {`"cny"`, "null"},
		"original_price": {"null"},
		"max_quantity":   {"null"},
		"image_url":      {`""`, "null"},
	} {
		for _, spelling := range spellings {
			assert.Equal(t, plain, create(kettle(map[string]string{field: spelling}), "application/json"), spelling)
		}
	}
	fromPowerShell, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(kettle(nil))
	require.NoError(t, err)
	assert.Equal(t, plain, create(fromPowerShell, "text/plain"))
	assert.Equal(t, plain, create("\uFEFF"+kettle(nil)+"\r\n", ""))
	assert.Equal(t, plain, create(kettle(nil), "application/x-www-form-urlencoded"), "as curl -d sends it")
	assert.Equal(t, "90071992547409931", create(kettle(map[string]string{"goods_id": "90071992547409931"}), "").GoodsID)
}

func TestMoneyHasItsCurrencysOwnDecimals(t *testing.T) {
	shop := ownShop(t, "SECKILL_CURRENCY=jpy")
	for _, price := range [][3]string{{"", "1990.0", "1990"}, {"KWD", "1.5", "1.500"}, {"USD", "9999999999.99", "9999999999.99"}, {"EUR", "0", "0.00"}} {
		order := shop.Start(shoptest.Promotion{Units: 1, Currency: price[0], Price: price[1]}).Wins("mei")
		assert.Equal(t, price[2], shop.Pays(order).TotalAmount)
	}
	blames(t, shop.Admin(post, "/promotions", kettle(nil)), 422, "invalid", "current_price")
}

func TestLimitsAreReachedAndNotPassed(t *testing.T) {
	shop := sharedShop(t)
	padded := func(bytes int) string {
		body := kettle(map[string]string{"ps_count": "10000000"})
		return body + strings.Repeat(" ", bytes-len(body))
	}
	shop.Admin(post, "/promotions", padded(64<<10)).Is(201)
	assert.Contains(t, shop.Admin(post, "/promotions", padded(64<<10+1)).IsProblem(413, "too_large").Detail, "64 KiB")

	sale := shop.Start(shoptest.Promotion{Units: 9})
	assert.WithinDuration(t, time.Now(), look(sale).Start, time.Minute)
	grabWith(shop, sale, shoptest.Token("mei"), padded(64<<10+1)).IsProblem(413, "too_large")
	blames(t, grabWith(shop, sale, shoptest.Token("mei"), `{"user_id": "omar"}`), 422, "invalid", "user_id")
	blames(t, grabWith(shop, sale, shoptest.Token("mei"), `{"quantity": 9223372036854775807}`), 422, "invalid", "quantity")
	assert.Contains(t, sale.Refuses(strings.Repeat("é", 64)+"x", "unauthorized").Detail, "128 bytes")
	grabWith(shop, sale, member("mei", map[string]any{"groups": strings.Repeat("x", 5900)}), "").Is(202)
	assert.Contains(t, grabWith(shop, sale, member("mei", map[string]any{"groups": strings.Repeat("x", 6200)}), "").Is(401).Detail, "8 KiB")
	assert.Contains(t, grabWith(shop, sale, strings.Repeat("x", 1<<20), "").IsProblem(431, "too_large").Detail, "16 KiB")
	shop.Admin(post, "/promotions", padded(16<<20)).IsProblem(413, "too_large")

	for _, listing := range []string{"/promotions", "/orders", "/payments", "/changes", "/log"} {
		shop.Admin(get, listing+"?limit=1000", "").Is(200)
		for field, query := range map[string]string{"limit": "limit=1001", "after": "after=kettle", "page": "page=2"} {
			blames(t, shop.Admin(get, listing+"?"+query, ""), 422, "invalid", field)
		}
	}
	shop.Admin(get, "/orders?user_id=100%", "").IsProblem(400, "malformed")
	for _, id := range []string{"0", "-1", "kettle", "99999999999999999999"} {
		shop.Admin(get, "/promotions/"+id, "").IsProblem(404, "not_found")
	}
}
