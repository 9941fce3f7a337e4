package order

import (
	"context"

	"seckill/activity"
	"seckill/internal/database"
	"seckill/internal/journal"
)

// A Tally is what a promotion's rows add up to.
type Tally struct {
	activity.Counts
	// Held and Unpaid are units.
	Held, Unpaid int64
}

// Matches reports whether the ledger says what the rows do.
func (t Tally) Matches(ledger activity.Ledger) bool {
	return t == Tally{Counts: ledger.Counts, Held: ledger.Held(), Unpaid: ledger.Unpaid}
}

// Tally counts a promotion's rows, and reads the promotion as of the same instant. It
// takes no lock, and time in step with the orders.
func (s *Store) Tally(ctx context.Context, promotion int64) (p *activity.Promotion, tally Tally, err error) {
	err = database.Snapshot(ctx, s.db, func(tx database.Tx) error {
		if p, err = s.promotions.Read(ctx, tx, promotion); err == nil {
			tally, err = countRows(ctx, tx, promotion)
		}
		return err
	})
	return p, tally, err
}

// Recount makes the ledger say what the rows do, for when they were changed by hand.
func (s *Store) Recount(ctx context.Context, by journal.Actor, promotion int64) error {
	return s.book(ctx, by, promotion, func(b *booking) error {
		tally, err := countRows(ctx, b.tx, promotion)
		if err != nil {
			return err
		}
		p := b.promotion
		p.Counts, p.Unpaid, p.Taken = tally.Counts, tally.Unpaid, tally.Held+p.Returned
		return b.record(ctx, "rebuild", "", "")
	})
}

func countRows(ctx context.Context, tx database.Tx, promotion int64) (tally Tally, err error) {
	err = tx.QueryRowContext(ctx, `
		SELECT COUNT(IF(status = 'created', 1, NULL)), COUNT(IF(status = 'paid', 1, NULL)),
			COUNT(IF(status = 'cancelled', 1, NULL)), COUNT(IF(status = 'expired', 1, NULL)),
			COUNT(IF(status = 'refunded', 1, NULL)), COUNT(IF(status = 'failed', 1, NULL)),
			COALESCE(SUM(IF(status IN ('created', 'paid', 'refunded') AND NOT restocked, quantity, 0)), 0),
			COALESCE(SUM(IF(status = 'created', quantity, 0)), 0)
		FROM seckill_order WHERE promotion_id = ?`, promotion).Scan(
		&tally.Created, &tally.Paid, &tally.Cancelled, &tally.Expired, &tally.Refunded, &tally.Failed, &tally.Held, &tally.Unpaid)
	return tally, err
}
