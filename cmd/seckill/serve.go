package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"

	"seckill/activity/control"
	"seckill/activity/stock"
	"seckill/grab"
	"seckill/internal/auth"
	"seckill/internal/journal"
	"seckill/order"
	"seckill/order/checkout"
	"seckill/order/webhook"
	"seckill/scheduler"
	"seckill/web"
	"seckill/web/access"
)

// A node is one running serve.
type node struct {
	*serveCommand
	stores   *stores
	trust    auth.Trust
	services access.Services
}

// Run starts the node, and stops it in order: first the answers in flight, which need all
// the rest; then the passes and the writer; then the connections and any local stores.
func (c *serveCommand) Run(ctx context.Context, log *slog.Logger) error {
	if err := c.check(); err != nil {
		return err
	}
	defer tuneCollector()()
	n := &node{serveCommand: c, stores: newStores(c.Stores, log)}
	n.stores.patient = true
	defer n.stores.close()
	err := inTurn(ctx, n.stores.startLocal, n.loadKeys, n.serve)
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil // told to stop while it was still starting
	}
	return err
}

func (n *node) loadKeys(ctx context.Context) error {
	var badTokens, badKeys error
	n.trust, badTokens = n.Tokens.trust(n.stores.generated.JWTSecret)
	n.services.Keys, badKeys = n.Keys.keys(n.stores.generated.AdminKey)
	if err := errors.Join(badTokens, badKeys); err != nil {
		return err
	}
	n.services.Shoppers = auth.NewShoppers(ctx, n.trust, n.stores.Log)
	return nil
}

func (n *node) serve(ctx context.Context) error {
	public, err := listen("SECKILL_LISTEN", n.Listen)
	if err != nil {
		return err
	}
	admin, err := listen("SECKILL_ADMIN_LISTEN", n.AdminListen)
	if err != nil {
		return err
	}
	// Probes are answered from here on, while the stores may still be coming up.
	server := web.NewServer(public, admin, n.stores.Log)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	served := make(chan error, 1)
	go func() {
		defer stop()
		served <- server.Run(ctx)
	}()
	if err := inTurn(ctx, n.stores.openMySQL, n.stores.openRedis, n.stores.openNATS); err != nil {
		stop()
		return cmp.Or(<-served, err)
	}
	n.wire()
	defer n.services.Keeper.Close()
	defer n.startRoles()()

	config := web.Config{
		Services: &n.services, Selling: n.runs(webRole), Health: n.health, Origins: n.CORSOrigins,
		LoginURL: n.LoginURL, MaxInFlight: n.MaxInFlight, Log: n.stores.Log,
	}
	if n.Demo {
		config.Guests = &n.trust
		if err := n.stageDemo(ctx, os.Stdout, public.Addr(), cmp.Or(admin, public).Addr()); err != nil {
			stop()
			return cmp.Or(<-served, err)
		}
	}
	server.Open(ctx, config)
	n.stores.Log.Info("ready", "listen", public.Addr().String(), "roles", n.Roles, "version", version())
	defer n.stores.Log.Info("stopping")
	return <-served
}

func listen(setting, address string) (net.Listener, error) {
	if address == "" {
		return nil, nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	return listener, nil
}

func (n *node) wire() {
	parts, s := n.stores.Parts, &n.services
	s.Clock, s.Catalog, s.Orders, s.Journal = parts.Clock, parts.Catalog, parts.Orders, journal.NewReader(n.stores.db)
	s.Keeper = stock.NewKeeper(parts)
	s.Desk = control.NewDesk(s.Keeper)
	s.Grabs = grab.New(s.Keeper, order.NewNumbers(n.stores.installation.OrderKey), n.MaxBacklog)
	s.Till = checkout.NewTill(s.Keeper, s.Grabs)
}

// startRoles starts the work in the background. The returned function stops it, and waits.
func (n *node) startRoles() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	passes := scheduler.Upkeep(n.services.Keeper, n.services.Grabs)
	if n.runs(schedulerRole) {
		passes = append(passes, scheduler.Duties(n.services.Keeper, n.services.Till, n.ScanEvery)...)
		if receiver := n.Webhook.receiver; receiver != nil {
			passes = append(passes, scheduler.Webhooks(webhook.NewSender(n.stores.Orders, receiver, n.stores.Clock, n.stores.Log)))
		}
	}
	running.Go(func() { scheduler.Run(ctx, n.stores.Log, passes) })
	if n.runs(writerRole) {
		running.Go(func() { n.stores.Writer.Run(ctx, n.Writers) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// health calls a selling node ready while it can give out wins, for which either NATS or
// MySQL is enough. The other roles need all three stores.
func (n *node) health() web.Health {
	h := web.Health{
		MySQL: n.stores.Catalog.Reached(), Redis: n.stores.Tokens.Reached(), NATS: n.stores.Queue.Connected(),
		Keys: n.services.Shoppers.Ready(),
	}
	if h.Ready = h.MySQL && h.Redis && h.NATS; n.runs(webRole) {
		h.Ready = h.Redis && h.Keys && (h.NATS || h.MySQL)
	}
	return h
}
