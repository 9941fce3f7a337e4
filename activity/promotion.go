// Package activity keeps promotions in MySQL: their rules and their SQL.
//
// A promotion's row says what is wanted, whether the API or plain SQL wrote it. Its
// ledger says what has happened. Whoever changes the ledger, or any order of the
// promotion, holds the lock on that row.
package activity

import (
	"cmp"
	"time"

	"seckill/internal/clock"
	"seckill/internal/money"
	"seckill/internal/problem"
)

// A Stage is the status column, which the scan moves forward.
type Stage int8

// The stages.
const (
	NotStarted Stage = iota
	Running
	Finished
)

// A Status is how a promotion looks to its users right now.
type Status string

// The statuses.
const (
	Scheduled Status = "scheduled"
	Active    Status = "active"
	Paused    Status = "paused"
	Ended     Status = "ended"
)

// defaultHold is the time to pay in a promotion that has a checkout and names none.
const defaultHold = 900 * time.Second

// ErrNotFound is the refusal for a promotion that does not exist, or is not shown yet.
var ErrNotFound = problem.New(problem.NotFound, "there is no such promotion")

// A Promotion is one row of seckill_promotion.
type Promotion struct {
	ID      int64        `db:"id"`
	GoodsID string       `db:"goods_id"`
	Count   int64        `db:"ps_count"`
	Price   money.Amount `db:"current_price"`
	Start   clock.Time   `db:"start_time"`
	End     clock.Time   `db:"end_time"`
	Stage   Stage        `db:"status"`
	Paused  bool         `db:"paused"`

	Title         string         `db:"title"`
	Description   string         `db:"description"`
	ImageURL      string         `db:"image_url"`
	ProductURL    string         `db:"product_url"`
	CheckoutURL   string         `db:"checkout_url"`
	OriginalPrice *money.Amount  `db:"original_price"`
	Currency      money.Currency `db:"currency"`
	MaxQuantity   int64          `db:"max_quantity"`
	PayWithin     *int64         `db:"pay_within_seconds"`
	VisibleFrom   clock.Time     `db:"visible_from"`
	RequiredClaim string         `db:"required_claim"`
	Pace          int64          `db:"max_wins_per_second"`

	Ledger

	// Nonsense says which rule a row written with plain SQL breaks. Such a promotion
	// sells nothing until the row is mended.
	Nonsense string `db:"-"`
}

// A Ledger counts a promotion's units and stored orders.
type Ledger struct {
	// Generation numbers the builds of the sale in Redis. It is 0 before the first.
	Generation int64 `db:"generation"`
	// Revision orders the versions of the row that were sent to Redis.
	Revision int64 `db:"revision"`
	// Settled means that the sale has ended and all its orders are stored.
	Settled bool `db:"settled"`

	// Stocked is the highest ps_count that this generation was allowed to sell.
	Stocked int64 `db:"units_stocked"`
	// Taken and Returned are running totals.
	Taken    int64 `db:"units_taken"`
	Returned int64 `db:"units_returned"`
	Unpaid   int64 `db:"units_unpaid"`

	Counts
}

// Counts are a promotion's stored orders by status.
type Counts struct {
	Created   int64 `db:"orders_created"   json:"created"`
	Paid      int64 `db:"orders_paid"      json:"paid"`
	Cancelled int64 `db:"orders_cancelled" json:"cancelled"`
	Expired   int64 `db:"orders_expired"   json:"expired"`
	Refunded  int64 `db:"orders_refunded"  json:"refunded"`
	Failed    int64 `db:"orders_failed"    json:"failed"`
}

// Orders is the number of stored orders, which is also that of their shoppers.
func (c Counts) Orders() int64 {
	return c.Created + c.Paid + c.Cancelled + c.Expired + c.Refunded + c.Failed
}

// Held is the number of units in live orders.
func (l Ledger) Held() int64 { return l.Taken - l.Returned }

// Supply is how many tokens the sale is due in all, counting those already taken.
func (l Ledger) Supply() int64 { return l.Stocked + l.Returned }

// Name is the title, or the goods id for a promotion without one.
func (p *Promotion) Name() string { return cmp.Or(p.Title, p.GoodsID) }

// Hold is how long a winner has to pay. Zero is for ever.
func (p *Promotion) Hold() time.Duration {
	switch {
	case p.PayWithin != nil:
		return time.Duration(*p.PayWithin) * time.Second
	case p.CheckoutURL != "":
		return defaultHold
	}
	return 0
}

// Over reports whether the sale has ended, on time or early.
func (p *Promotion) Over(now clock.Time) bool { return p.Stage == Finished || now >= p.End }

// Halted reports whether selling is held up by an admin or by nonsense in the row.
func (p *Promotion) Halted() bool { return p.Paused || p.Nonsense != "" }

// Visible reports whether shoppers may know of the promotion.
func (p *Promotion) Visible(now clock.Time) bool {
	return now >= p.VisibleFrom && (p.Nonsense == "" || p.Generation > 0)
}

// Status is the promotion's status, given whether its stock is in Redis.
func (p *Promotion) Status(now clock.Time, stocked bool) Status {
	switch {
	case p.Over(now):
		return Ended
	case p.Halted():
		return Paused
	case now >= p.Start && stocked:
		return Active
	}
	return Scheduled
}

// DueStage is what the status column should say, once the stock is in Redis.
func (p *Promotion) DueStage(now clock.Time) Stage {
	switch {
	case p.Over(now):
		return Finished
	case now >= p.Start:
		return Running
	}
	return NotStarted
}

// MayReturn reports whether, with so many units free, others are held by orders that
// are queued or unpaid.
func (p *Promotion) MayReturn(free int64) bool { return p.Count-free > p.Held()-p.Unpaid }
