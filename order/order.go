// Package order keeps orders in MySQL: the guarded insert, each change of status,
// payments, the feed and look-ups.
//
// Every write holds the promotion's row, and changes the orders, the ledger and the
// feed in one transaction. So of two changes that race, the second sees the first.
package order

import (
	"strings"

	"github.com/jmoiron/sqlx"

	"seckill/activity"
	"seckill/internal/clock"
	"seckill/internal/money"
	"seckill/internal/problem"
)

// A Status is where an order is in its life.
type Status string

// The statuses. Queued is the only one that has no row.
const (
	Queued    Status = "queued"
	Created   Status = "created"
	Paid      Status = "paid"
	Cancelled Status = "cancelled"
	Expired   Status = "expired"
	Refunded  Status = "refunded"
	Failed    Status = "failed"
)

// ErrNotFound is the refusal for an order that does not exist, or is somebody else's.
var ErrNotFound = problem.New(problem.NotFound, "there is no such order")

// An Order is one shopper's win in one promotion. Its CBOR keys are a stored format,
// in NATS and in the feed: add to them, and never reuse one.
type Order struct {
	Number      Number         `cbor:"1,keyasint,omitempty"`
	PromotionID int64          `cbor:"2,keyasint"`
	UserID      string         `cbor:"3,keyasint,omitempty"`
	GoodsID     string         `cbor:"4,keyasint"`
	Quantity    int64          `cbor:"5,keyasint"`
	UnitPrice   money.Amount   `cbor:"6,keyasint"`
	Currency    money.Currency `cbor:"7,keyasint"`
	Status      Status         `cbor:"8,keyasint"`
	Version     int64          `cbor:"9,keyasint"`
	CreatedAt   clock.Time     `cbor:"10,keyasint"`
	PayBy       clock.Time     `cbor:"11,keyasint,omitempty"`
	PaidAt      clock.Time     `cbor:"12,keyasint,omitempty"`
	ClosedAt    clock.Time     `cbor:"13,keyasint,omitempty"`
	PaymentRef  string         `cbor:"14,keyasint,omitempty"`
	Restocked   bool           `cbor:"15,keyasint,omitempty"`
}

// Total is what the order costs.
func (o *Order) Total() money.Amount { return o.UnitPrice.Times(o.Quantity) }

// Holds reports whether the order keeps its units from other shoppers.
func (o *Order) Holds() bool {
	return o.Status != Cancelled && o.Status != Expired && o.Status != Failed && !o.Restocked
}

// A View is an order as the API and webhooks show it.
type View struct {
	Number      Number     `json:"order_number"`
	PromotionID int64      `json:"promotion_id"`
	UserID      string     `json:"user_id"`
	GoodsID     string     `json:"goods_id"`
	Quantity    int64      `json:"quantity"`
	UnitPrice   string     `json:"unit_price"`
	TotalAmount string     `json:"total_amount"`
	Currency    string     `json:"currency"`
	Status      Status     `json:"status"`
	CreatedAt   clock.Time `json:"created_at"`
	Version     int64      `json:"version"`
	PayBy       clock.Time `json:"pay_by,omitzero"`
	CheckoutURL string     `json:"checkout_url,omitzero"`
	PaymentRef  string     `json:"payment_ref,omitzero"`
	PaidAt      clock.Time `json:"paid_at,omitzero"`
	ClosedAt    clock.Time `json:"closed_at,omitzero"`
	Restocked   bool       `json:"restocked,omitzero"`
}

// View shows the order. While it can be paid, it links to the promotion's checkout.
func (o *Order) View(checkoutURL string) View {
	if o.Status != Queued && o.Status != Created {
		checkoutURL = ""
	}
	return View{
		Number: o.Number, PromotionID: o.PromotionID, UserID: o.UserID, GoodsID: o.GoodsID, Quantity: o.Quantity,
		UnitPrice: o.Currency.Format(o.UnitPrice), TotalAmount: o.Currency.Format(o.Total()), Currency: string(o.Currency),
		Status: o.Status, CreatedAt: o.CreatedAt, Version: o.Version, PayBy: o.PayBy,
		CheckoutURL: strings.ReplaceAll(checkoutURL, "{order_number}", string(o.Number)),
		PaymentRef:  o.PaymentRef, PaidAt: o.PaidAt, ClosedAt: o.ClosedAt, Restocked: o.Restocked,
	}
}

// A Store reads and writes orders, their payments and their feed.
type Store struct {
	db         *sqlx.DB
	promotions *activity.Store
	clock      *clock.Clock
}

// NewStore returns a Store.
func NewStore(db *sqlx.DB, promotions *activity.Store, clock *clock.Clock) *Store {
	return &Store{db: db, promotions: promotions, clock: clock}
}
