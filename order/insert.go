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
	wins.Orders = slices.Clone(wins.Orders)
	slices.SortFunc(wins.Orders, func(a, b Order) int {
		return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), cmp.Compare(a.Number, b.Number))
	})
	// Nearly always every win is new, so none is looked up until a unique key has refused one.
	if stored, err = s.insert(ctx, wins, false); database.IsDuplicate(err) {
		return s.insert(ctx, wins, true)
	}
	return stored, err
}

func (s *Store) insert(ctx context.Context, wins Wins, someKnown bool) (stored Stored, err error) {
	_, err = s.promotions.Book(ctx, wins.PromotionID, func(tx database.Tx, p *activity.Promotion) (err error) {
		if p.Generation != wins.Generation {
			return activity.ErrStale
		}
		was := p.Counts
		for chunk := range slices.Chunk(wins.Orders, statementRows) {
			if someKnown {
				if chunk, err = onlyNew(ctx, tx, chunk); err != nil {
					return err
				}
			}
			created, failed := admit(p, chunk)
			if err := s.add(ctx, tx, EventCreated, created); err != nil {
				return err
			}
			if err := s.add(ctx, tx, EventFailed, failed); err != nil {
				return err
			}
		}
		stored = Stored{Created: int(p.Created - was.Created), Failed: int(p.Failed - was.Failed)}
		return nil
	})
	return stored, err
}

// onlyNew returns the wins that have no row, each of them once.
func onlyNew(ctx context.Context, tx database.Tx, wins []Order) (fresh []Order, err error) {
	known, err := find(ctx, tx, NumbersOf(wins))
	for i := range wins {
		if o := &wins[i]; known[o.Number] == nil {
			known[o.Number], fresh = o, append(fresh, *o)
		}
	}
	return fresh, err
}

// admit turns wins into orders, and counts them in the ledger.
func admit(p *activity.Promotion, wins []Order) (created, failed []Order) {
	created = make([]Order, 0, len(wins))
	for _, o := range wins {
		o.Version++
		if p.Admit(o.Quantity) {
			o.Status = Created
			created = append(created, o)
		} else {
			o.Status = Failed
			failed = append(failed, o)
		}
		count(&p.Ledger, &o, +1)
	}
	return created, failed
}

func (s *Store) add(ctx context.Context, tx database.Tx, event EventType, orders []Order) error {
	if err := insertRows(ctx, tx, orders); err != nil {
		return err
	}
	return s.announce(ctx, tx, event, orders)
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
