package operate_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/suite/shoptest"
)

func TestTheLogHasNoLineForAGrabAndNoSecret(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{Relayed: true, Env: []string{"SECKILL_LOG_FORMAT=json", "SECKILL_LOG_LEVEL=debug"}})
	node, sale := shop.Nodes[0], shop.Start(shoptest.Promotion{Units: 60})
	sale.Rush(shoptest.Crowd{Shoppers: 50, Clicks: 2}).Wait()
	shop.Pays(sale.Wins("mei"))
	for range 50 {
		shop.Call(shoptest.Request{Method: http.MethodPost, Path: "/api/v1" + sale.Path("/grab"), Bearer: shoptest.Token("omar") + "A"}).Is(http.StatusUnauthorized)
		shop.Call(shoptest.Request{Path: "/api/v1/admin/orders", Bearer: shoptest.AdminKey + "A"}).Is(http.StatusUnauthorized)
	}
	node.Relays.Redis.Cut()
	rush := sale.Rush(shoptest.Crowd{Shoppers: 50, AtOnce: 50})
	rush.Hears(50, "unavailable")
	node.Relays.Redis.Restore()
	rush.Wait()
	node.Stop()

	log := node.Log()
	assert.Contains(t, log, "requests are answered with 503")
	assert.Less(t, strings.Count(log, "\n"), 40, "at least 40 each of wins, repeats, losses, bad tokens, bad keys and 503s were answered")
	for line := range strings.Lines(log) {
		var entry struct{ Time, Level, Msg string }
		require.NoError(t, json.Unmarshal([]byte(line), &entry), line)
		assert.NotContains(t, []string{entry.Time, entry.Level, entry.Msg}, "", line)
	}
	tokenHeader, _, _ := strings.Cut(shoptest.Token("mei"), ".")
	for _, secret := range []string{tokenHeader, shoptest.AdminKey, shoptest.PaymentKey, shoptest.ReadKey, shoptest.JWTSecret, "shopper-"} {
		assert.NotContains(t, log, secret)
	}
}
