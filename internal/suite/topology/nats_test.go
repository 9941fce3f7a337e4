package topology_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

// jetStream keeps its files in the process's own folder.
const jetStream = "jetstream { store_dir: \".\" }\n"

// newNATS prepares a server that speaks only TLS, named after its address. The shop has the
// permissions that docs/stores.md asks for.
func newNATS(tb testing.TB, addr, config string) *rig.Process {
	as := authorityOf(tb).forName
	return rig.NewProcess(tb, addr, nil, rig.NATSProgram(tb), "--config", rig.WriteFile(tb, "nats.conf", fmt.Sprintf(`
		listen: %q
		server_name: %q
		tls { cert_file: %q, key_file: %q, timeout: 10 }
		authorization {
			timeout: 10
			users: [
				{user: admin, password: %q}
				{user: shop, password: %q, permissions: {publish: ["seckill.>", "$JS.API.>", "$JS.ACK.>"], subscribe: "_INBOX.>"}}
			]
		}
		%s`, addr, rig.Port(addr), as.cert, as.key, adminPassword, shopPassword, config)))
}

func startNATS(tb testing.TB, addr, config string) *rig.Process {
	server := newNATS(tb, addr, config)
	server.Start()
	return server
}

// A natsCluster's servers are not started yet.
type natsCluster []*rig.Process

func newNATSCluster(t *testing.T, size int) (servers natsCluster) {
	var routes []string
	for range size {
		routes = append(routes, fmt.Sprintf("%q", "nats://"+rig.FreeAddr(t)))
	}
	for _, route := range routes {
		servers = append(servers, newNATS(t, rig.FreeAddr(t), jetStream+fmt.Sprintf("cluster { name: shop, listen: %s, routes: [%s] }",
			strings.Replace(route, "nats://", "", 1), strings.Join(routes, ", "))))
	}
	return servers
}

// url gives the login only once, as people do.
func (c natsCluster) url(login string) string {
	var hosts []string
	for _, server := range c {
		hosts = append(hosts, byName(server.Addr))
	}
	return "tls://" + login + "@" + strings.Join(hosts, ",")
}

// inspect waits for a stream's state to fit, as its leader tells it.
func (c natsCluster) inspect(t *testing.T, shop *shoptest.Shop, kind string, fits func(*jetstream.StreamInfo) bool) (info *jetstream.StreamInfo) {
	ca := authorityOf(t)
	conn, err := nats.Connect(c.url("admin:"+adminPassword), nats.UserInfo("admin", adminPassword),
		nats.Secure(ca.trusting(ca.forName)), nats.Timeout(10*time.Second))
	require.NoError(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Second))
	require.NoError(t, err)
	rig.Until(t, "the stream of "+kind+" is as awaited", func() bool {
		stream, err := js.Stream(t.Context(), "SECKILL_"+shop.Namespace()+"_"+kind)
		if err == nil {
			info = stream.CachedInfo()
		}
		return err == nil && info.Cluster.Leader != "" && fits(info)
	})
	return info
}

// leader waits until the stream has three current copies.
func (c natsCluster) leader(t *testing.T, shop *shoptest.Shop, kind string) *rig.Process {
	info := c.inspect(t, shop, kind, func(info *jetstream.StreamInfo) bool {
		followers := info.Cluster.Replicas
		return len(followers) == 2 && followers[0].Current && followers[1].Current
	})
	for _, server := range c {
		if rig.Port(server.Addr) == info.Cluster.Leader {
			return server
		}
	}
	require.FailNow(t, "the leader is a stranger", info.Cluster.Leader)
	return nil
}

func TestSaleOutlivesTheJetStreamLeader(t *testing.T) {
	t.Parallel()
	servers := newNATSCluster(t, 3)
	shop := prepare(t, rig.Stores{NATSURL: servers.url(shopLogin)})
	// One server can elect nobody, and is not the one that the login is written before.
	servers[2].Start()
	shop.On(shop.Launch()).Logs("waiting for a store")
	servers[0].Start()
	servers[1].Start()
	sale := startTrade(t, shop)

	servers.leader(t, shop, "FENCES")
	servers.leader(t, shop, "ORDERS").Kill()
	sale.goesOn(shop, "the leader was killed")

	// Wins went straight to MySQL meanwhile. The two that are left must carry them again, and a rebuild.
	elected := servers.inspect(t, shop, "ORDERS", func(*jetstream.StreamInfo) bool { return true }).State.LastSeq
	servers.inspect(t, shop, "ORDERS", func(info *jetstream.StreamInfo) bool { return info.State.FirstSeq > elected+10 })
	shop.Persists(shoptest.AsAdmin(http.MethodPost, sale.Path("/rebuild"), "")).Is(http.StatusOK)
	sale.goesOn(shop, "a rebuild")
	sale.ends()
}

func TestClusterOfTwoNeedsFewerReplicasAskedFor(t *testing.T) {
	t.Parallel()
	servers := newNATSCluster(t, 2)
	servers[0].Start()
	servers[1].Start()
	shop := prepare(t, rig.Stores{NATSURL: servers.url(shopLogin) + "?replicas=1"})
	sale := shop.On(shop.AddNode()).Start(shoptest.Promotion{Units: 3})
	sale.SellsOut()

	unasked := prepare(t, rig.Stores{NATSURL: servers.url(shopLogin)})
	unasked.On(unasked.Launch()).Logs("?replicas=1")
}

// A leaf node is such a server too.
func TestLoneServerWithAClusterNameKeepsOneCopy(t *testing.T) {
	t.Parallel()
	server := startNATS(t, rig.FreeAddr(t), jetStream+"cluster { name: shop }")
	shop := prepare(t, rig.Stores{NATSURL: natsCluster{server}.url(shopLogin)})
	shop.AddNode()
	shop.Start(shoptest.Promotion{Units: 3}).SellsOut()
}
