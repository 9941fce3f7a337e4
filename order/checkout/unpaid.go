package checkout

import (
	"cmp"
	"context"
	"time"

	"seckill/internal/clock"
	"seckill/internal/journal"
)

// CancelUnpaid cancels all of a sale's unpaid orders, queued ones too, and counts them.
func (t *Till) CancelUnpaid(ctx context.Context, by journal.Actor, promotion int64) (int, error) {
	if err := t.storeQueued(ctx, promotion); err != nil {
		return 0, err
	}
	defer t.giveBack(ctx, promotion)
	return t.orders.CancelUnpaid(ctx, by, promotion)
}

// ExtendUnpaid gives all of a sale's unpaid orders until payBy at least, and counts those it changed.
func (t *Till) ExtendUnpaid(ctx context.Context, by journal.Actor, promotion int64, payBy clock.Time) (int, error) {
	if err := t.storeQueued(ctx, promotion); err != nil {
		return 0, err
	}
	return t.orders.ExtendUnpaid(ctx, by, promotion, payBy)
}

// storeQueued runs the pass first: an outbox is only complete in a sound build.
func (t *Till) storeQueued(ctx context.Context, promotion int64) error {
	if err := t.keeper.Reconcile(ctx, promotion); err != nil {
		return err
	}
	return t.keeper.Writer.StoreOutbox(ctx, promotion)
}

// Expire closes the unpaid orders whose time is up, and puts their units back on sale.
// Call it every second: a longer silence counts as an outage, after which expiry waits.
func (t *Till) Expire(ctx context.Context) error {
	for {
		mayExpire, err := t.orders.Attend(ctx)
		if err != nil || !mayExpire {
			return err
		}
		overdue, err := t.orders.Overdue(ctx)
		var restocked []int64
		for _, passed := range overdue {
			// One sale's trouble must not keep the others' orders from expiring.
			expired, failed := t.orders.Expire(ctx, passed)
			if err = cmp.Or(err, failed); expired > 0 {
				t.keeper.Log.Info("expired unpaid orders", "promotion", passed.PromotionID, "orders", expired)
				restocked = append(restocked, passed.PromotionID)
			}
		}
		if t.resupply(ctx, restocked); err != nil || len(restocked) == 0 {
			return err
		}
	}
}

// resupply does not wait long for Redis: that would read as an outage of MySQL.
func (t *Till) resupply(ctx context.Context, promotions []int64) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for _, promotion := range promotions {
		_ = t.keeper.Resupply(ctx, promotion) // the scan makes up for a failure
	}
}
