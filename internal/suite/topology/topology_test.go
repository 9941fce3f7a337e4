// Package topology_test runs sales on stores as a shop's operators would set them up:
// replicated, behind TLS, and with no more permissions than docs/stores.md asks for.
package topology_test

import (
	"cmp"
	"net/url"
	"runtime"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func TestMain(m *testing.M) { rig.MainWith(m, 5) }

// The shop's password has each character that a URL or a DSN gives a meaning to, and then
// a part that shows in any spelling of it.
const (
	secretPart    = "xyzzy"
	shopPassword  = "p@:/?#,+&" + secretPart
	adminPassword = "of-the-operator"
)

var shopLogin = url.UserPassword("shop", shopPassword).String()

// The single servers, for tests that leave them whole.
var (
	sharedMySQL = rig.Lasting(startMySQL)
	sharedRedis = rig.Lasting(func(tb testing.TB) *redisServer { return startRedis(tb, authorityOf(tb).forName, "") })
	sharedNATS  = rig.Lasting(func(tb testing.TB) *rig.Process { return startNATS(tb, rig.FreeAddr(tb), jetStream) })
)

func startMySQL(tb testing.TB) *rig.MySQL {
	ca := authorityOf(tb)
	server := rig.StartMySQL(tb, "--ssl-ca="+ca.file, "--ssl-cert="+ca.forName.cert, "--ssl-key="+ca.forName.key)
	rig.Stores{MySQLDSN: server.NewDatabase(tb)}.DB(tb).MustExec("CREATE USER shop IDENTIFIED BY '" + shopPassword + "' REQUIRE SSL")
	return server
}

// prepare gives a shop a secured server for each store that is not named.
func prepare(t *testing.T, stores rig.Stores) *shoptest.Shop {
	if runtime.GOOS == "darwin" {
		t.Skip("macOS takes its certificate authorities from the keychain, not from SSL_CERT_FILE")
	}
	server := sharedMySQL(t)
	stores.MySQLDSN = server.NewDatabase(t) // the judge's, as root
	config, err := mysql.ParseDSN(stores.MySQLDSN)
	require.NoError(t, err)
	stores.DB(t).MustExec("GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, REFERENCES ON " + config.DBName + ".* TO shop")

	stores.RedisURL = cmp.Or(stores.RedisURL, "rediss://"+shopLogin+"@"+byName(sharedRedis(t).Addr))
	stores.NATSURL = cmp.Or(stores.NATSURL, "tls://"+shopLogin+"@"+byName(sharedNATS(t).Addr))
	shop := shoptest.Prepare(t, shoptest.Options{Stores: stores, Env: []string{
		"SECKILL_MYSQL_DSN=shop:" + shopPassword + "@tcp(" + byName(server.Addr) + ")/" + config.DBName + "?tls=true",
		"SSL_CERT_FILE=" + authorityOf(t).file, "SECKILL_LOG_LEVEL=debug",
	}})
	t.Cleanup(func() {
		for _, node := range shop.Nodes {
			require.NotContains(t, node.Log(), secretPart, "a log shows a password")
		}
	})
	return shop
}

func byName(addr string) string { return "localhost:" + rig.Port(addr) }

// A trade is a sale with a crowd in it that goes on buying.
type trade struct {
	*shoptest.Sale
	t    *testing.T
	rush *shoptest.Rush
}

func startTrade(t *testing.T, shop *shoptest.Shop) *trade {
	shop.GrowTo(2)
	sale := shop.Start(shoptest.Promotion{Units: 20_000, MaxQuantity: 1000})
	rush := sale.Rush(shoptest.Crowd{AtOnce: 4, Clicks: 2, Gap: 50 * time.Millisecond})
	rush.Hears(20, shoptest.Won)
	return &trade{Sale: sale, t: t, rush: rush}
}

// goesOn requires that every node sells again, and that no win so far is lost.
func (tr *trade) goesOn(shop *shoptest.Shop, after string) {
	began := time.Now()
	for _, node := range shop.Nodes {
		tr.On(node).EventuallyWins(tr.NewShopper())
	}
	tr.t.Logf("every node sold again %s after %s", time.Since(began).Round(10*time.Millisecond), after)
	tr.rush.Hears(20, shoptest.Won)
	tr.CatchesUp()
}

// ends requires that nobody in the crowd was turned away, and has the judge sell the rest.
func (tr *trade) ends() {
	require.Empty(tr.t, tr.rush.Stop().Refusals())
	tr.SellsOut()
}
