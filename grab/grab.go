// Package grab is the shopper's path: place a grab, find an order.
//
// No order number leaves this package until its order is safe: in MySQL, or in both
// Redis and NATS. Every call to a store is shared by all the shoppers who are waiting.
package grab

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"seckill/activity"
	"seckill/activity/stock"
	"seckill/grab/tokens"
	"seckill/internal/batch"
	"seckill/internal/metrics"
	"seckill/internal/problem"
	"seckill/order"
)

// A Service takes grabs and finds orders.
type Service struct {
	stock.Parts
	keeper     *stock.Keeper
	numbers    *order.Numbers
	maxBacklog int

	lanes    sync.Map // promotion id to *lane
	stored   *batch.Batcher[order.Number, *order.Order]
	throttle *throttle
	// listing bounds the one read that shoppers do not share, so that they cannot take the
	// connections that payments need.
	listing *semaphore.Weighted
}

// New returns a Service. A sale with maxBacklog unstored orders takes no more wins.
func New(keeper *stock.Keeper, numbers *order.Numbers, maxBacklog int) *Service {
	s := &Service{Parts: keeper.Parts, keeper: keeper, numbers: numbers, maxBacklog: maxBacklog, throttle: newThrottle(), listing: semaphore.NewWeighted(4)}
	sizes := metrics.BatchSize.WithLabelValues("read")
	s.stored = batch.New(batch.Limits{Size: 500, Waiting: 32, Patience: time.Second},
		func(ctx context.Context, numbers []order.Number) ([]*order.Order, error) {
			sizes.Observe(float64(len(numbers)))
			return s.Orders.Find(ctx, numbers)
		})
	return s
}

var errHammering = problem.New(problem.TooManyRequests, "too many grabs in a short time: wait a second")

// Grab tries to win units of a promotion for a shopper. It returns their order, and whether
// this very grab won it. The order is shared: do not change it.
func (s *Service) Grab(p *activity.Promotion, user string, quantity int64) (o *order.Order, won bool, err error) {
	if now := s.Clock.Now(); now >= p.Start && !s.throttle.allows(p.ID, user, now) {
		return nil, false, errHammering
	}
	return s.try(p, user, quantity)
}

// Own returns a shopper's order in a promotion, or nil if they have none. For a shopper
// without one it reads nothing from MySQL.
func (s *Service) Own(p *activity.Promotion, user string) (*order.Order, error) {
	o, _, err := s.try(p, user, 0)
	return o, err
}

// try is a grab or, with a quantity of 0, only its first question.
func (s *Service) try(p *activity.Promotion, user string, quantity int64) (*order.Order, bool, error) {
	lane := s.lane(p.ID)
	known, isBuyer := lane.memory.recall(user, quantity)
	if known.verdict != 0 {
		return nil, false, known.explain(p)
	}
	number := s.numbers.Of(p.ID, user)
	// A known winner's order is usually stored, and then their repeat is only a poll.
	var unread error
	if isBuyer && s.Catalog.Reached() {
		var o *order.Order
		if o, unread = s.stored.Do(number); o != nil {
			return o, false, nil
		}
	}
	answer, err := lane.grabs.Do(tokens.Grab{UserID: user, Number: number, Quantity: quantity})
	switch {
	case err != nil:
		return nil, false, err
	case answer.order != nil:
		return answer.order, answer.verdict == tokens.Won, nil
	case answer.verdict != tokens.Repeat && !answer.unchecked:
		return nil, false, answer.explain(p)
	case unread != nil:
		return nil, false, unread
	}
	o, err := s.stored.Do(number)
	switch {
	case err != nil || o != nil:
		return o, false, err
	case answer.unchecked:
		return nil, false, answer.explain(p)
	}
	return nil, false, errors.New("a buyer is in neither the outbox nor MySQL")
}

// Tidy lets go of what the node remembers of sales that nobody has asked for since the last call.
func (s *Service) Tidy() {
	for id, value := range s.lanes.Range {
		if l, ok := value.(*lane); ok && !l.used.Swap(false) {
			s.lanes.Delete(id)
		}
	}
}

func (s *Service) lane(promotion int64) *lane {
	value, ok := s.lanes.Load(promotion)
	if !ok {
		value, _ = s.lanes.LoadOrStore(promotion, newLane(s, promotion))
	}
	l, _ := value.(*lane)
	return l
}
