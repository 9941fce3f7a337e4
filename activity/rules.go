package activity

import (
	"cmp"
	"errors"
	"strings"

	"seckill/internal/clock"
	"seckill/internal/input"
	"seckill/internal/problem"
)

// The limits of a promotion.
const (
	MaxCount    = 10_000_000
	MaxQuantity = 10_000
	MaxGoodsID  = 128

	maxTitle       = 200
	maxDescription = 2000
	maxURL         = 2000
	maxClaim       = 200
	maxHoldSeconds = 30 * 24 * 60 * 60
)

// check reports the first rule that the promotion breaks.
func (p *Promotion) check() error {
	for _, rule := range []struct {
		field  string
		broken error
	}{
		{"goods_id", unless(p.GoodsID != "", "must not be empty")},
		{"goods_id", input.CheckLine(p.GoodsID, MaxGoodsID)},
		{"ps_count", input.CheckRange(p.Count, 1, MaxCount)},
		{"currency", p.Currency.Check()},
		{"current_price", p.Currency.CheckPrice(p.Price)},
		{"original_price", p.Currency.CheckPrice(orZero(p.OriginalPrice))},
		{"start_time", unless(p.Start > 0, "must be set")},
		{"start_time", checkTime(p.Start)},
		{"end_time", checkTime(p.End)},
		{"end_time", unless(p.End > p.Start, "must be after start_time")},
		{"visible_from", checkTime(p.VisibleFrom)},
		{"status", input.CheckRange(int64(p.Stage), int64(NotStarted), int64(Finished))},
		{"title", input.CheckLine(p.Title, maxTitle)},
		{"description", input.CheckText(p.Description, maxDescription)},
		{"image_url", checkURL(p.ImageURL)},
		{"product_url", checkURL(p.ProductURL)},
		{"checkout_url", checkURL(p.CheckoutURL)},
		{"max_quantity", input.CheckRange(p.MaxQuantity, 1, MaxQuantity)},
		{"pay_within_seconds", input.CheckRange(orZero(p.PayWithin), 0, maxHoldSeconds)},
		{"required_claim", checkClaim(p.RequiredClaim)},
		{"max_wins_per_second", input.CheckRange(p.Pace, 0, MaxCount)},
	} {
		if rule.broken != nil {
			return problem.Bad(rule.field, "%v", rule.broken)
		}
	}
	return nil
}

func checkTime(t clock.Time) error {
	return unless(t <= clock.Latest, "must be before 19 January 2038, where MySQL's TIMESTAMP ends")
}

func checkURL(text string) error { return cmp.Or(input.CheckURL(text), input.CheckLine(text, maxURL)) }

func checkClaim(text string) error {
	if name, value := splitClaim(text); text != "" && (name == "" || value == "") {
		return errors.New("must be name=value, such as tier=gold")
	}
	return input.CheckLine(text, maxClaim)
}

// Claim is what a shopper's token must carry. The name is empty if anyone may grab.
func (p *Promotion) Claim() (name, value string) { return splitClaim(p.RequiredClaim) }

func splitClaim(text string) (name, value string) {
	name, value, _ = strings.Cut(text, "=")
	return strings.TrimSpace(name), strings.TrimSpace(value)
}

func unless(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return errors.New(otherwise)
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
