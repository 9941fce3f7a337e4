package order

import (
	"context"
	"fmt"
	"slices"
	"time"

	"seckill/internal/clock"
	"seckill/internal/journal"
)

// CancelUnpaid cancels the unpaid orders that a promotion has now, and counts them.
func (s *Store) CancelUnpaid(ctx context.Context, by journal.Actor, promotion int64) (int, error) {
	return s.eachUnpaid(ctx, by, promotion, "cancel-unpaid", func(b *booking, orders []Order) (int, error) {
		return len(orders), b.change(ctx, EventCancelled, orders, b.closeAs(Cancelled))
	})
}

// ExtendUnpaid moves every earlier deadline in a promotion to payBy, and counts them.
func (s *Store) ExtendUnpaid(ctx context.Context, by journal.Actor, promotion int64, payBy clock.Time) (int, error) {
	if err := s.checkDeadline(payBy); err != nil {
		return 0, err
	}
	return s.eachUnpaid(ctx, by, promotion, "extend-unpaid", func(b *booking, orders []Order) (int, error) {
		orders = slices.DeleteFunc(orders, func(o Order) bool { return o.PayBy == 0 || o.PayBy >= payBy })
		return len(orders), b.change(ctx, EventExtended, orders, func(o *Order) { o.PayBy = payBy })
	})
}

// eachUnpaid works in short transactions, so that the sale's new orders are stored in between.
func (s *Store) eachUnpaid(ctx context.Context, by journal.Actor, promotion int64, action string,
	change func(*booking, []Order) (int, error),
) (total int, err error) {
	last, until := Order{CreatedAt: 1}, s.clock.Now().Add(clockSlack)
	for first, more := true, true; more; first = false {
		var changed int
		after := last
		err := s.book(ctx, by, promotion, func(b *booking) error {
			orders, err := read(ctx, b.tx, `
				FORCE INDEX (by_status) WHERE status = 'created' AND promotion_id = ? AND created_at <= ?
				AND (created_at > ? OR created_at = ? AND order_number > ?) ORDER BY created_at, order_number LIMIT ?`,
				promotion, until, after.CreatedAt, after.CreatedAt, after.Number, statementRows)
			if err != nil {
				return err
			}
			if more = len(orders) == statementRows; more {
				last = orders[len(orders)-1]
			}
			if changed, err = change(b, orders); err != nil || changed == 0 && !first {
				return err
			}
			return b.record(ctx, action, "", fmt.Sprint(changed, " orders"))
		})
		if err != nil {
			return total, err
		}
		total += changed
	}
	return total, nil
}

// clockSlack is how far a node's clock may be behind the one that stamped an order.
const clockSlack = 50 * time.Millisecond

// expiryRows is the most orders that expire in one transaction. On a busy node each round
// trip waits its turn, so small transactions would fall behind.
const expiryRows = 8 * statementRows

// Overdue returns the promotions whose unpaid orders are the longest overdue, each with the
// last deadline among those orders.
func (s *Store) Overdue(ctx context.Context) (overdue []Deadline, err error) {
	err = s.db.SelectContext(ctx, &overdue, `
		SELECT promotion_id, MAX(pay_by) AS pay_by FROM (
			SELECT promotion_id, pay_by FROM seckill_order FORCE INDEX (by_deadline)
			WHERE status = 'created' AND pay_by <= ? ORDER BY pay_by LIMIT ?
		) AS oldest GROUP BY promotion_id`, s.clock.Now(), expiryRows)
	return overdue, err
}

// A Deadline is one that has passed, in one promotion.
type Deadline struct {
	PromotionID int64      `db:"promotion_id"`
	PayBy       clock.Time `db:"pay_by"`
}

// Expire closes some of a promotion's orders that are still unpaid, and were due by a deadline.
func (s *Store) Expire(ctx context.Context, passed Deadline) (expired int, err error) {
	err = s.book(ctx, journal.Nobody, passed.PromotionID, func(b *booking) error {
		orders, err := read(ctx, b.tx, "FORCE INDEX (by_deadline) WHERE status = 'created' AND pay_by <= ? AND promotion_id = ? ORDER BY pay_by LIMIT ?",
			passed.PayBy, passed.PromotionID, expiryRows)
		if expired = len(orders); err != nil {
			return err
		}
		return b.change(ctx, EventExpired, orders, b.closeAs(Expired))
	})
	return expired, err
}
