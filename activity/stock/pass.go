package stock

import (
	"context"
	"errors"
	"time"

	"seckill/activity"
	"seckill/grab/tokens"
	"seckill/internal/clock"
)

// lead is how long before its start a sale is stocked.
const lead = 10 * time.Minute

// A reason says why a sale needs a rebuild. Each tokens.Flaw is one too.
type reason string

const (
	sound      reason = ""
	unstocked  reason = "first"
	finished   reason = "finished"
	generation reason = "generation"
	rolledBack reason = "rolled_back"
	stockCut   reason = "stock_cut"
	fenceAmiss reason = "fence"
	byAdmin    reason = "admin"
)

// Reconcile runs the pass for one sale. When it returns nil, every node sells by the row
// as it was at the call.
func (k *Keeper) Reconcile(ctx context.Context, promotion int64) error {
	why, err := k.adjustNow(ctx, promotion)
	switch {
	case err != nil:
		return err
	case why == finished:
		// Selling has stopped with the new terms. Settling may take long, and nobody waits for it.
		defer k.Ask(promotion)
	case why != sound:
		if err := k.await(ctx, promotion, func(ctx context.Context) error { return k.repair(ctx, promotion) }); err != nil {
			return err
		}
	}
	return k.AwaitLease(ctx, promotion)
}

// Resupply puts the units that have come back on sale again. It waits for no rebuild,
// since each ends by doing the same.
func (k *Keeper) Resupply(ctx context.Context, promotion int64) error {
	why, err := k.adjustNow(ctx, promotion)
	if why != sound {
		k.Ask(promotion)
	}
	return err
}

// AwaitLease returns once no node refuses grabs on a word that Redis gave before the call.
func (k *Keeper) AwaitLease(ctx context.Context, promotion int64) error {
	level, err := k.Tokens.Inspect(ctx, promotion)
	if err != nil {
		return err
	}
	return clock.Sleep(ctx, level.LeaseLeft())
}

func (k *Keeper) adjustNow(ctx context.Context, promotion int64) (reason, error) {
	p, err := k.Promotions.Get(ctx, promotion)
	if err != nil {
		return sound, err
	}
	return k.adjust(ctx, p)
}

// adjust does all that needs no lock, and says why the sale needs a rebuild if it does.
// The row must have been read before the call.
func (k *Keeper) adjust(ctx context.Context, p *activity.Promotion) (reason, error) {
	now := k.Clock.Now()
	over := p.Over(now)
	switch {
	case p.Generation == 0 && (p.Nonsense != "" || !over && p.Start.Sub(now) > lead):
		return sound, nil
	case p.Settled && over && p.Stage == activity.Finished:
		return sound, nil
	case p.Generation == 0 || p.Settled:
		return unstocked, nil
	}
	level, err := k.Tokens.Inspect(ctx, p.ID)
	switch {
	case err != nil:
		return sound, err
	case level.Flaw != "":
		return reason(level.Flaw), nil
	case level.Generation != p.Generation:
		return generation, nil
	case level.Taken() < p.Taken:
		return rolledBack, nil
	}
	err = k.amend(ctx, p, level)
	switch {
	case errors.Is(err, activity.ErrStale) || errors.Is(err, tokens.ErrOvertaken):
		return generation, nil
	case err != nil:
		return sound, err
	case over:
		return finished, nil
	case p.Count < p.Stocked:
		return stockCut, nil
	}
	// While NATS is away, wins go straight to MySQL, and a rebuild could not be done anyway.
	if fence, known := k.Queue.Glimpse(ctx, p.ID); known && fence != p.Generation {
		return fenceAmiss, nil
	}
	return sound, nil
}

// amend sends an open build what has changed in the row.
func (k *Keeper) amend(ctx context.Context, p *activity.Promotion, level *tokens.Level) (err error) {
	revised := level.Terms != tokens.TermsOf(p) ||
		p.Nonsense == "" && (p.Count > p.Stocked || p.Stage != p.DueStage(k.Clock.Now()))
	if revised {
		if p, err = k.Promotions.Revise(ctx, p.ID, p.Generation); err != nil {
			return err
		}
	}
	if revised || level.Supplied < p.Supply() {
		return k.Tokens.Amend(ctx, p)
	}
	return nil
}
