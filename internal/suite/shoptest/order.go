package shoptest

import (
	"fmt"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

// An Order is an order as the API shows it.
type Order struct {
	Number      string    `json:"order_number"`
	PromotionID int64     `json:"promotion_id"`
	UserID      string    `json:"user_id"`
	GoodsID     string    `json:"goods_id"`
	Quantity    int       `json:"quantity"`
	UnitPrice   string    `json:"unit_price"`
	TotalAmount string    `json:"total_amount"`
	Currency    string    `json:"currency"`
	Status      string    `json:"status"`
	Version     int       `json:"version"`
	CreatedAt   time.Time `json:"created_at"`
	PayBy       time.Time `json:"pay_by"`
	CheckoutURL string    `json:"checkout_url"`
	PaymentRef  string    `json:"payment_ref"`
	PaidAt      time.Time `json:"paid_at"`
	ClosedAt    time.Time `json:"closed_at"`
}

// Poll is the shopper's request for the order.
func (o Order) Poll() Request { return AsShopper(o.UserID, http.MethodGet, "/orders/"+o.Number) }

// Cancellation is the shopper's request to cancel the order.
func (o Order) Cancellation() Request {
	return AsShopper(o.UserID, http.MethodPost, "/orders/"+o.Number+"/cancel")
}

// Payment is the back end's request that pays the order in full, always with the
// same reference.
func (o Order) Payment() Request {
	body := fmt.Sprintf(`{"payment_ref": "pay-%s", "amount": %q}`, o.Number, o.TotalAmount)
	return AsAdmin(http.MethodPost, "/orders/"+o.Number+"/pay", body)
}

// Polls requires that the order's shopper finds it, and returns it as it is now.
func (s *Shop) Polls(order Order) Order {
	s.tb.Helper()
	return Decode[Order](s.Call(order.Poll()).Is(http.StatusOK))
}

// Becomes polls until the order has this status. Its shopper may hear 503
// meanwhile, but never that there is no such order.
func (s *Shop) Becomes(order Order, status string) Order {
	s.tb.Helper()
	rig.Until(s.tb, "order "+order.Number+" is "+status, func() bool {
		answer, err := s.Try(order.Poll())
		if Undecided(answer, err) {
			return false
		}
		order = Decode[Order](answer.Is(http.StatusOK))
		return order.Status == status
	})
	return order
}

// Pays requires that a payment in full is taken.
func (s *Shop) Pays(order Order) Order {
	s.tb.Helper()
	return s.moves(order.Payment(), "paid")
}

// RefusesPayment requires that a payment in full is refused with this code.
func (s *Shop) RefusesPayment(order Order, code string) Answer {
	s.tb.Helper()
	return s.Call(order.Payment()).IsProblem(http.StatusConflict, code)
}

// Cancels requires that the order's shopper can cancel it.
func (s *Shop) Cancels(order Order) Order {
	s.tb.Helper()
	return s.moves(order.Cancellation(), "cancelled")
}

func (s *Shop) moves(call Request, status string) Order {
	s.tb.Helper()
	order := Decode[Order](s.Call(call).Is(http.StatusOK))
	require.Equal(s.tb, status, order.Status)
	return order
}
