package shoptest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"seckill/internal/rig"
)

// A Crowd is new shoppers who each click, on any node, until they know the outcome.
type Crowd struct {
	Shoppers int           // 0 keeps them coming until Stop.
	AtOnce   int           // Shoppers at the door together. Default 8.
	Clicks   int           // Clicks that each makes at the same moment. Default 1.
	Gap      time.Duration // Between one shopper's leaving and the next one's coming.
	Nodes    []*Node       // Default all that the shop has.
	Patience time.Duration // How long a click waits for a node that may be frozen. Default rig.Patience.
}

// A Tally counts answers by a problem's code, or as Won, Repeated or Unanswered.
type Tally map[string]int

// The outcomes of a click that have no problem code.
const (
	Won        = "won"
	Repeated   = "repeated"
	Unanswered = "unanswered"
)

// A Rush is a crowd on its way through a sale.
type Rush struct {
	sale     *Sale
	doors    []*Sale
	patience time.Duration
	stopped  atomic.Bool
	working  sync.WaitGroup

	mu    sync.Mutex
	tally Tally
}

// Rush lets a crowd loose and returns at once.
func (s *Sale) Rush(crowd Crowd) *Rush {
	rush := &Rush{sale: s, patience: cmp.Or(crowd.Patience, rig.Patience), tally: Tally{}}
	if crowd.Nodes == nil {
		crowd.Nodes = s.shop.Nodes
	}
	for _, node := range crowd.Nodes {
		rush.doors = append(rush.doors, s.On(node))
	}
	var come atomic.Int64
	ctx := s.shop.tb.Context()
	for range cmp.Or(crowd.AtOnce, 8) {
		rush.working.Go(func() {
			for ctx.Err() == nil && !rush.stopped.Load() && (crowd.Shoppers == 0 || come.Add(1) <= int64(crowd.Shoppers)) {
				rush.shop(ctx, s.NewShopper(), cmp.Or(crowd.Clicks, 1))
				time.Sleep(crowd.Gap)
			}
		})
	}
	s.shop.tb.Cleanup(rush.working.Wait)
	return rush
}

var shoppers atomic.Int64

// NewShopper is a user id that no sale has seen.
func (*Sale) NewShopper() string { return fmt.Sprint("shopper-", shoppers.Add(1)) }

func (r *Rush) shop(ctx context.Context, user string, clicks int) {
	var clicking sync.WaitGroup
	first := rand.IntN(len(r.doors))
	for click := range clicks {
		clicking.Go(func() { r.insist(ctx, user, first+click) })
	}
	clicking.Wait()
}

// insist moves on to the next node at each try, as a load balancer would.
func (r *Rush) insist(ctx context.Context, user string, door int) {
	for deadline := time.Now().Add(3 * rig.Patience); ctx.Err() == nil; door++ {
		if r.click(r.doors[door%len(r.doors)], user) {
			return
		}
		if time.Now().After(deadline) {
			r.sale.shop.tb.Errorf("%s never learnt the outcome; the crowd has heard %v", user, r.Tally())
			r.stopped.Store(true)
			return
		}
		time.Sleep(100*time.Millisecond + rand.N(200*time.Millisecond))
	}
}

// click stops waiting for a node that seems frozen. Its late answer still counts as told.
func (r *Rush) click(door *Sale, user string) (decided bool) {
	result := make(chan bool, 1)
	r.working.Go(func() {
		answer, err := door.TryGrab(user, 0)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.tally[Outcome(answer, err)]++
		result <- !Undecided(answer, err)
	})
	select {
	case decided = <-result:
	case <-time.After(r.patience):
	}
	return decided
}

// Outcome names the result of a click as a Tally does.
func Outcome(answer Answer, err error) string {
	switch {
	case err != nil:
		return Unanswered
	case answer.Status == http.StatusAccepted:
		return Won
	case answer.Status == http.StatusOK:
		return Repeated
	default:
		return cmp.Or(answer.Code, strconv.Itoa(answer.Status))
	}
}

// Tally is the count so far.
func (r *Rush) Tally() Tally {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.tally)
}

// Hears waits until n more clicks have had this outcome.
func (r *Rush) Hears(n int, outcome string) {
	r.sale.shop.tb.Helper()
	goal := r.Tally()[outcome] + n
	rig.Until(r.sale.shop.tb, fmt.Sprintf("%d more clicks are %s", n, outcome), func() bool {
		return r.Tally()[outcome] >= goal
	})
}

// Wait returns once every shopper knows the outcome.
func (r *Rush) Wait() Tally {
	r.working.Wait()
	return r.Tally()
}

// Stop lets no more shoppers come, and waits for those who have.
func (r *Rush) Stop() Tally {
	r.stopped.Store(true)
	return r.Wait()
}

// Refusals is the part of the tally that is neither an order nor a reason to try again.
func (t Tally) Refusals() Tally {
	rest := maps.Clone(t)
	for _, outcome := range []string{Won, Repeated, Unanswered, "unavailable", "too_many_requests", "paced"} {
		delete(rest, outcome)
	}
	return rest
}
