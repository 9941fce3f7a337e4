// Package stock makes Redis agree with MySQL: stocking, returns, rebuilds, settling and
// the audit.
//
// The row says what is wanted, and one pass makes it so. The pass is safe to run at any
// time, from any number of nodes, and to abandon at any step.
package stock

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"seckill/activity"
	"seckill/grab/tokens"
	"seckill/internal/clock"
	"seckill/internal/database"
	"seckill/order"
	"seckill/order/queue"
	"seckill/order/writer"
)

// rebuildsAtOnce bounds the rebuilds that somebody waits for, and apart from them those
// that the scan starts. Each takes two connections to MySQL.
const rebuildsAtOnce = 3

// Parts are what a Keeper works with.
type Parts struct {
	Promotions *activity.Store
	Catalog    *activity.Catalog
	Orders     *order.Store
	Tokens     *tokens.Store
	Queue      *queue.Queue
	Writer     *writer.Writer
	Clock      *clock.Clock
	Log        *slog.Logger
}

// A Keeper runs the pass.
type Keeper struct {
	Parts

	// life outlasts any request: a rebuild that its caller gave up on would leave the sale closed.
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	urgent, routine *semaphore.Weighted
	complaints      rate.Sometimes

	mu     sync.Mutex
	closed bool
	asked  map[request]bool

	// nonsense is what the scan has logged of each promotion, and unbalanced what the last audit found.
	nonsense   map[int64]string
	unbalanced map[int64]bool
}

type request struct {
	promotion int64
	turns     *semaphore.Weighted
}

// NewKeeper returns a Keeper. Close it before its parts.
func NewKeeper(parts Parts) *Keeper {
	life, end := context.WithCancel(context.Background())
	return &Keeper{
		Parts: parts, life: life, end: end, asked: map[request]bool{},
		urgent: semaphore.NewWeighted(rebuildsAtOnce), routine: semaphore.NewWeighted(rebuildsAtOnce),
		complaints: rate.Sometimes{Interval: 5 * time.Second},
	}
}

// Close gives the rebuilds under way a moment to finish, and abandons the rest.
func (k *Keeper) Close() {
	k.mu.Lock()
	k.closed = true
	k.mu.Unlock()
	defer time.AfterFunc(2*time.Second, k.end).Stop()
	k.running.Wait()
	k.end()
}

// Ask has a sale looked at, and rebuilt if need be, without waiting for that.
func (k *Keeper) Ask(promotion int64) { k.ask(request{promotion, k.urgent}) }

func (k *Keeper) ask(r request) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed || k.asked[r] {
		return
	}
	k.asked[r] = true
	k.running.Go(func() {
		err := k.locked(r, time.Second, func(ctx context.Context) error { return k.repair(ctx, r.promotion) })
		if err != nil && k.life.Err() == nil && !errors.Is(err, database.ErrLocked) {
			k.complaints.Do(func() { k.Log.Warn("a sale needs a rebuild, which failed", "promotion", r.promotion, "error", err) })
		}
		_ = clock.Sleep(k.life, 100*time.Millisecond) // a crowd asks all the time
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.asked, r)
	})
}

// await runs work under the sale's lock. The work goes on if the caller stops waiting.
func (k *Keeper) await(ctx context.Context, promotion int64, work func(context.Context) error) error {
	done := make(chan error, 1)
	k.mu.Lock()
	if k.closed {
		done <- context.Canceled
	} else {
		k.running.Go(func() { done <- k.locked(request{promotion, k.urgent}, 8*time.Second, work) })
	}
	k.mu.Unlock()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (k *Keeper) locked(r request, wait time.Duration, work func(context.Context) error) error {
	if err := r.turns.Acquire(k.life, 1); err != nil {
		return err
	}
	defer r.turns.Release(1)
	ctx, cancel := context.WithTimeout(k.life, 10*time.Minute)
	defer cancel()
	return k.Promotions.Exclusively(ctx, r.promotion, wait, work)
}
