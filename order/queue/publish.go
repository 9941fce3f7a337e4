package queue

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"seckill/order"
)

const (
	// hurry bounds a call that shoppers wait for. It leaves time to go to MySQL instead.
	hurry = 600 * time.Millisecond
	// rest is how long after such a call failed the next ones are not even tried.
	rest = time.Second
)

// The reasons why NATS does not vouch for wins.
var (
	ErrFenceMoved = errors.New("the sale's fence has moved, or is missing")
	errResting    = errors.New("NATS failed a moment ago")
)

// Publish sends wins to the writer in one message. If it returns nil, they will be stored.
func (q *Queue) Publish(ctx context.Context, wins order.Wins) error {
	message, err := wins.Encode()
	if err != nil {
		return err
	}
	var fence int64
	err = q.inAHurry(ctx, func(ctx context.Context) error {
		if _, err := q.js.Publish(ctx, q.subject(orders, wins.PromotionID), message, jetstream.WithRetryAttempts(0)); err != nil {
			return err
		}
		// Only a fence that is read after the acknowledgement shows that no rebuild has missed the message.
		fence, err = q.Fence(ctx, wins.PromotionID)
		return err
	})
	if err == nil && fence != wins.Generation {
		return ErrFenceMoved
	}
	return err
}

// Glimpse returns a sale's fence if NATS can tell at once, for callers who go on without it.
func (q *Queue) Glimpse(ctx context.Context, promotion int64) (fence int64, known bool) {
	err := q.inAHurry(ctx, func(ctx context.Context) (err error) {
		fence, err = q.Fence(ctx, promotion)
		return err
	})
	return fence, err == nil
}

func (q *Queue) inAHurry(ctx context.Context, call func(context.Context) error) error {
	if failed := q.failed.Load(); failed != nil && time.Since(*failed) < rest {
		return errResting
	}
	hurried, cancel := context.WithTimeout(ctx, hurry)
	defer cancel()
	err := call(hurried)
	if err != nil && ctx.Err() == nil { // a caller who gave up sooner says nothing of NATS
		q.failed.Store(new(time.Now()))
	}
	return err
}

// Each calls visit with every readable message of a sale, whoever it has been delivered
// to. It consumes nothing, and so waits for no writer that may have died.
func (q *Queue) Each(ctx context.Context, promotion int64, visit func(order.Wins) error) error {
	for sequence := uint64(1); ; {
		getting, cancel := context.WithTimeout(ctx, patience)
		message, err := q.orders.GetMsg(getting, sequence, jetstream.WithGetMsgSubject(q.subject(orders, promotion)))
		cancel()
		if isAbsent(err) {
			return nil
		}
		if err != nil {
			return err
		}
		sequence = message.Sequence + 1
		if wins, err := order.DecodeWins(message.Data); err == nil && wins.PromotionID == promotion {
			if err := visit(wins); err != nil {
				return err
			}
		}
	}
}
