// Package demo_test follows a newcomer through `seckill serve --demo`, on the real
// binary and its local stores.
package demo_test

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/local"
	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestThePrintedLinesWorkWhenPasted(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "my data")
	env := []string{"SECKILL_DATA_DIR=" + dir}
	node := rig.StartNode(t, env, "--demo")
	node.WaitReady()

	first := paste(t, node)
	assert.Equal(t, "active", first.promotion.Status)
	require.NotEmpty(t, first.order.Number)
	require.Len(t, first.list.Orders, 1)
	assert.Equal(t, first.order.Number, first.list.Orders[0].Number)
	assert.True(t, first.audit.Balanced)

	second := rig.Run(t, append(env, "SECKILL_LISTEN="+rig.FreeAddr(t)), "serve", "--demo")
	assert.NotZero(t, second.Code)
	assert.Contains(t, second.Stderr, "another seckill is running")

	// The other commands find the running copy's secrets and stores by themselves.
	token := strings.TrimSpace(rig.Run(t, env, "token", first.order.UserID).Stdout)
	poll, err := shoptest.Send(t.Context(), t, node.URL, shoptest.Request{Path: "/api/v1/orders/" + first.order.Number + "?wait=5", Bearer: token})
	require.NoError(t, err)
	assert.Equal(t, "created", shoptest.Decode[shoptest.Order](poll.Is(http.StatusOK)).Status)
	audit := rig.Run(t, env, "audit", "1")
	assert.Zero(t, audit.Code, audit.Stderr)

	node.Stop()
	assert.False(t, local.Running(dir))
	assert.NotContains(t, node.Log(), "did not stop cleanly")

	node.Restart()
	rig.Until(t, "the sale is open again", func() bool { return paste(t, node).order.Number != "" })
	assert.Equal(t, first.order.Number, paste(t, node).order.Number, "the same sale, and the same order")
	node.Stop()
}

func TestKillInMidSaleLosesNoWin(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shop := openLocalShop(t, dir)
	sale := shop.Start(shoptest.Promotion{Units: 400})

	rush := sale.Rush(shoptest.Crowd{Clicks: 2, Gap: 20 * time.Millisecond})
	rush.Hears(40, shoptest.Won)
	shop.Nodes[0].Kill()
	require.Less(t, sale.Winners(), 400, "the kill came too late to test anything")
	shop.Nodes[0].Restart()
	rush.Hears(1, "sold_out")
	rush.Stop()

	assert.Equal(t, 400, sale.SellsOut().Rows)
	assert.Equal(t, 400, sale.Winners())
	shop.Nodes[0].Stop()
}

// openLocalShop is a shop whose one node runs its own stores in dir.
func openLocalShop(t *testing.T, dir string) *shoptest.Shop {
	t.Helper()
	node := rig.StartNode(t, []string{
		"SECKILL_DATA_DIR=" + dir, "SECKILL_ADMIN_KEY=" + shoptest.AdminKey, "SECKILL_JWT_SECRET=" + shoptest.JWTSecret,
	}, "--demo")
	node.WaitReady()
	access, err := local.Attach(dir)
	require.NoError(t, err)
	return shoptest.Around(t, node, rig.Stores{MySQLDSN: access.MySQLDSN, RedisURL: access.RedisURL})
}

// answers are what the banner's curl lines print, in their order.
type answers struct {
	promotion struct{ Status string }
	order     struct {
		Number string `json:"order_number"`
		UserID string `json:"user_id"`
	}
	list  struct{ Orders []shoptest.Order }
	audit struct{ Balanced bool }
}

var shellLines = regexp.MustCompile(`(?m)^  (curl |\w+=).*\n`)

// paste gives the lines of the node's latest banner to a shell.
func paste(t *testing.T, node *rig.Node) answers {
	t.Helper()
	banners := strings.Split(node.Log(), "seckill is running.")
	script := strings.Join(shellLines.FindAllString(banners[len(banners)-1], -1), "")
	shell := exec.CommandContext(t.Context(), "sh", "-ec", script)
	shell.Env = append(shell.Environ(), "no_proxy=*")
	output, err := shell.Output()
	require.NoError(t, err, script)

	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	require.Len(t, lines, 4, "each answer has a line of its own")
	var got answers
	require.NoError(t, json.Unmarshal([]byte(lines[0]), &got.promotion))
	require.NoError(t, json.Unmarshal([]byte(lines[1]), &got.order))
	require.NoError(t, json.Unmarshal([]byte(lines[2]), &got.list))
	require.NoError(t, json.Unmarshal([]byte(lines[3]), &got.audit))
	return got
}
