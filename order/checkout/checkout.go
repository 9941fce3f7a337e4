// Package checkout carries an order from its win to its end: paid, cancelled, expired
// or refunded.
//
// MySQL decides each change. Units that come back reach Redis afterwards, by a running
// total, so a crash in between only delays them until the next scan.
package checkout

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"

	"seckill/activity/stock"
	"seckill/grab"
	"seckill/internal/clock"
	"seckill/internal/journal"
	"seckill/order"
)

// A Till changes orders.
type Till struct {
	keeper *stock.Keeper
	orders *order.Store
	grabs  *grab.Service
	// cancelling keeps a crowd that cancels from taking the connections that payments need.
	cancelling *semaphore.Weighted
}

// NewTill returns a Till.
func NewTill(keeper *stock.Keeper, grabs *grab.Service) *Till {
	return &Till{keeper: keeper, orders: keeper.Orders, grabs: grabs, cancelling: semaphore.NewWeighted(4)}
}

// Pay confirms a payment.
func (t *Till) Pay(ctx context.Context, by journal.Actor, number order.Number, receipt order.Receipt) (*order.Order, error) {
	if err := receipt.Check(); err != nil {
		return nil, err
	}
	return t.change(ctx, number, func() (*order.Order, error) { return t.orders.Pay(ctx, by, number, receipt) })
}

// Cancel closes an unpaid order, and puts its units back on sale.
func (t *Till) Cancel(ctx context.Context, by journal.Actor, number order.Number) (*order.Order, error) {
	return t.change(ctx, number, func() (*order.Order, error) {
		if by == journal.Nobody {
			if err := t.cancelling.Acquire(ctx, 1); err != nil {
				return nil, err
			}
			defer t.cancelling.Release(1)
		}
		return t.orders.Cancel(ctx, by, number)
	})
}

// Extend gives an unpaid order a later deadline.
func (t *Till) Extend(ctx context.Context, by journal.Actor, number order.Number, payBy clock.Time) (*order.Order, error) {
	return t.change(ctx, number, func() (*order.Order, error) { return t.orders.Extend(ctx, by, number, payBy) })
}

// Refund records a full refund. With restock, the units go back on sale.
func (t *Till) Refund(ctx context.Context, by journal.Actor, number order.Number, restock bool) (*order.Order, error) {
	return t.change(ctx, number, func() (*order.Order, error) { return t.orders.Refund(ctx, by, number, restock) })
}

// Reinstate reopens a cancelled or expired order, if its units are free. In a live sale
// that takes a rebuild, so what is bound to be refused is refused first.
func (t *Till) Reinstate(ctx context.Context, by journal.Actor, number order.Number) (*order.Order, error) {
	o, err := t.grabs.Find(number)
	if err != nil || o.Status == order.Queued || o.Status == order.Created {
		return o, err
	}
	p, err := t.keeper.Promotions.Get(ctx, o.PromotionID)
	if err != nil {
		return nil, err
	}
	if err := o.CheckReinstate(p.Count - p.Held()); err != nil {
		return nil, err
	}
	err = t.keeper.Rebuild(ctx, p.ID, func(ctx context.Context, generation int64) error {
		_, err := t.orders.Reinstate(ctx, by, number, generation)
		return err
	})
	if err != nil {
		return nil, err
	}
	return t.grabs.Find(number)
}

// change makes a change to an order, storing the order first if it is still queued.
func (t *Till) change(ctx context.Context, number order.Number, change func() (*order.Order, error)) (*order.Order, error) {
	o, err := change()
	if errors.Is(err, order.ErrNotFound) {
		if err = t.store(ctx, number); err == nil {
			o, err = change()
		}
	}
	if err != nil {
		return nil, err
	}
	if !o.Holds() {
		t.giveBack(ctx, o.PromotionID)
	}
	return o, nil
}

func (t *Till) store(ctx context.Context, number order.Number) error {
	found, err := t.grabs.Locate(number)
	if err == nil && found.Order.Status == order.Queued {
		wins := order.Wins{PromotionID: number.Promotion(), Generation: found.Generation, Orders: []order.Order{*found.Order}}
		_, err = t.keeper.Writer.Store(ctx, wins)
	}
	return err
}

// giveBack returns when the next grab, on any node, can win the units. If Redis fails, the
// change still stands, and the scan gives them back.
func (t *Till) giveBack(ctx context.Context, promotion int64) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if t.keeper.Resupply(ctx, promotion) == nil {
		_ = t.keeper.AwaitLease(ctx, promotion)
	}
}
