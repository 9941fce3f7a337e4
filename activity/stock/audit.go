package stock

import (
	"context"
	"errors"
	"fmt"

	"seckill/activity"
	"seckill/grab/tokens"
	"seckill/internal/clock"
	"seckill/internal/metrics"
	"seckill/order"
)

// An Audit sets a sale's stock, tokens, buyers, outbox and rows side by side.
type Audit struct {
	PromotionID int64 `json:"promotion_id"`
	Balanced    bool  `json:"balanced"`
	// Differences say in words what does not balance.
	Differences []string `json:"differences"`

	// From MySQL.
	Stock      int64 `json:"ps_count"`
	Generation int64 `json:"generation"`
	Rows       int64 `json:"rows"`
	HeldUnits  int64 `json:"held_units"`

	// From Redis, while the sale is there.
	InRedis     bool  `json:"in_redis"`
	Tokens      int64 `json:"tokens"`
	Buyers      int64 `json:"buyers"`
	Outbox      int64 `json:"outbox"`
	OutboxUnits int64 `json:"outbox_units"`
}

// Audit checks a sale without stopping it. A difference is looked for again over a second
// before it is reported, since a change that is on its way to Redis looks like one.
func (k *Keeper) Audit(ctx context.Context, promotion int64) (*Audit, error) {
	first, err := k.Promotions.Get(ctx, promotion)
	if err != nil {
		return nil, err
	}
	for try, before := 1, first; ; try++ {
		audit, err := k.audit(ctx, before, first.Returned)
		if err != nil || audit.Balanced || try == 4 {
			return audit, err
		}
		if err := clock.Sleep(ctx, tokens.Lease*3/2); err != nil {
			return nil, err
		}
		if before, err = k.Promotions.Get(ctx, promotion); err != nil {
			return nil, err
		}
	}
}

// audit follows a reading of MySQL with one of Redis and another of MySQL. However fast the
// sale goes, Redis's totals must lie between the two, give or take the outbox; at rest that
// is an equation.
//
// Redis is held only to the units that had come back at the first look: where they keep
// coming back, every later look finds some more on their way.
func (k *Keeper) audit(ctx context.Context, before *activity.Promotion, returned int64) (*Audit, error) {
	promotion := before.ID
	level, err := k.Tokens.Inspect(ctx, promotion)
	if err != nil {
		return nil, err
	}
	after, rows, err := k.Orders.Tally(ctx, promotion)
	if err != nil {
		return nil, err
	}
	a := &Audit{
		PromotionID: promotion, Differences: []string{},
		Stock: after.Count, Generation: after.Generation, Rows: rows.Orders(), HeldUnits: rows.Held,
		InRedis: level.Generation > 0, Tokens: level.Tokens, Buyers: level.Buyers, Outbox: level.Queued, OutboxUnits: level.QueuedUnits,
	}
	a.checkRows(after, rows)
	if before.Generation > 0 && !after.Settled {
		a.checkRedis(before, level, after, returned)
	}
	a.Balanced = len(a.Differences) == 0
	return a, nil
}

func (a *Audit) expect(holds bool, format string, args ...any) bool {
	if !holds {
		a.Differences = append(a.Differences, fmt.Sprintf(format, args...))
	}
	return holds
}

func (a *Audit) checkRows(p *activity.Promotion, rows order.Tally) {
	a.expect(rows.Held <= p.Count, "live orders hold %d units, of a stock of %d", rows.Held, p.Count)
	a.expect(rows.Matches(p.Ledger), "the rows (%d orders, %d units held) are not what the ledger counts (%d orders, %d units held), or differ from it in status",
		rows.Orders(), rows.Held, p.Orders(), p.Held())
}

func (a *Audit) checkRedis(before *activity.Promotion, level *tokens.Level, after *activity.Promotion, returned int64) {
	sameBuild := before.Generation == after.Generation && level.Generation == after.Generation
	if !a.expect(level.Flaw == "", "%v", level.Flaw) ||
		!a.expect(sameBuild, "Redis has generation %d, and MySQL %d", level.Generation, after.Generation) {
		return
	}
	between := func(what string, least, inRedis, most int64) {
		a.expect(least <= inRedis, "Redis counts %d %s, and MySQL at least %d", inRedis, what, least)
		a.expect(inRedis <= most, "Redis counts %d %s, and MySQL with the outbox at most %d", inRedis, what, most)
	}
	between("units taken", before.Taken, level.Taken(), after.Taken+level.QueuedUnits)
	between("buyers", before.Orders(), level.Buyers, after.Orders()+level.Queued)
	between("tokens supplied", min(before.Count, after.Count)+returned, level.Supplied, max(before.Count, after.Count)+after.Returned)
}

// AuditAll audits every live sale, and reports those that failed the audit before too. Do
// not call it again before it has returned.
func (k *Keeper) AuditAll(ctx context.Context) error {
	unbalanced, lasting := map[int64]bool{}, 0
	for _, p := range k.Catalog.Live() {
		if p.Generation == 0 {
			continue
		}
		audit, err := k.Audit(ctx, p.ID)
		if errors.Is(err, activity.ErrNotFound) {
			continue
		}
		if err != nil {
			return err
		}
		if unbalanced[p.ID] = !audit.Balanced; !audit.Balanced && k.unbalanced[p.ID] {
			lasting++
			k.Log.Error("a sale does not balance: rebuild it", "promotion", p.ID, "differences", audit.Differences)
		}
	}
	k.unbalanced = unbalanced
	metrics.AuditDifferences.Set(float64(lasting))
	return nil
}
