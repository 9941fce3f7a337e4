package grab

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"seckill/activity"
	"seckill/grab/tokens"
	"seckill/internal/batch"
	"seckill/internal/clock"
	"seckill/internal/metrics"
	"seckill/order"
	"seckill/order/queue"
)

// A lane is one sale's way through a node.
type lane struct {
	*Service
	promotion int64
	grabs     *batch.Batcher[tokens.Grab, answer]
	peeks     *batch.Batcher[order.Number, tokens.Sighting]
	memory    *memory
	used      atomic.Bool

	mu sync.Mutex
	// seen is the furthest that any batch has found the sale.
	seen tokens.Mark
}

// An answer is what a batch found for one grab.
type answer struct {
	refusal
	// order is a queued order that is now safe.
	order *order.Order
	// unchecked means that the refusal holds only if MySQL has no order of the shopper.
	unchecked bool
}

var (
	grabSizes = metrics.BatchSize.WithLabelValues("grab")

	errOvertaken = tokens.Flaw("generation")
)

func newLane(s *Service, promotion int64) *lane {
	l := &lane{Service: s, promotion: promotion, memory: newMemory()}
	l.used.Store(true)
	l.grabs = batch.New(batch.Limits{Size: tokens.MaxBatch, Abreast: 15, Waiting: 16, Patience: 1500 * time.Millisecond}, l.serve)
	l.peeks = batch.New(batch.Limits{Size: tokens.MaxBatch, Waiting: 8, Patience: 700 * time.Millisecond},
		func(ctx context.Context, numbers []order.Number) ([]tokens.Sighting, error) {
			return s.Tokens.Peek(ctx, promotion, numbers)
		})
	return l
}

// serve answers a batch. While the sale has no sound build, it asks for one and waits, so
// that shoppers see a short rebuild only as a slow answer.
func (l *lane) serve(ctx context.Context, grabs []tokens.Grab) ([]answer, error) {
	l.used.Store(true)
	grabSizes.Observe(float64(len(grabs)))
	p, err := l.row()
	for err == nil {
		now := l.Clock.Now()
		if p.Settled {
			return l.refuseByRow(p, tokens.Ended, tokens.Lease, grabs), nil
		}
		answers, failure := l.take(ctx, grabs)
		if failure != nil && p.Generation == 0 && now < p.Start && !p.Over(now) {
			return l.refuseByRow(p, tokens.NotStarted, min(tokens.Lease, p.Start.Sub(l.Clock.Now())), grabs), nil
		}
		if _, flawed := errors.AsType[tokens.Flaw](failure); !flawed {
			return answers, failure
		}
		l.keeper.Ask(l.promotion)
		if clock.Sleep(ctx, 25*time.Millisecond) != nil {
			return nil, failure
		}
		p, err = l.Catalog.Reload(l.promotion)
	}
	return nil, err
}

// row returns the promotion. Until a sale is stocked, Redis cannot tell of a change to it, so
// its row is read anew while MySQL answers.
func (l *lane) row() (*activity.Promotion, error) {
	p, err := l.Catalog.Get(l.promotion)
	if err == nil && p.Generation == 0 && l.Catalog.Reached() {
		if latest, err := l.Catalog.Reload(l.promotion); err == nil {
			return latest, nil
		}
	}
	return p, err
}

// take runs the script, and makes the orders in its reply safe.
func (l *lane) take(ctx context.Context, grabs []tokens.Grab) ([]answer, error) {
	sent := time.Now()
	round, err := l.Tokens.Take(ctx, l.promotion, l.see(tokens.Mark{}), l.maxBacklog, grabs)
	if err != nil {
		return nil, err
	}
	l.see(round.Mark)
	answers := make([]answer, len(grabs))
	wins := order.Wins{PromotionID: l.promotion, Generation: round.Generation}
	for i, outcome := range round.Outcomes {
		answers[i] = answer{refusal: refusal{outcome.Verdict, round.Tokens, round.MaxQuantity}, order: outcome.Order}
		if outcome.Order != nil {
			if wins.Orders == nil {
				wins.Orders = make([]order.Order, 0, len(grabs)-i)
			}
			wins.Orders = append(wins.Orders, *outcome.Order)
		}
	}
	if err := l.vouch(ctx, wins); err != nil {
		return nil, err
	}
	l.memory.note(round.Generation, wins.Orders)
	if round.Lease > 0 {
		l.grant(lease{round.Generation, round.Buyers, round.MaxQuantity, round.Refusal, sent.Add(round.Lease)},
			len(grabs)-len(wins.Orders), l.Tokens.EachBuyer)
	}
	return answers, nil
}

// see notes a mark, and returns the furthest so far.
func (l *lane) see(mark tokens.Mark) tokens.Mark {
	l.mu.Lock()
	defer l.mu.Unlock()
	if cmp.Or(mark.Generation-l.seen.Generation, mark.Taken-l.seen.Taken) > 0 {
		l.seen = mark
	}
	return l.seen
}

// vouch makes sure that a round's wins will be stored, and that its refusals did not come
// from a Redis that the sale has left behind.
func (l *lane) vouch(ctx context.Context, wins order.Wins) error {
	if len(wins.Orders) == 0 {
		if fence, known := l.Queue.Glimpse(ctx, l.promotion); known && fence > wins.Generation {
			return errOvertaken
		}
		return nil
	}
	err := l.Queue.Publish(ctx, wins)
	if err == nil {
		return nil
	}
	if errors.Is(err, queue.ErrFenceMoved) {
		l.keeper.Ask(l.promotion)
	}
	metrics.DirectWrites.Inc()
	stored, err := l.Writer.Store(ctx, wins)
	switch {
	case errors.Is(err, activity.ErrStale):
		l.see(tokens.Mark{Generation: wins.Generation + 1})
		return errOvertaken
	case stored.Failed > 0:
		return errors.New("MySQL had no unit for a win")
	}
	return err
}

// refuseByRow answers for a sale that is not in Redis: one that is settled, or not yet stocked.
func (l *lane) refuseByRow(p *activity.Promotion, verdict tokens.Verdict, lasts time.Duration, grabs []tokens.Grab) []answer {
	answers := make([]answer, len(grabs))
	for i, grab := range grabs {
		answers[i] = answer{refusal: while(verdict, grab.Quantity, p.MaxQuantity), unchecked: p.Orders() > 0}
	}
	l.memory.note(p.Generation, nil)
	l.grant(lease{p.Generation, p.Orders(), p.MaxQuantity, verdict, time.Now().Add(lasts)}, len(grabs), l.Orders.EachBuyer)
	return answers
}

// A buyerSource lists a sale's buyers, a chunk at a time.
type buyerSource func(ctx context.Context, promotion int64, visit func([]string) error) error

// grant starts a lease, and has the buyers copied if the node cannot use it without.
func (l *lane) grant(lease lease, refused int, source buyerSource) {
	if !l.memory.grant(lease, refused) {
		return
	}
	go func() {
		defer l.memory.copied()
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		// A copy that fails is only too small, and so is not used.
		_ = source(ctx, l.promotion, func(users []string) error {
			l.memory.add(lease.generation, users)
			return nil
		})
	}()
}
