package activity

import (
	"cmp"
	"strings"

	"seckill/internal/clock"
	"seckill/internal/input"
	"seckill/internal/money"
	"seckill/internal/problem"
)

// An Edit is what an admin sends to create or change a promotion. A field that is left
// out stays as it is, and a null puts an optional field back to its default.
type Edit struct {
	GoodsID input.Optional[input.Name]    `json:"goods_id,omitzero"`
	Count   input.Optional[input.Whole]   `json:"ps_count,omitzero"`
	Price   input.Optional[*money.Amount] `json:"current_price,omitzero"`
	Start   input.Optional[clock.Time]    `json:"start_time,omitzero"`
	End     input.Optional[clock.Time]    `json:"end_time,omitzero"`

	Title         input.Optional[string]         `json:"title,omitzero"`
	Description   input.Optional[string]         `json:"description,omitzero"`
	ImageURL      input.Optional[string]         `json:"image_url,omitzero"`
	ProductURL    input.Optional[string]         `json:"product_url,omitzero"`
	CheckoutURL   input.Optional[string]         `json:"checkout_url,omitzero"`
	OriginalPrice input.Optional[*money.Amount]  `json:"original_price,omitzero"`
	Currency      input.Optional[money.Currency] `json:"currency,omitzero"`
	MaxQuantity   input.Optional[*input.Whole]   `json:"max_quantity,omitzero"`
	PayWithin     input.Optional[*input.Whole]   `json:"pay_within_seconds,omitzero"`
	VisibleFrom   input.Optional[clock.Time]     `json:"visible_from,omitzero"`
	RequiredClaim input.Optional[string]         `json:"required_claim,omitzero"`
	Pace          input.Optional[input.Whole]    `json:"max_wins_per_second,omitzero"`
}

// draft returns the new promotion that the edit describes.
func (e *Edit) draft(currency money.Currency, now clock.Time) (*Promotion, error) {
	for _, required := range []struct {
		field string
		set   bool
	}{
		{"goods_id", e.GoodsID.Set}, {"ps_count", e.Count.Set}, {"current_price", e.Price.Set},
		{"start_time", e.Start.Set}, {"end_time", e.End.Set},
	} {
		if !required.set {
			return nil, problem.Bad(required.field, "is required")
		}
	}
	p := &Promotion{Currency: currency, MaxQuantity: 1}
	return p, e.fill(p, now)
}

// Apply changes an existing promotion, or says why that is not safe.
func (e *Edit) Apply(p *Promotion, now clock.Time) error {
	was := *p
	started, over := now >= p.Start && p.Generation > 0, p.Over(now) && p.Generation > 0
	const (
		whenStarted = "cannot change once the sale has started, because shoppers may have won on it"
		whenOver    = "cannot change once the sale has ended: create a new promotion to sell more"
	)
	for _, rule := range []struct {
		field   string
		changed bool
		why     string
	}{
		{"goods_id", started && e.GoodsID.Set && string(e.GoodsID.Value) != was.GoodsID, whenStarted},
		{"currency", started && e.Currency.Value != "" && e.Currency.Value != was.Currency, whenStarted},
		// Any start in the past is the start that the sale had.
		{"start_time", started && e.Start.Value > now, whenStarted},
		{"start_time", over && !started && e.Start.Set && e.Start.Value != was.Start, whenOver},
		{"end_time", over && e.End.Set && e.End.Value != was.End, whenOver},
		{"ps_count", over && e.Count.Set && int64(e.Count.Value) != was.Count, whenOver},
	} {
		if rule.changed {
			return problem.About(problem.NotEditable, rule.field, "%s", rule.why)
		}
	}
	if err := e.fill(p, now); err != nil {
		return err
	}
	return p.CheckCovers(p.Held())
}

// CheckCovers refuses a stock below the units that are won.
func (p *Promotion) CheckCovers(won int64) error {
	if p.Count < won {
		return problem.About(problem.AlreadyWon, "ps_count", "cannot go below the %d units that are already won", won)
	}
	return nil
}

// fill copies the edit into p, and checks the result.
func (e *Edit) fill(p *Promotion, now clock.Time) error {
	switch {
	case e.Price.Set && e.Price.Value == nil:
		return problem.Bad("current_price", "is required")
	case e.Start.Set && e.Start.Value == 0:
		return problem.Bad("start_time", "is required")
	case e.End.Set && e.End.Value != p.End && e.End.Value <= now:
		return problem.Bad("end_time", "must be in the future, and after start_time")
	}
	if e.Start.Set && (e.Start.Value > now || p.Start == 0 || p.Start > now) {
		p.Start = max(e.Start.Value, now)
	}
	if e.Currency.Value != "" {
		p.Currency = e.Currency.Value
	}
	take(&p.GoodsID, e.GoodsID, func(id input.Name) string { return string(id) })
	take(&p.Count, e.Count, whole)
	take(&p.Price, e.Price, orZero)
	take(&p.End, e.End, same)
	take(&p.Title, e.Title, strings.TrimSpace)
	take(&p.Description, e.Description, strings.TrimSpace)
	take(&p.ImageURL, e.ImageURL, strings.TrimSpace)
	take(&p.ProductURL, e.ProductURL, strings.TrimSpace)
	take(&p.CheckoutURL, e.CheckoutURL, strings.TrimSpace)
	take(&p.OriginalPrice, e.OriginalPrice, same)
	take(&p.MaxQuantity, e.MaxQuantity, func(n *input.Whole) int64 { return whole(*cmp.Or(n, new(input.Whole(1)))) })
	take(&p.PayWithin, e.PayWithin, func(n *input.Whole) *int64 { return (*int64)(n) })
	take(&p.VisibleFrom, e.VisibleFrom, func(t clock.Time) clock.Time { return shownFrom(t, p.VisibleFrom, now) })
	take(&p.RequiredClaim, e.RequiredClaim, strings.TrimSpace)
	take(&p.Pace, e.Pace, whole)
	if err := p.check(); err != nil {
		return err
	}
	if (e.VisibleFrom.Set || e.End.Set) && p.VisibleFrom >= p.End {
		return problem.Bad("visible_from", "must be before end_time, or nobody would ever see the sale")
	}
	return nil
}

// shownFrom takes a new time in the past to mean "at once".
func shownFrom(wanted, current, now clock.Time) clock.Time {
	if wanted != current && wanted <= now {
		return 0
	}
	return wanted
}

func take[From, To any](field *To, sent input.Optional[From], convert func(From) To) {
	if sent.Set {
		*field = convert(sent.Value)
	}
}

func same[T any](value T) T { return value }

func whole(n input.Whole) int64 { return int64(n) }
