package model_test

import (
	"log/slog"
	"testing"

	"github.com/jmoiron/sqlx"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"seckill/activity"
	"seckill/activity/control"
	"seckill/activity/stock"
	"seckill/grab"
	"seckill/grab/tokens"
	"seckill/internal/clock"
	"seckill/internal/database"
	"seckill/internal/installation"
	"seckill/internal/rig"
	"seckill/migrations"
	"seckill/order"
	"seckill/order/checkout"
	"seckill/order/queue"
	"seckill/order/writer"
)

// A shop is two nodes on which no pass runs unless a step calls it, and the test's own
// connections to their stores.
type shop struct {
	nodes     []*node
	namespace string
	numbers   *order.Numbers

	db    *sqlx.DB
	redis *redis.Client
	nats  jetstream.JetStream
}

type node struct {
	*stock.Keeper
	grabs *grab.Service
	till  *checkout.Till
	desk  *control.Desk
}

func openShop(t *testing.T) *shop {
	stores := rig.Shared(t)
	s := &shop{db: stores.DB(t), redis: stores.Redis(t), nats: stores.JetStream(t)}
	require.NoError(t, migrations.Apply(t.Context(), s.db))
	installed, err := installation.Load(t.Context(), s.db)
	require.NoError(t, err)
	s.namespace, s.numbers = installed.Namespace, order.NewNumbers(installed.OrderKey)
	s.nodes = []*node{s.startNode(t, stores), s.startNode(t, stores)}
	return s
}

func (s *shop) startNode(t *testing.T, stores rig.Stores) *node {
	parts := stock.Parts{Clock: &clock.Clock{}, Log: slog.New(slog.DiscardHandler)}
	db, err := database.Open(stores.MySQLDSN, 16)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	parts.Promotions = activity.NewStore(db, parts.Clock, "CNY")
	parts.Catalog = activity.NewCatalog(parts.Promotions)
	parts.Orders = order.NewStore(db, parts.Promotions, parts.Clock)

	parts.Tokens, err = tokens.Open(t.Context(), stores.RedisURL, 8, s.namespace)
	require.NoError(t, err)
	t.Cleanup(func() { _ = parts.Tokens.Close() })
	parts.Queue, err = queue.Open(t.Context(), queue.Server{URL: stores.NATSURL}, s.namespace, parts.Log)
	require.NoError(t, err)
	t.Cleanup(parts.Queue.Close)
	parts.Writer = writer.New(parts.Orders, parts.Tokens, parts.Queue, parts.Log)

	keeper := stock.NewKeeper(parts)
	t.Cleanup(keeper.Close)
	grabs := grab.New(keeper, s.numbers, maxBacklog)
	return &node{Keeper: keeper, grabs: grabs, till: checkout.NewTill(keeper, grabs), desk: control.NewDesk(keeper)}
}

// maxBacklog is more than any story wins.
const maxBacklog = 1000
