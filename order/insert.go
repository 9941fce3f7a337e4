package order

import (
	"cmp"
	"context"
	"slices"

	"seckill/activity"
	"seckill/internal/database"
)

// statementRows bounds a statement. At 1,000, MariaDB turns an IN list into a slower subquery.
const statementRows = 999

// Stored says what became of wins. Those counted in neither field had rows already.
type Stored struct {
	Created int
	// Failed wins found no unit left, which takes a Redis that forgot earlier wins unnoticed.
	Failed int
}

// Insert gives each win a row, in one transaction. Storing a win again changes nothing.
// Wins of another generation than the sale's are dropped, with activity.ErrStale.
func (s *Store) Insert(ctx context.Context, wins Wins) (stored Stored, err error) {
	// In the order of the primary key, the earliest wins come first and rows land at its end.
	orders := slices.Clone(wins.Orders)
	slices.SortFunc(orders, func(a, b Order) int {
		return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), cmp.Compare(a.Number, b.Number))
	})
	seen := make(map[Number]bool, len(orders))
	orders = slices.DeleteFunc(orders, func(o Order) bool {
		again := seen[o.Number]
		seen[o.Number] = true
		return again
	})
	_, err = s.promotions.Book(ctx, wins.PromotionID, func(tx database.Tx, p *activity.Promotion) error {
		if p.Generation != wins.Generation {
			return activity.ErrStale
		}
		was := p.Counts
		for chunk := range slices.Chunk(orders, statementRows) {
			if err := s.insertNew(ctx, tx, p, chunk); err != nil {
				return err
			}
		}
		stored = Stored{Created: int(p.Created - was.Created), Failed: int(p.Failed - was.Failed)}
		return nil
	})
	return stored, err
}

// insertNew looks for wins that have rows only after a unique key has said that there
// are some, since nearly always there are none.
func (s *Store) insertNew(ctx context.Context, tx database.Tx, p *activity.Promotion, wins []Order) error {
	err := s.insert(ctx, tx, p, wins)
	if !database.IsDuplicate(err) {
		return err
	}
	known, err := find(ctx, tx, NumbersOf(wins))
	if err != nil {
		return err
	}
	wins = slices.DeleteFunc(slices.Clone(wins), func(o Order) bool { return known[o.Number] != nil })
	if len(wins) == 0 {
		return nil
	}
	return s.insert(ctx, tx, p, wins)
}

// insert leaves the ledger as it was if a unique key refuses the statement.
func (s *Store) insert(ctx context.Context, tx database.Tx, p *activity.Promotion, wins []Order) error {
	trial := *p
	created, failed := make([]Order, 0, len(wins)), []Order(nil)
	for _, o := range wins {
		o.Version++
		if trial.Admit(o.Quantity) {
			o.Status = Created
			created = append(created, o)
		} else {
			o.Status = Failed
			failed = append(failed, o)
		}
		count(&trial.Ledger, &o, +1)
	}
	args := make([]any, 0, 10*len(wins))
	for _, r := range append(runsOf(created), runsOf(failed)...) {
		// Converted once for the run, which spares most of the statement's cost on this side.
		o := &r.Alike
		alike := []any{
			o.PromotionID, o.CreatedAt.Column(), o.GoodsID, o.Quantity, o.UnitPrice.String(), string(o.Currency), string(o.Status), o.PayBy.Column(),
		}
		for i := range r.Numbers {
			args = append(append(args, string(r.Numbers[i]), r.UserIDs[i]), alike...)
		}
	}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO seckill_order (order_number, user_id, promotion_id, created_at, goods_id, quantity,
			unit_price, currency, status, pay_by) VALUES `+database.Repeat("(?,?,?,?,?,?,?,?,?,?)", len(wins)), args...)
	if err != nil {
		return err
	}
	*p = trial
	if err := s.announce(ctx, tx, EventCreated, created); err != nil {
		return err
	}
	return s.announce(ctx, tx, EventFailed, failed)
}

// count adds an order to the ledger's counts, or with a sign of -1 takes it out.
func count(ledger *activity.Ledger, o *Order, sign int64) {
	switch o.Status {
	case Created:
		ledger.Created += sign
		ledger.Unpaid += sign * o.Quantity
	case Paid:
		ledger.Paid += sign
	case Cancelled:
		ledger.Cancelled += sign
	case Expired:
		ledger.Expired += sign
	case Refunded:
		ledger.Refunded += sign
	case Failed:
		ledger.Failed += sign
	case Queued:
	}
}

// NumbersOf lists the numbers of orders.
func NumbersOf(orders []Order) []Number {
	numbers := make([]Number, len(orders))
	for i := range orders {
		numbers[i] = orders[i].Number
	}
	return numbers
}
