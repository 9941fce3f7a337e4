package stock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"seckill/activity"
	"seckill/grab/tokens"
	"seckill/internal/clock"
	"seckill/internal/metrics"
)

// A Change runs in the middle of a rebuild, when the given generation sells nothing and
// all its wins are in MySQL. That is the one moment at which units can be taken away.
type Change func(ctx context.Context, generation int64) error

// Rebuild makes a change, and builds the sale again from MySQL whether or not the change
// was refused. Shoppers wait meanwhile.
func (k *Keeper) Rebuild(ctx context.Context, promotion int64, change Change) error {
	return k.await(ctx, promotion, func(ctx context.Context) error {
		p, err := k.Promotions.Get(ctx, promotion)
		if err != nil {
			return err
		}
		// Only the holder of the lock raises a generation, so Redis has nothing of such a sale.
		if p.Generation == 0 || p.Settled {
			return cmp.Or(change(ctx, p.Generation), k.repair(ctx, promotion))
		}
		return k.rebuild(ctx, p, byAdmin, change)
	})
}

// repair is the pass under the sale's lock. It looks again first, since whoever held the
// lock before has often done the work.
func (k *Keeper) repair(ctx context.Context, promotion int64) error {
	p, err := k.Promotions.Get(ctx, promotion)
	if errors.Is(err, activity.ErrNotFound) {
		return k.free(ctx, promotion, math.MaxInt32)
	}
	if err != nil {
		return err
	}
	why, err := k.adjust(ctx, p)
	switch {
	case err != nil:
		return err
	case why != sound:
		return k.rebuild(ctx, p, why, func(context.Context, int64) error { return nil })
	case p.Settled:
		return k.free(ctx, promotion, p.Generation)
	}
	return nil
}

func (k *Keeper) rebuild(ctx context.Context, p *activity.Promotion, why reason, change Change) error {
	began := time.Now()
	closed, err := k.drain(ctx, p)
	if err != nil {
		return err
	}
	refusal := change(ctx, p.Generation)
	next, err := k.Promotions.Advance(ctx, p.ID, p.Generation)
	switch {
	case errors.Is(err, activity.ErrNotFound):
		return k.free(ctx, p.ID, p.Generation)
	case err != nil:
		return err
	case next.Settled:
		k.Log.Info("settled a finished sale", "promotion", p.ID, "orders", next.Orders(), "unsold", next.Count-next.Held())
		// The keys hold the record of the last lease, for whoever waits for its end.
		return cmp.Or(refusal, outlastLease(ctx, closed), k.free(ctx, p.ID, next.Generation))
	}
	if err := k.load(ctx, next, closed); err != nil {
		return err
	}
	metrics.Rebuilds.WithLabelValues(string(why)).Inc()
	k.Log.Info("stocked a sale", "promotion", p.ID, "reason", why, "generation", next.Generation,
		"tokens", next.Count-next.Held(), "took", time.Since(began).Round(time.Millisecond))
	// Whatever changed during the load found the sale closed, and left the work to this.
	if why, err := k.adjustNow(ctx, p.ID); err != nil || why != sound {
		k.Log.Debug("left a rebuilt sale to the next scan", "promotion", p.ID, "reason", why, "error", err)
	}
	return refusal
}

// drain stops a generation from selling, and stores every win of it whose number was given
// out. It returns the time from which no lease was granted any more.
//
// The fence moves first: if NATS is down, a sale that works is then left alone.
func (k *Keeper) drain(ctx context.Context, p *activity.Promotion) (closed time.Time, err error) {
	if err := k.Queue.MoveFence(ctx, p.ID, p.Generation+1); err != nil {
		return closed, fmt.Errorf("move the fence: %w", err)
	}
	err = k.Tokens.Shut(ctx, p.ID, p.Generation)
	if errors.Is(err, tokens.ErrOvertaken) {
		return closed, fmt.Errorf("%w; if MySQL was restored from a backup, stop every node and run `seckill migrate --restored`", err)
	}
	if err != nil || p.Generation == 0 {
		return closed, err
	}
	closed = time.Now()
	if err := k.Writer.StoreOutbox(ctx, p.ID); err != nil {
		return closed, fmt.Errorf("store the outbox: %w", err)
	}
	if err := k.Writer.StoreMessages(ctx, p.ID, p.Generation); err != nil {
		return closed, fmt.Errorf("store the messages: %w", err)
	}
	return closed, nil
}

func (k *Keeper) load(ctx context.Context, p *activity.Promotion, closed time.Time) error {
	build, err := k.Tokens.Begin(ctx, p)
	if err != nil {
		return fmt.Errorf("load the tokens: %w", err)
	}
	if err := k.Orders.EachBuyer(ctx, p.ID, func(users []string) error { return build.AddBuyers(ctx, users) }); err != nil {
		return fmt.Errorf("load the buyers: %w", err)
	}
	// Nobody may win while a node can still be refusing on the last generation's lease.
	if err := outlastLease(ctx, closed); err != nil {
		return err
	}
	return build.Open(ctx)
}

func outlastLease(ctx context.Context, closed time.Time) error {
	return clock.Sleep(ctx, time.Until(closed.Add(tokens.Lease)))
}

// free removes what is left of a sale. The fence goes last: the scan takes one without a
// live promotion as a sign that this did not finish.
func (k *Keeper) free(ctx context.Context, promotion, generation int64) error {
	if err := k.Tokens.Free(ctx, promotion, generation); err != nil {
		return err
	}
	return k.Queue.Forget(ctx, promotion)
}
