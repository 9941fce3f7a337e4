package tokens

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	json "github.com/goccy/go-json/v2"
	"github.com/redis/go-redis/v9"

	"seckill/internal/clock"
	"seckill/internal/money"
	"seckill/order"
)

// A stamp is what a win takes over from the sale at the moment that it is won.
type stamp struct {
	GoodsID  string `json:"goods"`
	Price    int64  `json:"price"`
	Currency string `json:"currency"`
	// Hold is the time to pay, in milliseconds.
	Hold int64 `json:"hold,omitzero"`
}

// An entry of the outbox is this as a line of JSON, and then the user id.
type entry struct {
	Generation int64  `json:"generation"`
	Call       string `json:"call"`
	At         int64  `json:"at"`
	Quantity   int64  `json:"quantity"`
	Stamp      stamp  `json:"stamp"`
}

func (e *entry) order(number order.Number, user string) *order.Order {
	o := &order.Order{
		Number: number, PromotionID: number.Promotion(), UserID: user, GoodsID: e.Stamp.GoodsID, Quantity: e.Quantity,
		UnitPrice: money.Amount(e.Stamp.Price), Currency: money.Currency(e.Stamp.Currency),
		Status: order.Queued, Version: 1, CreatedAt: clock.Time(e.At),
	}
	if e.Stamp.Hold > 0 {
		o.PayBy = clock.Time(e.At + e.Stamp.Hold)
	}
	return o
}

func parseEntry(number order.Number, text string) (*entry, *order.Order, error) {
	header, user, _ := strings.Cut(text, "\n")
	var e entry
	if err := json.Unmarshal([]byte(header), &e); err != nil {
		return nil, nil, fmt.Errorf("outbox entry %q: %w", number, err)
	}
	o := e.order(number, user)
	if !o.IsWinIn(o.PromotionID) {
		return nil, nil, fmt.Errorf("outbox entry %q is not a possible win", number)
	}
	return &e, o, nil
}

// A Sighting is what the outbox knows of one order.
type Sighting struct {
	// Order is nil if the outbox does not have it.
	Order *order.Order
	// Generation is the order's. Without an order it is the build's, or 0 if the build
	// cannot be trusted to have kept one.
	Generation int64
}

// Peek looks for orders of one promotion in its outbox.
func (s *Store) Peek(ctx context.Context, promotion int64, numbers []order.Number) ([]Sighting, error) {
	reply, err := s.run(ctx, peekScript, promotion, withNumbers(nil, numbers)...).StringSlice()
	if err != nil {
		return nil, err
	}
	generation, err := strconv.ParseInt(reply[0], 10, 64)
	if err != nil {
		return nil, err
	}
	sightings := make([]Sighting, len(numbers))
	for i, text := range reply[1:] {
		if sightings[i].Generation = generation; text == "" {
			continue
		}
		e, o, err := parseEntry(numbers[i], text)
		if err != nil {
			return nil, err
		}
		sightings[i] = Sighting{Order: o, Generation: e.Generation}
	}
	return sightings, nil
}

// Queued returns those of the numbers, of any promotions, that are in their outboxes.
func (s *Store) Queued(ctx context.Context, numbers []order.Number) ([]order.Number, error) {
	pipe := s.client.Pipeline()
	found := make([]*redis.BoolCmd, len(numbers))
	for i, number := range numbers {
		found[i] = pipe.HExists(ctx, s.key(number.Promotion(), outboxKey), string(number))
	}
	_, err := pipe.Exec(ctx)
	var queued []order.Number
	for i, number := range numbers {
		if found[i].Val() {
			queued = append(queued, number)
		}
	}
	return queued, err
}

// Backlog is the number of orders in a sale's outbox.
func (s *Store) Backlog(ctx context.Context, promotion int64) (int64, error) {
	return s.client.HLen(ctx, s.key(promotion, outboxKey)).Result()
}

// EachQueued calls visit with the outbox's orders, a chunk at a time. It reaches every
// order that is there for the whole call, and leaves out entries that cannot be read.
func (s *Store) EachQueued(ctx context.Context, promotion int64, visit func(order.Wins) error) error {
	for cursor := uint64(0); ; {
		pairs, next, err := s.client.HScan(ctx, s.key(promotion, outboxKey), cursor, "", 2000).Result()
		if err != nil {
			return err
		}
		byGeneration := map[int64][]order.Order{}
		for pair := range slices.Chunk(pairs, 2) {
			if e, o, err := parseEntry(order.Number(pair[0]), pair[1]); err == nil && o.PromotionID == promotion {
				byGeneration[e.Generation] = append(byGeneration[e.Generation], *o)
			}
		}
		for generation, orders := range byGeneration {
			if err := visit(order.Wins{PromotionID: promotion, Generation: generation, Orders: orders}); err != nil {
				return err
			}
		}
		if cursor = next; cursor == 0 {
			return nil
		}
	}
}

// Clear takes wins that MySQL has committed out of the outbox.
func (s *Store) Clear(ctx context.Context, wins order.Wins) error {
	byQuantity := map[int64][]order.Number{}
	for i := range wins.Orders {
		o := &wins.Orders[i]
		byQuantity[o.Quantity] = append(byQuantity[o.Quantity], o.Number)
	}
	for quantity, numbers := range byQuantity {
		for chunk := range slices.Chunk(numbers, maxArguments) {
			if err := s.run(ctx, clearScript, wins.PromotionID, withNumbers([]any{wins.Generation, quantity}, chunk)...).Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

func withNumbers(args []any, numbers []order.Number) []any {
	args = slices.Grow(args, len(numbers))
	for i := range numbers {
		args = append(args, (*string)(&numbers[i]))
	}
	return args
}
