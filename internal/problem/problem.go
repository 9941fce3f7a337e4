// Package problem names the refusals that a caller can act on.
//
// An error that is not a problem means that the outcome is unknown, and that the
// caller may try again.
package problem

import (
	"errors"
	"fmt"
)

// A Code is the stable name of a refusal.
type Code string

// The codes. docs/api.md says when each is given.
const (
	Unauthorized     Code = "unauthorized"
	Forbidden        Code = "forbidden"
	NotFound         Code = "not_found"
	MethodNotAllowed Code = "method_not_allowed"
	Malformed        Code = "malformed"
	TooLarge         Code = "too_large"
	Invalid          Code = "invalid"
	TooManyRequests  Code = "too_many_requests"
	Unavailable      Code = "unavailable"

	NotEligible    Code = "not_eligible"
	NotStarted     Code = "not_started"
	Ended          Code = "ended"
	Paused         Code = "paused"
	SoldOut        Code = "sold_out"
	NotEnoughStock Code = "not_enough_stock"
	Paced          Code = "paced"

	NotEditable Code = "not_editable"
	AlreadyWon  Code = "already_won"
	HasOrders   Code = "has_orders"
	KeyReused   Code = "idempotency_key_reused"

	WrongAmount     Code = "wrong_amount"
	ReferenceInUse  Code = "reference_in_use"
	OrderExpired    Code = "order_expired"
	OrderCancelled  Code = "order_cancelled"
	OrderFailed     Code = "order_failed"
	AlreadyPaid     Code = "already_paid"
	NotPaid         Code = "not_paid"
	NoDeadline      Code = "no_deadline"
	PaymentRefunded Code = "payment_refunded"
	NoRefundDue     Code = "no_refund_due"
)

// An Error is a refusal, in words that are safe to show to whoever asked.
type Error struct {
	Code   Code
	Detail string
	// Field names the input at fault, where there is one.
	Field string
	// MayReturn is set when stock ran out: whether unpaid orders still hold units.
	MayReturn *bool
}

func (e *Error) Error() string { return e.Detail }

// New returns a refusal with a formatted detail.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// About returns a refusal of one input. Its detail starts with the input's name.
func About(code Code, field, format string, args ...any) *Error {
	return &Error{Code: code, Field: field, Detail: field + " " + fmt.Sprintf(format, args...)}
}

// Bad returns the refusal of an invalid input.
func Bad(field, format string, args ...any) *Error { return About(Invalid, field, format, args...) }

// CodeOf returns the code of err, which is Unavailable unless err is a refusal.
func CodeOf(err error) Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return Unavailable
}
