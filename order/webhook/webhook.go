// Package webhook sends the feed to the shop's receiver.
//
// The bookmark in MySQL moves past an event only once the receiver has taken it and all
// before it, so every event arrives at least once. No sale waits for anything here.
package webhook

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"seckill/internal/clock"
	"seckill/internal/input"
	"seckill/internal/metrics"
	"seckill/order"
)

const (
	// atOnce is how many deliveries may be under way.
	atOnce = 16
	// turn is how long one pass goes on starting deliveries.
	turn = 30 * time.Second
	// PassLimit leaves the last delivery of a turn its time.
	PassLimit = turn + 2*answerWithin

	firstPause, longestPause = time.Second, time.Minute
)

// A Sender delivers one installation's feed.
type Sender struct {
	orders   *order.Store
	receiver *Receiver
	clock    *clock.Clock
	log      *slog.Logger
}

// NewSender returns a Sender.
func NewSender(orders *order.Store, receiver *Receiver, clock *clock.Clock, log *slog.Logger) *Sender {
	return &Sender{orders: orders, receiver: receiver, clock: clock, log: log}
}

// Deliver sends the events that are due, unless another node is at it. Its error is
// MySQL's: a receiver's failure is logged, counted and tried again by a later call.
func (s *Sender) Deliver(ctx context.Context) error {
	// Taking the lock costs a connection, which an idle shop should not pay every time.
	if _, events, err := s.due(ctx, 1); err != nil || len(events) == 0 {
		return err
	}
	return s.orders.HoldBookmark(ctx, func(ctx context.Context) error {
		starting, cancel := context.WithTimeout(ctx, turn)
		defer cancel()
		for starting.Err() == nil {
			from, events, err := s.due(ctx, input.MaxPage)
			if err != nil || len(events) == 0 {
				return err
			}
			taken, failure := s.send(ctx, starting, events)
			if err := s.move(ctx, from, events[:taken], failure); err != nil {
				return err
			}
		}
		return nil
	})
}

// due returns the bookmark and what to send now. A failing receiver gets one event at a time.
func (s *Sender) due(ctx context.Context, limit int) (order.Bookmark, []order.Event, error) {
	from, err := s.orders.Bookmark(ctx)
	if err != nil || from.RetryAt > s.clock.Now() {
		return from, nil, err
	}
	if from.Failures > 0 {
		limit = 1
	}
	events, _, err := s.orders.Changes(ctx, input.Page{After: from.Delivered, Limit: limit})
	return from, events, err
}

// send starts deliveries in the feed's order until one fails or starting ends. It returns how
// many of the first events were all taken.
func (s *Sender) send(ctx, starting context.Context, events []order.Event) (int, error) {
	group, starting := errgroup.WithContext(starting)
	group.SetLimit(atOnce)
	taken := make([]bool, len(events)+1)
	latest := make(map[order.Number]chan struct{}, len(events)) // each is closed once its event is taken
	for i := 0; i < len(events) && starting.Err() == nil; i++ {
		event, done := &events[i], make(chan struct{})
		earlier := latest[event.Order.Number]
		latest[event.Order.Number] = done
		group.Go(func() error {
			if earlier != nil {
				select {
				case <-earlier:
				case <-starting.Done():
				}
			}
			if starting.Err() != nil {
				return nil
			}
			err := s.receiver.post(ctx, event)
			if taken[i] = err == nil; taken[i] {
				close(done)
			} else if ctx.Err() == nil { // a node that stops is no failure of the receiver's
				metrics.WebhookFailures.Inc()
				return fmt.Errorf("event %s: %w", event.ID, err)
			}
			return nil
		})
	}
	failure := group.Wait()
	return slices.Index(taken, false), failure
}

// move records a round, also while the node stops, so that a restart repeats little.
func (s *Sender) move(ctx context.Context, from order.Bookmark, taken []order.Event, failure error) error {
	to := from
	if len(taken) > 0 {
		to = order.Bookmark{Delivered: taken[len(taken)-1].ID}
	}
	if failure != nil {
		to.Failures++
		to.RetryAt = s.clock.Now().Add(pause(to.Failures))
		s.log.Warn("a webhook failed, and will be tried again", "error", failure, "failures", to.Failures, "retry_at", to.RetryAt.String())
	} else if from.Failures > 0 && to.Failures == 0 {
		s.log.Info("webhooks are taken again")
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	return s.orders.MoveBookmark(ctx, from, to)
}

// pause doubles with each failure.
func pause(failures int) time.Duration {
	return min(firstPause<<min(max(failures-1, 0), 10), longestPause)
}
