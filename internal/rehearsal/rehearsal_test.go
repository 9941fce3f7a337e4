package rehearsal_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

type report struct {
	Passed       bool
	Wrong        []string
	Winners      int
	Wins         float64 `json:"wins_per_second"`
	Stored       float64 `json:"stored_per_second"`
	Grabs, Polls struct {
		Outcomes map[string]int
		P50      float64 `json:"p50_ms"`
		Max      float64 `json:"max_ms"`
	}
	Audit struct{ Balanced bool }
}

func reportOf(t *testing.T, exit rig.Exit) (r report) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(exit.Stdout), &r), exit.Stderr)
	return r
}

func TestARehearsalSellsOutBesideARealSaleAndLeavesNothing(t *testing.T) {
	stage := newStage(t)
	shop := shoptest.Open(t, shoptest.Options{Stores: stage.Stores})
	sale := shop.Start(shoptest.Promotion{Units: 3})
	shop.Becomes(sale.Wins("shopper-1"), "created")
	var hooks atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hooks.Add(1) }))
	defer receiver.Close()
	before, feed := stage.contents(), shop.Admin(http.MethodGet, "/changes", "").Body

	// Each of these would show, or stop the rehearsal, if its node inherited it.
	exit := rig.Run(t, stage.env(
		"SECKILL_WEBHOOK_URL="+receiver.URL, "SECKILL_WEBHOOK_SECRET=whsec_"+strings.Repeat("A", 32),
		"SECKILL_ADMIN_LISTEN="+shop.Nodes[0].Addr, "SECKILL_ROLES=writer", "SECKILL_JWT_ISSUER=shop",
	), "rehearse", "--shoppers=300", "--units=40", "--at-once=16", "--json")

	require.Zero(t, exit.Code, exit.Stderr)
	got := reportOf(t, exit)
	assert.True(t, got.Passed && got.Audit.Balanced)
	assert.Equal(t, 40, got.Winners)
	assert.Equal(t, 2*40, got.Grabs.Outcomes["won"]+got.Grabs.Outcomes["repeat"])
	assert.Equal(t, 2*260, got.Grabs.Outcomes["sold_out"])
	assert.Equal(t, 40, got.Polls.Outcomes["found"])
	assert.Positive(t, min(got.Wins, got.Stored, got.Grabs.P50, got.Grabs.Max-got.Grabs.P50, got.Polls.P50))
	assert.Contains(t, exit.Stderr, "(300/300)")

	assert.Equal(t, before, stage.contents())
	assert.JSONEq(t, string(feed), string(shop.Admin(http.MethodGet, "/changes", "").Body))
	assert.Zero(t, hooks.Load())
	assert.Equal(t, 3, sale.SellsOut().Rows)
}

func TestCtrlCInMidRushLeavesNothing(t *testing.T) {
	stage := newStage(t)
	before := stage.contents()
	running := stage.start("--shoppers=10000000", "--units=5000", "--at-once=4")
	scratch := running.scratch()
	rig.Until(t, "orders are being stored", func() bool {
		var rows int
		return stage.db.Get(&rows, "SELECT COUNT(*) FROM "+scratch+".seckill_order") == nil && rows > 0
	})
	require.NotSubset(t, before, stage.contents())

	running.signal(syscall.SIGINT)
	exit := running.wait()
	assert.NotZero(t, exit.Code)
	assert.Contains(t, exit.Stderr, "interrupted")
	assert.Equal(t, before, stage.contents())
}

func TestAWrongCountFailsTheRehearsal(t *testing.T) {
	stage := newStage(t)
	before := stage.contents()
	running := stage.start("--shoppers=20", "--units=10", "--at-once=1", "--json")
	scratch := running.scratch()
	running.signal(syscall.SIGSTOP)
	stage.db.MustExec("CREATE TRIGGER " + scratch + ".more BEFORE INSERT ON " + scratch + ".seckill_promotion FOR EACH ROW SET NEW.ps_count = 11")
	stage.db.MustExec("CREATE TRIGGER " + scratch + ".gone BEFORE INSERT ON " + scratch +
		".seckill_order FOR EACH ROW SET NEW.status = IF(NEW.user_id = 'shopper-3', 'cancelled', NEW.status)")
	running.signal(syscall.SIGCONT)

	exit := running.wait()
	got := reportOf(t, exit)
	assert.NotZero(t, exit.Code)
	assert.False(t, got.Passed || got.Audit.Balanced)
	assert.Subset(t, got.Wrong, []string{"shoppers who won: 11, and not 10", "wins that MySQL does not have: 1, and not 0"})
	assert.Equal(t, before, stage.contents())
}

func TestTheGrantThatItNamesIsEnough(t *testing.T) {
	stage := newStage(t)
	var database string
	require.NoError(t, stage.db.Get(&database, "SELECT DATABASE()"))
	stage.db.MustExec("CREATE USER " + database + "@'127.0.0.1' IDENTIFIED BY 'p@ss/word'")
	stage.db.MustExec("GRANT ALL ON " + database + ".* TO " + database + "@'127.0.0.1'")
	args := []string{"rehearse", "--shoppers=5", "--units=9", "--mysql-dsn=" + strings.Replace(stage.MySQLDSN, "root", database+":p@ss/word", 1)}

	refused := rig.Run(t, stage.env(), args...)
	require.NotZero(t, refused.Code)
	assert.NotContains(t, refused.Stderr, "p@ss")
	stage.db.MustExec(regexp.MustCompile(`GRANT .*;`).FindString(refused.Stderr))

	exit := rig.Run(t, stage.env(), args...)
	require.Zero(t, exit.Code, exit.Stderr)
	assert.Contains(t, exit.Stdout, "5 shoppers came for 9 units, and 5 won")
	assert.Contains(t, exit.Stdout, "The audit is balanced: 5 rows, 5 buyers, 4 tokens left.")
}

func TestAStoreThatIsDownIsNamedAndLeavesNothing(t *testing.T) {
	stage := newStage(t)
	before := stage.contents()
	exit := rig.Run(t, stage.env("SECKILL_NATS_URL=nats://"+rig.FreeAddr(t)), "rehearse")
	assert.NotZero(t, exit.Code)
	assert.Contains(t, exit.Stderr, "SECKILL_NATS_URL")
	assert.Equal(t, before, stage.contents())
}

func TestWithLocalStoresItUsesATemporaryFolder(t *testing.T) {
	t.Parallel()
	temporary := t.TempDir()
	exit := rig.Run(t, []string{"TMPDIR=" + temporary, "SECKILL_DATA_DIR=" + filepath.Join(temporary, "real")}, "rehearse", "--shoppers=50", "--json")
	require.Zero(t, exit.Code, exit.Stderr)
	assert.Equal(t, 5, reportOf(t, exit).Winners)
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestACrowdThatCannotBeIsRefused(t *testing.T) {
	t.Parallel()
	exit := rig.Run(t, nil, "rehearse", "--shoppers=0", "--units=-1", "--at-once=0")
	assert.NotZero(t, exit.Code)
	assert.Regexp(t, `(?s)SECKILL_SHOPPERS must.*SECKILL_UNITS must.*SECKILL_AT_ONCE must`, exit.Stderr)
}
