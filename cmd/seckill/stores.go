package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"seckill/activity"
	"seckill/activity/stock"
	"seckill/grab/tokens"
	"seckill/internal/clock"
	"seckill/internal/database"
	"seckill/internal/installation"
	"seckill/internal/local"
	"seckill/migrations"
	"seckill/order"
	"seckill/order/queue"
	"seckill/order/writer"
)

// stores are a command's connections, and what is built directly on them.
type stores struct {
	stock.Parts
	settings     storeSettings
	db           *database.Pool
	installation installation.Installation
	nats         queue.Server
	// generated holds the secrets of a data folder.
	generated local.Access
	// patient is whether to wait for a store that is not up yet.
	patient bool
	closers []func()
}

func newStores(settings storeSettings, log *slog.Logger) *stores {
	return &stores{Parts: stock.Parts{Clock: &clock.Clock{}, Log: log}, settings: settings, nats: queue.Server{URL: settings.NATSURL}}
}

// close undoes the opening, last step first.
func (s *stores) close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}

// startLocal runs the local stores, if no others are named.
func (s *stores) startLocal(ctx context.Context) error {
	if !s.settings.isLocal() {
		return nil
	}
	running, err := local.Start(ctx, s.settings.DataDir, s.Log)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() {
		if err := running.Close(); err != nil {
			s.Log.Warn("the local stores did not stop cleanly", "error", err)
		}
	})
	s.generated, s.nats.Embedded = running.Access, running.NATS
	s.settings.use(running.Access)
	return nil
}

// attach is startLocal for a command that may run beside serve, and then uses its stores.
func (s *stores) attach(ctx context.Context) error {
	if err := s.settings.check(); err != nil || !s.settings.isLocal() {
		return err
	}
	access, err := local.Attach(s.settings.DataDir)
	if err != nil {
		return err
	}
	if !local.Running(s.settings.DataDir) {
		return s.startLocal(ctx)
	}
	s.settings.use(access)
	return nil
}

// openMySQL connects, and applies the migrations.
func (s *stores) openMySQL(ctx context.Context) (err error) {
	if s.db, err = database.Open(s.settings.MySQLDSN, s.settings.MySQLPool); err != nil {
		return fmt.Errorf("SECKILL_MYSQL_DSN %w", err)
	}
	s.closers = append(s.closers, func() { _ = s.db.Close() })
	s.Promotions = activity.NewStore(s.db, s.Clock, s.settings.Currency)
	s.Catalog = activity.NewCatalog(s.Promotions)
	s.Orders = order.NewStore(s.db, s.Promotions, s.Clock)
	return s.meet(ctx, "SECKILL_MYSQL_DSN", database.IsRefused, func() (err error) {
		if err := migrations.Apply(ctx, s.db); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		if s.installation, err = installation.Load(ctx, s.db); err != nil {
			return err
		}
		return s.Catalog.Refresh(ctx)
	})
}

// openRedis follows openMySQL, which finds the namespace.
func (s *stores) openRedis(ctx context.Context) error {
	return s.meet(ctx, "SECKILL_REDIS_URL", is(tokens.ErrRefused), func() (err error) {
		if s.Tokens, err = tokens.Open(ctx, s.settings.RedisURL, s.settings.RedisPool, s.installation.Namespace); err != nil {
			return err
		}
		opened := s.Tokens
		s.closers = append(s.closers, func() { _ = opened.Close() })
		return s.Tokens.SetClock(ctx, s.Clock)
	})
}

// openNATS follows openRedis.
func (s *stores) openNATS(ctx context.Context) error {
	return s.meet(ctx, "SECKILL_NATS_URL", is(queue.ErrRefused), func() (err error) {
		if s.Queue, err = queue.Open(ctx, s.nats, s.installation.Namespace, s.Log); err != nil {
			return err
		}
		s.closers = append(s.closers, s.Queue.Close)
		s.Writer = writer.New(s.Orders, s.Tokens, s.Queue, s.Log)
		return nil
	})
}

// meet tries a store until it answers. An error that waiting does not mend ends the wait.
func (s *stores) meet(ctx context.Context, setting string, isFinal func(error) bool, try func() error) error {
	complaints := rate.Sometimes{Interval: 10 * time.Second}
	for {
		err := try()
		if err == nil {
			return nil
		}
		if !s.patient || isFinal(err) {
			return fmt.Errorf("%s: %w", setting, err)
		}
		complaints.Do(func() { s.Log.Warn("waiting for a store", "setting", setting, "error", err) })
		if err := clock.Sleep(ctx, 250*time.Millisecond); err != nil {
			return err
		}
	}
}

func is(target error) func(error) bool {
	return func(err error) bool { return errors.Is(err, target) }
}

// inTurn runs steps until one fails.
func inTurn(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}
