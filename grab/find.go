package grab

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"slices"
	"time"

	"seckill/activity"
	"seckill/grab/tokens"
	"seckill/internal/clock"
	"seckill/internal/input"
	"seckill/order"
)

// Owns reports whether a number is the shopper's. That takes no store, since numbers are derived.
func (s *Service) Owns(user string, number order.Number) bool {
	return subtle.ConstantTimeCompare([]byte(s.numbers.Of(number.Promotion(), user)), []byte(number)) == 1
}

// Find returns an order, stored or queued. It says order.ErrNotFound only when it knows.
func (s *Service) Find(number order.Number) (*order.Order, error) {
	sighting, err := s.Locate(number)
	return sighting.Order, err
}

// Locate is Find, with the generation of an order that is still queued.
func (s *Service) Locate(number order.Number) (tokens.Sighting, error) {
	o, unread := s.stored.Do(number)
	if o != nil {
		return tokens.Sighting{Order: o}, nil
	}
	sighting, unseen := s.lane(number.Promotion()).peeks.Do(number)
	if sighting.Order != nil {
		return sighting, nil
	}
	if unread != nil {
		return sighting, unread
	}
	// The writer may have moved it from the outbox to MySQL between the two looks. The
	// promotion is read first, so that a sale it calls settled has all its rows.
	p, err := s.Catalog.Reload(number.Promotion())
	if errors.Is(err, activity.ErrNotFound) {
		return tokens.Sighting{}, order.ErrNotFound
	}
	if err != nil {
		return tokens.Sighting{}, err
	}
	if o, err := s.stored.Do(number); o != nil || err != nil {
		return tokens.Sighting{Order: o}, err
	}
	if p.Settled || p.Generation == 0 || p.Generation == sighting.Generation {
		return tokens.Sighting{}, order.ErrNotFound
	}
	s.keeper.Ask(p.ID)
	return tokens.Sighting{}, cmp.Or[error](unseen, errOvertaken)
}

// Await is Find that waits, for as long as the context lasts, while the order is queued.
func (s *Service) Await(ctx context.Context, number order.Number) (*order.Order, error) {
	o, err := s.Find(number)
	for pause := 10 * time.Millisecond; err == nil && o.Status == order.Queued; pause = min(2*pause, 500*time.Millisecond) {
		if clock.Sleep(ctx, pause) != nil {
			break
		}
		if later, err := s.Find(number); err == nil {
			o = later
		}
	}
	return o, err
}

// All returns a page of a shopper's orders, newest promotion first, and the next page's
// cursor. The first page also has those that are queued, on top of its limit.
func (s *Service) All(ctx context.Context, user string, page input.Page) ([]order.Order, string, error) {
	if err := s.listing.Acquire(ctx, 1); err != nil {
		return nil, "", err
	}
	defer s.listing.Release(1)
	var queued []order.Order
	if page.After == "" {
		var err error
		// Before MySQL is read, so that an order on its way there is seen in one place or the other.
		if queued, err = s.queued(ctx, user); err != nil {
			return nil, "", err
		}
	}
	orders, next, err := s.Orders.Search(ctx, order.Filter{UserID: user}, page)
	for _, o := range queued {
		if !slices.ContainsFunc(orders, func(stored order.Order) bool { return stored.Number == o.Number }) {
			orders = append(orders, o)
		}
	}
	slices.SortFunc(orders, func(a, b order.Order) int { return cmp.Compare(b.PromotionID, a.PromotionID) })
	return orders, next, err
}

func (s *Service) queued(ctx context.Context, user string) (orders []order.Order, err error) {
	var possible []order.Number
	for _, p := range s.Catalog.Live() {
		possible = append(possible, s.numbers.Of(p.ID, user))
	}
	numbers, err := s.Tokens.Queued(ctx, possible)
	if err != nil {
		return nil, err
	}
	for _, number := range numbers {
		p, err := s.Catalog.Get(number.Promotion())
		if err != nil {
			return nil, err
		}
		o, err := s.Own(p, user) // which makes the order safe before its number is shown
		if err != nil {
			return nil, err
		}
		if o != nil {
			orders = append(orders, *o)
		}
	}
	return orders, nil
}
