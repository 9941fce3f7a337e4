package order

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strconv"

	"github.com/jmoiron/sqlx"

	"seckill/internal/clock"
	"seckill/internal/database"
	"seckill/internal/input"
	"seckill/internal/journal"
	"seckill/internal/money"
	"seckill/internal/problem"
)

// A PaymentStatus says what became of money that arrived.
type PaymentStatus string

// The statuses of a payment.
const (
	// Applied money paid its order.
	Applied PaymentStatus = "applied"
	// RefundDue is money that its order could not take.
	RefundDue PaymentStatus = "refund_due"
	// Reinstated money was due back, but its order is open again, and sending the payment
	// again pays it. If the order closes or is paid otherwise first, the money is due again.
	Reinstated PaymentStatus = "reinstated"
	// PaidBack money was due back, and has gone.
	PaidBack PaymentStatus = "refunded"
)

var paymentStatuses = []PaymentStatus{Applied, RefundDue, Reinstated, PaidBack}

var errNoPayment = problem.New(problem.NotFound, "there is no such payment")

// A Payment is one row of seckill_payment.
type Payment struct {
	ID          int64          `db:"id"`
	Ref         string         `db:"payment_ref"`
	Number      Number         `db:"order_number"`
	PromotionID int64          `db:"promotion_id"`
	Amount      money.Amount   `db:"amount"`
	Currency    money.Currency `db:"currency"`
	Status      PaymentStatus  `db:"status"`
	Reason      problem.Code   `db:"reason"`
	ReceivedAt  clock.Time     `db:"received_at"`
	RefundedAt  clock.Time     `db:"refunded_at"`
}

const selectPayments = `SELECT id, payment_ref, order_number, promotion_id, amount, currency, status, reason,
	received_at, refunded_at FROM seckill_payment WHERE `

// Payments returns a page of payments, newest first, and the next page's cursor. An
// empty status matches all.
func (s *Store) Payments(ctx context.Context, status PaymentStatus, page input.Page) ([]Payment, string, error) {
	if status != "" && !slices.Contains(paymentStatuses, status) {
		return nil, "", problem.Bad("status", "must be one of %v", paymentStatuses)
	}
	below, err := page.Below()
	if err != nil {
		return nil, "", err
	}
	where := conditions{"id < ?", []any{below}}
	where.addIf(status != "", "status = ?", status)
	var payments []Payment
	err = s.db.SelectContext(ctx, &payments, selectPayments+where.text+" ORDER BY id DESC LIMIT ?", append(where.args, page.Limit+1)...)
	payments, next := input.Cut(page, payments, func(p Payment) string { return strconv.FormatInt(p.ID, 10) })
	return payments, next, err
}

// Payment returns one payment.
func (s *Store) Payment(ctx context.Context, id int64) (*Payment, error) {
	return findPayment(ctx, s.db, "id = ?", id)
}

// SettleRefund records that money which was due back has gone back.
func (s *Store) SettleRefund(ctx context.Context, by journal.Actor, id int64) (*Payment, error) {
	payment, err := s.Payment(ctx, id)
	if err != nil {
		return nil, err
	}
	err = s.book(ctx, by, payment.PromotionID, func(b *booking) error {
		payment, err = findPayment(ctx, b.tx, "id = ?", id)
		switch {
		case err != nil || payment.Status == PaidBack:
			return err
		case payment.Status == Applied:
			return problem.New(problem.NoRefundDue, "the payment paid order %s: refund the order instead", payment.Number)
		}
		payment.Status, payment.RefundedAt = PaidBack, b.now
		if err := b.savePayment(ctx, payment); err != nil {
			return err
		}
		return b.record(ctx, "refund-settled", payment.Number, payment.Ref)
	})
	return payment, err
}

func findPayment(ctx context.Context, from sqlx.QueryerContext, where string, arg any) (*Payment, error) {
	var payment Payment
	err := sqlx.GetContext(ctx, from, &payment, selectPayments+where, arg)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, errNoPayment
	}
	return &payment, err
}

func (b *booking) savePayment(ctx context.Context, payment *Payment) error {
	statement := "UPDATE seckill_payment SET status = :status, reason = :reason, refunded_at = :refunded_at WHERE id = :id"
	if payment.ID == 0 {
		statement = `INSERT INTO seckill_payment (payment_ref, order_number, promotion_id, amount, currency, status, reason, received_at)
			VALUES (:payment_ref, :order_number, :promotion_id, :amount, :currency, :status, :reason, :received_at)`
	}
	query, args, err := sqlx.Named(statement, payment)
	if err == nil {
		_, err = b.tx.ExecContext(ctx, query, args...)
	}
	return err
}

// relistRefunds takes the orders' refunds off the list of those due when the orders reopen,
// and puts them back when they stop being open. It reads first, because an UPDATE that finds
// nothing would still lock gaps that other sales' payments need.
func (b *booking) relistRefunds(ctx context.Context, numbers []Number, open bool) error {
	from, to := Reinstated, RefundDue
	if open {
		from, to = to, from
	}
	var payments []Payment
	err := b.tx.SelectContext(ctx, &payments, "SELECT id, order_number FROM seckill_payment WHERE status = ? AND promotion_id = ?", from, b.promotion.ID)
	var ids []int64
	for _, payment := range payments {
		if slices.Contains(numbers, payment.Number) {
			ids = append(ids, payment.ID)
		}
	}
	if err != nil || len(ids) == 0 {
		return err
	}
	_, err = b.tx.ExecContext(ctx, "UPDATE seckill_payment SET status = ? WHERE id IN ("+database.Repeat("?", len(ids))+")",
		append([]any{to}, database.Args(ids)...)...)
	return err
}
