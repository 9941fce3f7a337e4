package order

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"seckill/activity"
	"seckill/internal/clock"
	"seckill/internal/database"
	"seckill/internal/journal"
	"seckill/internal/problem"
)

// A booking is a transaction that holds a promotion's row, and so all of its orders.
type booking struct {
	store     *Store
	tx        database.Tx
	promotion *activity.Promotion
	by        journal.Actor
	now       clock.Time
}

func (s *Store) book(ctx context.Context, by journal.Actor, promotion int64, work func(*booking) error) error {
	_, err := s.promotions.Book(ctx, promotion, func(tx database.Tx, p *activity.Promotion) error {
		return work(&booking{store: s, tx: tx, promotion: p, by: by, now: s.clock.Now()})
	})
	return err
}

// bookOne runs work on one order, and returns the order as work left it.
func (s *Store) bookOne(ctx context.Context, by journal.Actor, number Number, work func(*booking, *Order) error) (o *Order, err error) {
	err = s.book(ctx, by, number.Promotion(), func(b *booking) error {
		found, err := find(ctx, b.tx, []Number{number})
		if o = found[number]; err != nil || o == nil {
			return cmp.Or[error](err, ErrNotFound)
		}
		return work(b, o)
	})
	if errors.Is(err, activity.ErrNotFound) {
		return nil, ErrNotFound
	}
	return o, err
}

// changeOne makes one change to an order, and records who made it.
func (b *booking) changeOne(ctx context.Context, event EventType, o *Order, change func(*Order)) error {
	orders := []Order{*o}
	if err := b.change(ctx, event, orders, change); err != nil {
		return err
	}
	*o = orders[0]
	return b.record(ctx, strings.TrimPrefix(string(event), "order."), o.Number, o.PaymentRef)
}

func (b *booking) record(ctx context.Context, action string, number Number, detail string) error {
	return journal.Record(ctx, b.tx, journal.Entry{
		By: b.by, Action: action, PromotionID: b.promotion.ID, OrderNumber: string(number), Detail: detail,
	})
}

// change is the only way in which stored orders change. The function must leave all the
// orders alike in what it sets, since they are written together.
func (b *booking) change(ctx context.Context, event EventType, orders []Order, change func(*Order)) error {
	if len(orders) == 0 {
		return nil
	}
	ledger, was := &b.promotion.Ledger, orders[0]
	for i := range orders {
		o := &orders[i]
		held := o.Holds()
		count(ledger, o, -1)
		change(o)
		o.Version++
		count(ledger, o, +1)
		if held && !o.Holds() {
			ledger.Returned += o.Quantity
		} else if !held && o.Holds() {
			ledger.Taken += o.Quantity
		}
	}
	o := &orders[0]
	set, args := "status = ?, paid_at = ?, closed_at = ?, payment_ref = ?, restocked = ?", []any{o.Status, o.PaidAt, o.ClosedAt, o.PaymentRef, o.Restocked}
	if o.PayBy != was.PayBy {
		set, args = set+", pay_by = ?", append(args, o.PayBy)
	}
	for chunk := range slices.Chunk(orders, statementRows) {
		numbers := NumbersOf(chunk)
		_, err := b.tx.ExecContext(ctx, "UPDATE seckill_order FORCE INDEX (by_number) SET version = version + 1, "+set+" WHERE "+among(numbers),
			slices.Concat(args, database.Args(numbers))...)
		if err != nil {
			return err
		}
		if err := b.store.announce(ctx, b.tx, event, chunk); err != nil {
			return err
		}
	}
	if (was.Status == Created) != (o.Status == Created) {
		return b.relistRefunds(ctx, NumbersOf(orders), o.Status == Created)
	}
	return nil
}

func (b *booking) closeAs(status Status) func(*Order) {
	return func(o *Order) { o.Status, o.ClosedAt = status, b.now }
}

// refusal says why an order that is not waiting for its payment cannot be treated as one.
func (o *Order) refusal() *problem.Error {
	switch o.Status {
	case Expired:
		return problem.New(problem.OrderExpired, "the order expired at %s", o.ClosedAt)
	case Cancelled:
		return problem.New(problem.OrderCancelled, "the order was cancelled at %s", o.ClosedAt)
	case Failed:
		return problem.New(problem.OrderFailed, "the order failed: there was no unit for it")
	default:
		return problem.New(problem.AlreadyPaid, "the order was already paid at %s", o.PaidAt)
	}
}
