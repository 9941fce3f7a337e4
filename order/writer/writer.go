// Package writer moves wins from the queue or the outbox into MySQL.
//
// A win leaves the outbox and the queue only after MySQL has committed it, so a crash at
// any step stores it again, which changes nothing.
package writer

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"seckill/activity"
	"seckill/grab/tokens"
	"seckill/internal/clock"
	"seckill/internal/metrics"
	"seckill/order"
	"seckill/order/queue"
)

const (
	// transactionOrders is about the most orders in one transaction.
	transactionOrders = 4000
	// patience bounds one transaction.
	patience = 10 * time.Second
)

// A Writer stores wins.
type Writer struct {
	orders *order.Store
	tokens *tokens.Store
	queue  *queue.Queue
	log    *slog.Logger
}

// New returns a Writer.
func New(orders *order.Store, tokens *tokens.Store, queue *queue.Queue, log *slog.Logger) *Writer {
	return &Writer{orders: orders, tokens: tokens, queue: queue, log: log}
}

// Store commits wins and clears them from the outbox. Its error is activity.ErrStale if
// they were dropped because the sale has been rebuilt since.
func (w *Writer) Store(ctx context.Context, wins order.Wins) (order.Stored, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stored, err := w.orders.Insert(ctx, wins)
	if err != nil {
		return stored, err
	}
	metrics.BatchSize.WithLabelValues("write").Observe(float64(len(wins.Orders)))
	metrics.OrdersStored.Add(float64(stored.Created))
	if stored.Failed > 0 {
		metrics.OrdersFailed.Add(float64(stored.Failed))
		w.log.Error("MySQL had no unit for some wins", "promotion", wins.PromotionID, "failed", stored.Failed)
	}
	// The orders are safe whatever Redis says now. The sweep clears what stays behind.
	ctx, cancel = context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = w.tokens.Clear(ctx, wins)
	return stored, nil
}

// keep is Store for callers to whom dropped wins are done with too. No number of a
// dropped win was ever given out: the fence sees to that.
func (w *Writer) keep(ctx context.Context, wins order.Wins) error {
	if len(wins.Orders) == 0 {
		return nil
	}
	_, err := w.Store(ctx, wins)
	if errors.Is(err, activity.ErrStale) || errors.Is(err, activity.ErrNotFound) {
		return nil
	}
	return err
}

// StoreOutbox stores everything in a sale's outbox.
func (w *Writer) StoreOutbox(ctx context.Context, promotion int64) error {
	return w.tokens.EachQueued(ctx, promotion, func(wins order.Wins) error { return w.keep(ctx, wins) })
}

// StoreMessages stores the wins of one generation that are in the queue.
func (w *Writer) StoreMessages(ctx context.Context, promotion, generation int64) error {
	gathered := order.Wins{PromotionID: promotion, Generation: generation}
	err := w.queue.Each(ctx, promotion, func(wins order.Wins) error {
		if wins.Generation == generation {
			gathered.Orders = append(gathered.Orders, wins.Orders...)
		}
		if len(gathered.Orders) < transactionOrders {
			return nil
		}
		defer func() { gathered.Orders = nil }()
		return w.keep(ctx, gathered)
	})
	if err != nil {
		return err
	}
	return w.keep(ctx, gathered)
}

// linger is how long a win stays in the outbox before the sweep takes it to be forgotten.
const linger = 3 * time.Second

// Sweep stores the wins that linger in the sales' outboxes: those whose node died before
// it published, and those that NATS lost.
func (w *Writer) Sweep(ctx context.Context, sales []*activity.Promotion, now clock.Time) error {
	var backlog int64
	var unread, unstored error
	oldest := now
	for _, p := range sales {
		if p.Generation == 0 {
			continue
		}
		// In a Cluster, one shard may be down and the others not. MySQL is tried only until it fails.
		size, err := w.tokens.Backlog(ctx, p.ID)
		if backlog, unread = backlog+size, cmp.Or(unread, err); size == 0 || unstored != nil {
			continue
		}
		unstored = w.tokens.EachQueued(ctx, p.ID, func(wins order.Wins) error {
			wins.Orders = slices.DeleteFunc(wins.Orders, func(o order.Order) bool {
				oldest = min(oldest, o.CreatedAt)
				return now.Sub(o.CreatedAt) < linger
			})
			return w.keep(ctx, wins)
		})
	}
	if unread == nil {
		metrics.Backlog.Set(float64(backlog))
		metrics.BacklogAge.Set(now.Sub(oldest).Seconds())
	}
	return cmp.Or(unread, unstored)
}
