package api_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func TestNodesThatStartTogetherMigrateAndStockOnce(t *testing.T) {
	t.Parallel()
	// They wait for MySQL behind a relay, so that all three meet the empty database together.
	stores := rig.Shared(t)
	relayed, relays := stores.Relayed(t)
	relays.MySQL.Cut()
	shop := shoptest.Prepare(t, shoptest.Options{Stores: stores, Env: []string{"SECKILL_MYSQL_DSN=" + relayed.MySQLDSN}})
	for range 3 {
		shop.Launch()
	}
	shop.Call(shoptest.Request{Path: "/healthz"}).Is(200)
	shop.Call(shoptest.Request{Path: "/readyz"}).Is(503)
	shop.Call(shoptest.Request{Path: "/api/v1/time"}).IsProblem(503, "unavailable")
	relays.MySQL.Restore()
	for _, node := range shop.Nodes {
		node.WaitReady()
	}

	var repeated int
	require.NoError(t, shop.DB.Get(&repeated, "SELECT COUNT(*) - COUNT(DISTINCT version_id) FROM seckill_migration"))
	assert.Zero(t, repeated)
	assert.Zero(t, shop.Run("migrate").Code)

	sale := insert(t, shop, "+00:00", "3, 5, "+forAnHour)
	stockings := func() (count int) {
		for _, node := range shop.Nodes {
			count += strings.Count(node.Log(), "stocked a sale")
		}
		return count
	}
	sale.On(shop.Nodes[1]).EventuallyWins("mei")
	rig.Until(t, "the stocking is logged", func() bool { return stockings() > 0 })
	shop.Nodes[2].Restart()
	assert.Equal(t, 3, sale.On(shop.Nodes[2]).SellsOut().Rows)
	assert.Equal(t, 1, stockings())

	assert.Contains(t, shop.Run("audit", fmt.Sprint(sale.ID)).Stdout, "Balanced")
	shop.DB.MustExec("DELETE FROM seckill_order WHERE user_id = 'mei'")
	assert.NotZero(t, shop.Run("audit", fmt.Sprint(sale.ID)).Code)
}

func TestRolesRunOnNodesOfTheirOwn(t *testing.T) {
	shop := ownShop(t, "SECKILL_ROLES=web")
	sale := insert(t, shop, "+00:00", "1, 5, "+forAnHour)
	require.NoError(t, update(shop, sale, "pay_within_seconds = 1"))
	assert.Equal(t, "scheduled", look(sale).Status, "it has started, but nobody has stocked it")

	for _, role := range []string{"scheduler", "writer"} {
		shop.On(shop.AddNode("SECKILL_ROLES="+role)).Admin(get, "/promotions", "").IsProblem(404, "not_found")
	}
	sale.Becomes("active")
	shop.Becomes(sale.Wins("mei"), "expired")
	sale.EventuallyWins("omar")
	for _, node := range shop.Nodes[1:] {
		node.Stop()
	}
}

func TestSIGTERMFinishesTheAnswersInFlight(t *testing.T) {
	shop := ownShop(t, "SECKILL_ROLES=web")
	node, sale := shop.Nodes[0], shop.Start(shoptest.Promotion{Units: 2})
	held := later(t, shop, waitingFor(sale.Wins("mei"), 30))
	shop.Call(waitingFor(sale.Repeats("mei"), 1)).Is(200) // The other poll has arrived by the end of this one.

	// "100 Continue" says that the node is inside the grab, waiting for its body.
	conn, err := net.Dial("tcp", node.Addr)
	require.NoError(t, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "POST /api/v1%s HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n",
		sale.Path("/grab"), shoptest.Token("omar"))
	require.NoError(t, err)
	replies := bufio.NewReader(conn)
	status := func() int {
		response, err := http.ReadResponse(replies, nil)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.StatusCode
	}
	require.Equal(t, 100, status())

	node.Signal(syscall.SIGTERM)
	assert.Equal(t, "queued", orderIn(held()).Status, "a wait is cut short, and answered")
	_, err = fmt.Fprint(conn, "{}")
	require.NoError(t, err)
	assert.Equal(t, 202, status())
	rig.Until(t, "the node stops", func() bool { return !node.Running() })
	assert.Contains(t, node.Log(), "msg=stopping")

	sale = sale.On(shop.AddNode("SECKILL_ROLES=web,writer"))
	rig.Until(t, "both wins are stored", func() bool { return sale.Judge().Rows == 2 })
	sale.Repeats("omar")
	sale.Balances()
}

func TestWrongSettingStopsStartUpWithItsNameAndNoSecret(t *testing.T) {
	t.Parallel()
	stores := rig.Shared(t)
	const secret = "hunter2"
	longSecret := strings.Repeat(secret, 5)
	sound := append(stores.Env(), "SECKILL_ADMIN_KEY="+shoptest.AdminKey, "SECKILL_JWT_SECRET="+shoptest.JWTSecret, "SECKILL_LISTEN="+rig.FreeAddr(t))
	stops := func(name string, env []string, args ...string) {
		exit := rig.Run(t, slices.Concat(sound, env), append([]string{"serve"}, args...)...)
		assert.NotZero(t, exit.Code, name)
		assert.Contains(t, exit.Stderr, name)
		for _, hidden := range []string{secret, shoptest.AdminKey, shoptest.JWTSecret} {
			assert.NotContains(t, exit.Stdout+exit.Stderr, hidden, name)
		}
	}

	_, mysqlAddress, _ := strings.Cut(stores.MySQLDSN, "@")
	for name, values := range map[string][]string{
		"ADMIN_KEY":    {"", secret},
		"JWT_SECRET":   {"", secret},
		"READ_KEY":     {shoptest.AdminKey},
		"JWKS_URL":     {"id.example/keys"},
		"MYSQL_DSN":    {"mysql://shop:" + secret + "@127.0.0.1/shop", "shop:" + secret + "@" + mysqlAddress},
		"REDIS_URL":    {"", "redis://:" + secret + "@127.0.0.1:port", ":" + secret + "@127.0.0.1"},
		"NATS_URL":     {"nats://shop:" + secret + "@127.0.0.1:port"},
		"LISTEN":       {"8080"},
		"ROLES":        {"web,worker"},
		"CURRENCY":     {"RMB"},
		"CORS_ORIGINS": {"*"},
		"SCAN_EVERY":   {"5"},
		"MYSQL_POOL":   {"shop:" + secret + "@" + mysqlAddress},
		"DEMO":         {"true"},
	} {
		for _, value := range values {
			stops("SECKILL_"+name, []string{"SECKILL_" + name + "=" + value})
		}
	}
	stops("--admin-key", nil, "--admin-key", "-"+longSecret)
	stops("--admin-kye", nil, "--admin-kye="+longSecret)
	stops("unexpected argument", nil, "--admin-key=", longSecret)
}

func TestEmptyVariablesTakeTheirDefaults(t *testing.T) {
	var empty []string
	for name := range strings.FieldsSeq("ADMIN_LISTEN ROLES CURRENCY PAYMENT_KEY JWKS_URL JWT_USER_CLAIM CORS_ORIGINS DEMO WRITERS SCAN_EVERY LOG_LEVEL LOG_FORMAT") {
		empty = append(empty, "SECKILL_"+name+"=")
	}
	shop := ownShop(t, empty...)
	order := shop.Becomes(shop.Start(shoptest.Promotion{Units: 1}).Wins("mei"), "created")
	assert.Equal(t, "CNY", order.Currency)
	shop.Call(shoptest.Request{Path: "/api/v1/admin/orders"}).IsProblem(401, "unauthorized")
}
