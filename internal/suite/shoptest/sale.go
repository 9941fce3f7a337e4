package shoptest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

// A Promotion is what an admin asks for. Only Units is needed: by default it is a
// kettle at 19.90, on sale from now for an hour.
type Promotion struct {
	Units            int       `json:"ps_count"`
	GoodsID          string    `json:"goods_id"`
	Title            string    `json:"title"`
	Price            string    `json:"current_price"`
	Start            time.Time `json:"start_time"`
	End              time.Time `json:"end_time"`
	Description      string    `json:"description,omitzero"`
	ImageURL         string    `json:"image_url,omitzero"`
	ProductURL       string    `json:"product_url,omitzero"`
	OriginalPrice    string    `json:"original_price,omitzero"`
	Currency         string    `json:"currency,omitzero"`
	CheckoutURL      string    `json:"checkout_url,omitzero"`
	MaxQuantity      int       `json:"max_quantity,omitzero"`
	PayWithinSeconds int       `json:"pay_within_seconds,omitzero"`
	VisibleFrom      time.Time `json:"visible_from,omitzero"`
	RequiredClaim    string    `json:"required_claim,omitzero"`
	MaxWinsPerSecond int       `json:"max_wins_per_second,omitzero"`
}

// JSON is the body that creates the promotion, with the defaults filled in.
func (p Promotion) JSON() string {
	p.GoodsID, p.Title, p.Price = cmp.Or(p.GoodsID, "SKU-1"), cmp.Or(p.Title, "Kettle"), cmp.Or(p.Price, "19.90")
	p.Start = cmp.Or(p.Start, time.Now().Add(-time.Second)).Truncate(time.Millisecond)
	p.End = cmp.Or(p.End, p.Start.Add(time.Hour)).Truncate(time.Millisecond)
	body, _ := json.Marshal(p) // Strings, numbers and ordinary times cannot fail.
	return string(body)
}

// A Sale is one promotion of a shop, and a record of what its shoppers were told.
type Sale struct {
	ID int64

	shop *Shop
	told *ledger
}

// Create creates a promotion and does not wait for it to open.
func (s *Shop) Create(promotion Promotion) *Sale {
	s.tb.Helper()
	answer := s.Admin(http.MethodPost, "/promotions", promotion.JSON()).Is(http.StatusCreated)
	return s.Sale(Decode[struct{ ID int64 }](answer).ID)
}

// Start creates a promotion and waits until it is active.
func (s *Shop) Start(promotion Promotion) *Sale {
	s.tb.Helper()
	sale := s.Create(promotion)
	sale.Becomes("active")
	return sale
}

// Sale takes up a promotion that was made some other way.
func (s *Shop) Sale(id int64) *Sale { return &Sale{ID: id, shop: s, told: newLedger()} }

// On is the same sale, called through another node.
func (s *Sale) On(node *Node) *Sale { return &Sale{ID: s.ID, shop: s.shop.On(node), told: s.told} }

// Path is "/promotions/ID" and then rest.
func (s *Sale) Path(rest string) string { return fmt.Sprintf("/promotions/%d%s", s.ID, rest) }

// Admin calls one of the sale's admin routes, such as "/pause", or "" for the sale itself.
func (s *Sale) Admin(method, rest, body string) Answer {
	s.shop.tb.Helper()
	return s.shop.Admin(method, s.Path(rest), body)
}

// Becomes waits until shoppers see the promotion with this status.
func (s *Sale) Becomes(status string) {
	s.shop.tb.Helper()
	rig.Until(s.shop.tb, "the promotion is "+status, func() bool {
		answer := s.shop.Call(Request{Path: "/api/v1" + s.Path("")})
		return answer.Status == http.StatusOK && Decode[struct{ Status string }](answer).Status == status
	})
}

// TryGrab is one click, which may get no answer. A quantity of 0 sends no body.
func (s *Sale) TryGrab(user string, quantity int) (Answer, error) {
	call := AsShopper(user, http.MethodPost, s.Path("/grab"))
	if quantity != 0 {
		call.Body = fmt.Sprintf(`{"quantity": %d}`, quantity)
	}
	answer, err := s.shop.Try(call)
	if err != nil || !answer.HasOrder() {
		return answer, err
	}
	var order Order
	if err := json.Unmarshal(answer.Body, &order); err != nil {
		s.shop.tb.Errorf("%s was answered %s: %v", user, answer, err)
	}
	s.told.record(user, order)
	return answer, nil
}

// HasOrder says whether a grab was answered with an order, new or not.
func (a Answer) HasOrder() bool { return a.Status == http.StatusAccepted || a.Status == http.StatusOK }

// Grab is one click, whatever it is answered.
func (s *Sale) Grab(user string) Answer {
	s.shop.tb.Helper()
	return s.GrabUnits(user, 0)
}

// GrabUnits is Grab with a quantity.
func (s *Sale) GrabUnits(user string, quantity int) Answer {
	s.shop.tb.Helper()
	answer, err := s.TryGrab(user, quantity)
	require.NoError(s.shop.tb, err)
	return answer
}

// Wins requires that one click wins a new order.
func (s *Sale) Wins(user string) Order {
	s.shop.tb.Helper()
	return Decode[Order](s.Grab(user).Is(http.StatusAccepted))
}

// Repeats requires that one click brings back the order that user has.
func (s *Sale) Repeats(user string) Order {
	s.shop.tb.Helper()
	return Decode[Order](s.Grab(user).Is(http.StatusOK))
}

// Refuses requires that one click is refused with this code.
func (s *Sale) Refuses(user, code string) Answer {
	s.shop.tb.Helper()
	answer := s.Grab(user)
	require.Equal(s.shop.tb, code, answer.Code, "%s was answered %s", user, answer)
	return answer
}

// Insists clicks until the outcome is known, as the sale page does.
func (s *Sale) Insists(user string, quantity int) Answer {
	s.shop.tb.Helper()
	return s.shop.persist(user+" learns the outcome", func() (Answer, error) { return s.TryGrab(user, quantity) })
}

// EventuallyWins clicks, through refusals too, until user has an order.
func (s *Sale) EventuallyWins(user string) Order {
	s.shop.tb.Helper()
	var answer Answer
	rig.Until(s.shop.tb, user+" wins", func() bool {
		answer, _ = s.TryGrab(user, 0) // No answer is no order.
		return answer.HasOrder()
	})
	return Decode[Order](answer)
}

// Undecided says whether a call's result tells its sender to try again.
func Undecided(answer Answer, err error) bool {
	return err != nil || answer.Status == http.StatusServiceUnavailable || answer.Status == http.StatusTooManyRequests
}
