package topology_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func TestMistakenStoreStopsStartUpByNameAndShowsNoPassword(t *testing.T) {
	t.Parallel()
	ca := authorityOf(t)
	mysql, redis, nats := sharedMySQL(t).Addr, sharedRedis(t).Addr, sharedNATS(t).Addr
	sentinel := byName(startSentinel(t, sharedRedis(t)).Addr)
	clustered := startRedis(t, ca.forName, "cluster-enabled yes\ncluster-port "+rig.Port(rig.FreeAddr(t)))
	sharedRedis(t).do(t, "ACL", "SETUSER", "blind", "on", ">"+secretPart, "~*", "+@all", "-info")
	sharedRedis(t).do(t, "ACL", "SETUSER", "fenced", "on", ">"+secretPart, "~cart:*", "+@all")
	withoutJetStream := startNATS(t, rig.FreeAddr(t), "").Addr

	const wrong = "shop:not-" + secretPart
	// Unescaped, this password reads as a port and a path.
	unescaped := byName(redis) + "/" + secretPart
	for _, mistake := range []struct{ name, setting, value, hint string }{
		{"MySQL password", "MYSQL_DSN", wrong + "@tcp(" + byName(mysql) + ")/shop?tls=true", "Access denied"},
		{"MySQL certificate", "MYSQL_DSN", wrong + "@tcp(" + mysql + ")/shop?tls=true", "certificate"},
		{"MySQL without tcp", "MYSQL_DSN", wrong + "@" + mysql + "/shop", "user:password@tcp("},
		{"MySQL without a database", "MYSQL_DSN", wrong + "/more@tcp(" + mysql + ")", "/database"},
		{"MySQL URL", "MYSQL_DSN", "mysql://" + wrong + "@" + mysql + "/shop", "user:password@tcp("},

		{"Redis password", "REDIS_URL", "rediss://" + wrong + "@" + byName(redis), "WRONGPASS"},
		{"Redis without a password", "REDIS_URL", "rediss://" + byName(redis), "NOAUTH"},
		{"Redis certificate", "REDIS_URL", "rediss://" + shopLogin + "@" + redis, "certificate"},
		{"Redis password not escaped", "REDIS_URL", "rediss://shop:" + shopPassword + "@" + redis, "percent-encode"},
		{"Redis password like a path", "REDIS_URL", "rediss://" + unescaped + "@" + redis, "percent-encode"},
		{"Redis without a scheme", "REDIS_URL", wrong + "@" + redis, "redis://"},
		{"Redis user without INFO", "REDIS_URL", "rediss://blind:" + secretPart + "@" + byName(redis), "INFO"},
		{"Redis user without the keys", "REDIS_URL", "rediss://fenced:" + secretPart + "@" + byName(redis), "NOPERM"},
		{"Cluster as one server", "REDIS_URL", "rediss://" + shopLogin + "@" + byName(clustered.Addr), "+cluster"},
		{"one server as a Cluster", "REDIS_URL", "rediss+cluster://" + shopLogin + "@" + byName(redis), "cluster support disabled"},
		{"Cluster read from replicas", "REDIS_URL", "rediss+cluster://" + shopLogin + "@" + byName(clustered.Addr) + "?read_only=true", "replica"},
		{"Sentinel without a name", "REDIS_URL", "rediss+sentinel://" + shopLogin + "@" + sentinel, "master_name"},
		{"Sentinel with another name", "REDIS_URL", "rediss+sentinel://" + shopLogin + "@" + sentinel + "?master_name=cart", "master_name"},
		{"Sentinel password", "REDIS_URL", "rediss+sentinel://" + wrong + "@" + sentinel + "?master_name=shop", "WRONGPASS"},
		{"Sentinel read from replicas", "REDIS_URL", "rediss+sentinel://" + sentinel + "?master_name=shop&route_randomly=true", "replica"},

		{"NATS password", "NATS_URL", "tls://" + wrong + "@" + byName(nats), "Authorization Violation"},
		{"NATS certificate", "NATS_URL", "tls://" + shopLogin + "@" + nats, "certificate"},
		{"NATS password not escaped", "NATS_URL", "tls://shop:" + shopPassword + "@" + nats, "percent-encode"},
		{"NATS password like a path", "NATS_URL", "tls://" + unescaped + "@" + nats, "percent-encode"},
		{"NATS replicas", "NATS_URL", "tls://" + shopLogin + "@" + byName(nats) + "?replicas=many", "replicas"},
		{"JetStream off", "NATS_URL", "tls://" + shopLogin + "@" + byName(withoutJetStream), "JetStream is off"},
	} {
		t.Run(mistake.name, func(t *testing.T) {
			exit := prepare(t, rig.Stores{}).RunWith([]string{"SECKILL_LISTEN=" + rig.FreeAddr(t), "SECKILL_" + mistake.setting + "=" + mistake.value}, "serve")
			assert.NotZero(t, exit.Code)
			assert.Contains(t, exit.Stderr, "SECKILL_"+mistake.setting)
			assert.Contains(t, exit.Stderr, mistake.hint)
			assert.NotContains(t, exit.Stdout+exit.Stderr, secretPart)
		})
	}
}

func TestNodeWaitsUntilItsRedisIsAPrimary(t *testing.T) {
	t.Parallel()
	// Not the shared Redis: the Sentinel that watches it would undo the replica's promotion.
	primary := startRedis(t, authorityOf(t).forName, "")
	replica := startRedis(t, authorityOf(t).forName, "replicaof 127.0.0.1 "+rig.Port(primary.Addr))
	shop := prepare(t, rig.Stores{RedisURL: "rediss://" + shopLogin + "@" + byName(replica.Addr)})
	node := shop.Launch()
	shop.Logs("READONLY")

	replica.do(t, "REPLICAOF", "NO", "ONE")
	node.WaitReady()
	shop.Start(shoptest.Promotion{Units: 3}).SellsOut()
}
