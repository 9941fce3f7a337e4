package rig

import (
	"net/url"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// Stores names the three stores of one installation.
type Stores struct {
	MySQLDSN, RedisURL, NATSURL string
}

var (
	sharedMySQL once[*MySQL]
	sharedRedis once[*Redis]
	sharedNATS  once[*NATS]
)

// Shared gives an empty database on servers that all tests of this process use.
// A test must not break those: it puts a relay before one, or starts its own.
func Shared(tb testing.TB) Stores { return Stores{}.OrShared(tb) }

// OrShared fills in the stores that s leaves empty, as Shared does.
func (s Stores) OrShared(tb testing.TB) Stores {
	tb.Helper()
	if s.MySQLDSN == "" {
		s.MySQLDSN = sharedMySQL.get(tb, func(tb testing.TB) *MySQL { return StartMySQL(tb) }).NewDatabase(tb)
	}
	if s.RedisURL == "" {
		s.RedisURL = sharedRedis.get(tb, func(tb testing.TB) *Redis { return StartRedis(tb) }).URL()
	}
	if s.NATSURL == "" {
		s.NATSURL = sharedNATS.get(tb, func(tb testing.TB) *NATS { return StartNATS(tb) }).URL()
	}
	return s
}

// Env is the stores as a node's settings.
func (s Stores) Env() []string {
	return []string{"SECKILL_MYSQL_DSN=" + s.MySQLDSN, "SECKILL_REDIS_URL=" + s.RedisURL, "SECKILL_NATS_URL=" + s.NATSURL}
}

// Relays has one relay for each store.
type Relays struct {
	MySQL, Redis, NATS *Relay
}

// Relayed names the same stores as reached through new relays.
func (s Stores) Relayed(tb testing.TB) (Stores, Relays) {
	var relays Relays
	config := s.mysqlConfig(tb)
	relays.MySQL = StartRelay(tb, config.Addr)
	config.Addr = relays.MySQL.Addr
	s.MySQLDSN = config.FormatDSN()
	s.RedisURL, relays.Redis = relayURL(tb, s.RedisURL)
	s.NATSURL, relays.NATS = relayURL(tb, s.NATSURL)
	return s, relays
}

func relayURL(tb testing.TB, direct string) (string, *Relay) {
	parsed, err := url.Parse(direct)
	require.NoError(tb, err)
	relay := StartRelay(tb, parsed.Host)
	parsed.Host = relay.Addr
	return parsed.String(), relay
}

func (s Stores) mysqlConfig(tb testing.TB) *mysql.Config {
	config, err := mysql.ParseDSN(s.MySQLDSN)
	require.NoError(tb, err)
	return config
}

// DB connects the test itself to the database, in UTC.
func (s Stores) DB(tb testing.TB) *sqlx.DB {
	config := s.mysqlConfig(tb)
	config.ParseTime = true
	config.Params = map[string]string{"time_zone": "'+00:00'"}
	db, err := sqlx.Open("mysql", config.FormatDSN())
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = db.Close() })
	return db
}

// Redis connects the test itself to a single Redis server.
func (s Stores) Redis(tb testing.TB) *redis.Client {
	options, err := redis.ParseURL(s.RedisURL)
	require.NoError(tb, err)
	client := redis.NewClient(options)
	tb.Cleanup(func() { _ = client.Close() })
	return client
}

// JetStream connects the test itself to NATS.
func (s Stores) JetStream(tb testing.TB) jetstream.JetStream {
	conn, err := nats.Connect(s.NATSURL, nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond))
	require.NoError(tb, err)
	tb.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(tb, err)
	return js
}
