package order

import (
	"context"

	"seckill/activity"
	"seckill/internal/clock"
	"seckill/internal/journal"
	"seckill/internal/problem"
)

// Each change here is safe to ask for twice: the second time it returns the order as it is.

// Cancel closes an unpaid order, and returns its units to the ledger.
func (s *Store) Cancel(ctx context.Context, by journal.Actor, number Number) (*Order, error) {
	return s.bookOne(ctx, by, number, func(b *booking, o *Order) error {
		switch o.Status {
		case Cancelled:
			return nil
		case Created:
			return b.changeOne(ctx, EventCancelled, o, b.closeAs(Cancelled))
		default:
			return o.refusal()
		}
	})
}

// Extend gives an unpaid order a later deadline.
func (s *Store) Extend(ctx context.Context, by journal.Actor, number Number, payBy clock.Time) (*Order, error) {
	if err := s.checkDeadline(payBy); err != nil {
		return nil, err
	}
	return s.bookOne(ctx, by, number, func(b *booking, o *Order) error {
		switch {
		case o.Status != Created:
			return o.refusal()
		case o.PayBy == 0:
			return problem.New(problem.NoDeadline, "the order never expires, so there is nothing to extend")
		case payBy < o.PayBy:
			return problem.Bad("pay_by", "must not be before the present deadline, %s", o.PayBy)
		case payBy == o.PayBy:
			return nil
		}
		return b.changeOne(ctx, EventExtended, o, func(o *Order) { o.PayBy = payBy })
	})
}

func (s *Store) checkDeadline(payBy clock.Time) error {
	switch {
	case payBy == 0:
		return problem.Bad("pay_by", "is required")
	case payBy <= s.clock.Now() || payBy > clock.Latest:
		return problem.Bad("pay_by", "must be in the future, and before 19 January 2038")
	}
	return nil
}

// Refund records that a paid order's money went back. With restock, its units return
// too, also if the refund itself was recorded earlier.
func (s *Store) Refund(ctx context.Context, by journal.Actor, number Number, restock bool) (*Order, error) {
	return s.bookOne(ctx, by, number, func(b *booking, o *Order) error {
		switch {
		case o.Status == Paid:
			return b.changeOne(ctx, EventRefunded, o, func(o *Order) { o.Status, o.ClosedAt, o.Restocked = Refunded, b.now, restock })
		case o.Status != Refunded:
			return problem.New(problem.NotPaid, "the order is %s, so there is no payment to refund", o.Status)
		case restock && !o.Restocked:
			return b.changeOne(ctx, EventRestocked, o, func(o *Order) { o.Restocked = true })
		}
		return nil
	})
}

// CheckReinstate says why an order cannot be reopened with so many units free.
func (o *Order) CheckReinstate(free int64) error {
	switch {
	case o.Status != Cancelled && o.Status != Expired:
		return o.refusal()
	case free <= 0:
		return problem.New(problem.SoldOut, "no unit is free for the order")
	case free < o.Quantity:
		return problem.New(problem.NotEnoughStock, "the order needs %d units, and only %d are free", o.Quantity, free)
	}
	return nil
}

// Reinstate reopens a closed order, with a new time to pay. The caller has closed the
// given generation and stored its wins, so that a unit that looks free is free.
func (s *Store) Reinstate(ctx context.Context, by journal.Actor, number Number, generation int64) (*Order, error) {
	return s.bookOne(ctx, by, number, func(b *booking, o *Order) error {
		p := b.promotion
		switch {
		case o.Status == Created:
			return nil
		case p.Generation != generation:
			return activity.ErrStale
		}
		if err := o.CheckReinstate(p.Count - p.Held()); err != nil {
			return err
		}
		return b.changeOne(ctx, EventReinstated, o, func(o *Order) {
			o.Status, o.ClosedAt, o.PayBy = Created, 0, 0
			if hold := p.Hold(); hold > 0 {
				o.PayBy = b.now.Add(hold)
			}
		})
	})
}
