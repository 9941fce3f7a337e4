package order

import (
	"cmp"
	"context"
	"errors"

	"seckill/internal/database"
	"seckill/internal/input"
	"seckill/internal/journal"
	"seckill/internal/money"
	"seckill/internal/problem"
)

const maxPaymentRef = 128

// A Receipt is the shop's word that money has arrived for an order.
type Receipt struct {
	Ref    input.Name    `json:"payment_ref"`
	Amount *money.Amount `json:"amount"`
	// Currency is optional.
	Currency money.Currency `json:"currency"`
}

// Check reports a receipt that lacks something.
func (r Receipt) Check() error {
	switch err := input.CheckLine(string(r.Ref), maxPaymentRef); {
	case r.Ref == "":
		return problem.Bad("payment_ref", "is required")
	case err != nil:
		return problem.Bad("payment_ref", "%v", err)
	case r.Amount == nil:
		return problem.Bad("amount", "is required")
	}
	return nil
}

var errReferenceInUse = problem.About(problem.ReferenceInUse, "payment_ref", "belongs to another order")

// Pay records a payment. If the order cannot take it, the payment is still recorded, as
// a refund due, and the error says why.
func (s *Store) Pay(ctx context.Context, by journal.Actor, number Number, receipt Receipt) (*Order, error) {
	var refusal error
	o, err := s.bookOne(ctx, by, number, func(b *booking, o *Order) (err error) {
		refusal = nil
		if cmp.Or(receipt.Currency, o.Currency) != o.Currency {
			return problem.About(problem.WrongAmount, "currency", "must be %s", o.Currency)
		}
		if *receipt.Amount != o.Total() {
			return problem.About(problem.WrongAmount, "amount", "must be %s %s", o.Currency.Format(o.Total()), o.Currency)
		}
		payment, err := findPayment(ctx, b.tx, "payment_ref = ?", string(receipt.Ref))
		isNew := errors.Is(err, errNoPayment)
		switch {
		case isNew:
			payment = &Payment{Ref: string(receipt.Ref), Number: o.Number, PromotionID: o.PromotionID,
				Amount: o.Total(), Currency: o.Currency, ReceivedAt: b.now}
		case err != nil:
			return err
		case payment.Number != o.Number:
			return errReferenceInUse
		case payment.Status == Applied:
			return nil
		case payment.Status == PaidBack && o.Status == Created:
			return problem.About(problem.PaymentRefunded, "payment_ref", "was refunded, so it cannot pay the order")
		case o.Status != Created:
			return o.refusal()
		}
		if o.Status != Created {
			refusal = o.refusal()
			return b.owe(ctx, o, payment)
		}
		payment.Status, payment.Reason = Applied, ""
		if err := b.savePayment(ctx, payment); err != nil {
			return err
		}
		return b.changeOne(ctx, EventPaid, o, func(o *Order) { o.Status, o.PaidAt, o.PaymentRef = Paid, b.now, payment.Ref })
	})
	if database.IsDuplicate(err) { // an order of another promotion took the reference just now
		return nil, errReferenceInUse
	}
	return o, cmp.Or(err, refusal)
}

// owe records money that the order cannot take.
func (b *booking) owe(ctx context.Context, o *Order, payment *Payment) error {
	payment.Status, payment.Reason = RefundDue, o.refusal().Code
	if err := b.savePayment(ctx, payment); err != nil {
		return err
	}
	if err := b.store.announce(ctx, b.tx, EventRefundDue, []Order{*o}); err != nil {
		return err
	}
	return b.record(ctx, "refund-due", o.Number, payment.Ref)
}
