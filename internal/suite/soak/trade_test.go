//go:build soak

package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

// The crowd comes at about shoppers/gap a second, which leaves a small machine time to recover.
const (
	shoppers = 48
	gap      = 8 * time.Millisecond
)

// A trade is one round's business: shoppers who grab, pay and cancel, and an admin who meddles.
type trade struct {
	t             *testing.T
	shop          *shoptest.Shop
	ample, scarce *shoptest.Sale
	stop          context.CancelFunc
	working       sync.WaitGroup
	grabs         atomic.Int64

	mu       sync.Mutex
	outcomes shoptest.Tally
	refused  int
	closedAs map[string]string // by order number: the status that a payment or a cancel was answered with
}

func startTrade(t *testing.T, shop *shoptest.Shop, ample, scarce *shoptest.Sale, seed uint64) *trade {
	ctx, stop := context.WithCancel(t.Context())
	tr := &trade{t: t, shop: shop, ample: ample, scarce: scarce, stop: stop, outcomes: shoptest.Tally{}, closedAs: map[string]string{}}
	t.Cleanup(tr.working.Wait)
	every := func(pause time.Duration, stream uint64, act func(*rand.Rand)) {
		tr.working.Go(func() {
			for random := rand.New(rand.NewPCG(seed, stream)); ctx.Err() == nil; time.Sleep(pause) {
				act(random)
			}
		})
	}
	for i := range uint64(shoppers) {
		every(gap, i, tr.visit)
	}
	every(400*time.Millisecond, shoppers, tr.meddle)
	return tr
}

func (tr *trade) sales() []*shoptest.Sale { return []*shoptest.Sale{tr.ample, tr.scarce} }

// visit is one shopper. Some click again after winning, on any node.
func (tr *trade) visit(random *rand.Rand) {
	sale, quantity := tr.scarce, 1+random.IntN(scarce.MaxQuantity)
	if random.IntN(10) == 0 && tr.ample.Winners() < ample.Units/2 {
		sale, quantity = tr.ample, 1
	}
	user := sale.NewShopper()
	answer := tr.grab(random, sale, user, quantity, sale == tr.ample)
	if !answer.HasOrder() {
		return
	}
	order := shoptest.Decode[shoptest.Order](answer)
	switch random.IntN(20) {
	case 0:
		tr.finish(random, order.Payment())
	case 1, 2:
		tr.finish(random, order.Cancellation())
	case 3, 4, 5, 6:
		tr.grab(random, sale, user, quantity, true)
	case 7, 8:
		if polled := tr.call(random, order.Poll()); polled.Status == http.StatusNotFound {
			tr.t.Errorf("%s was told that order %s does not exist", user, order.Number)
		}
	}
}

func (tr *trade) grab(random *rand.Rand, sale *shoptest.Sale, user string, quantity int, mustWin bool) shoptest.Answer {
	return tr.persist(random, func(node *shoptest.Node) (shoptest.Answer, error) {
		answer, err := sale.On(node).TryGrab(user, quantity)
		if err == nil {
			tr.grabs.Add(1)
		}
		tr.mu.Lock()
		defer tr.mu.Unlock()
		tr.outcomes[shoptest.Outcome(answer, err)]++
		if mustWin && !answer.HasOrder() && !shoptest.Undecided(answer, err) {
			tr.refused++
			tr.t.Logf("%s of promotion %d was answered %s", user, sale.ID, answer)
		}
		return answer, err
	})
}

// finish pays or cancels. Losing the race with expiry is a 409.
func (tr *trade) finish(random *rand.Rand, call shoptest.Request) {
	answer := tr.call(random, call)
	if answer.Status == http.StatusOK {
		order := shoptest.Decode[shoptest.Order](answer)
		tr.mu.Lock()
		defer tr.mu.Unlock()
		tr.closedAs[order.Number] = order.Status
	} else if answer.Status != http.StatusConflict && tr.t.Context().Err() == nil {
		tr.t.Errorf("%s was answered %s", call.Path, answer)
	}
}

// meddle changes the scarce sale. A cut below what is won is refused, as it should be.
func (tr *trade) meddle(random *rand.Rand) {
	admin := func(method, path, body string) { tr.call(random, shoptest.AsAdmin(method, tr.scarce.Path(path), body)) }
	switch random.IntN(6) {
	case 0:
		admin(http.MethodPost, "/pause", "")
		admin(http.MethodPost, "/resume", "")
	case 1:
		admin(http.MethodPost, "/cancel-unpaid", "")
	case 2, 3:
		admin(http.MethodPatch, "", fmt.Sprintf(`{"ps_count": %d}`, scarce.Units+random.IntN(scarce.Units)))
	}
}

func (tr *trade) call(random *rand.Rand, call shoptest.Request) shoptest.Answer {
	return tr.persist(random, func(node *shoptest.Node) (shoptest.Answer, error) { return tr.shop.On(node).Try(call) })
}

func (tr *trade) persist(random *rand.Rand, try func(*shoptest.Node) (shoptest.Answer, error)) shoptest.Answer {
	for deadline := time.Now().Add(rig.Patience); ; time.Sleep(time.Duration(50+random.IntN(150)) * time.Millisecond) {
		answer, err := try(tr.shop.Nodes[random.IntN(len(tr.shop.Nodes))])
		if !shoptest.Undecided(answer, err) || tr.t.Context().Err() != nil {
			return answer
		}
		if time.Now().After(deadline) {
			tr.t.Errorf("a caller never learnt the outcome; the last answer was %s, error %v", answer, err)
			return answer
		}
	}
}

// runUntil lets the crowd go on until this many of its grabs have been answered.
func (tr *trade) runUntil(grabs int) {
	for tr.grabs.Load() < int64(grabs) {
		before := tr.grabs.Load()
		rig.Until(tr.t, "more grabs are answered", func() bool { return tr.grabs.Load() > before })
	}
	tr.stop()
	tr.working.Wait()
}

// close sells both sales to the last unit, judges them, and ends them.
func (tr *trade) close(total *report) {
	// With no hold about to run out, a unit that is free at the end can only be stranded.
	tr.shop.Persists(shoptest.AsAdmin(http.MethodPatch, tr.scarce.Path(""), `{"pay_within_seconds": 3600}`)).Is(http.StatusOK)
	tr.shop.Persists(shoptest.AsAdmin(http.MethodPost, tr.scarce.Path("/cancel-unpaid"), "")).Is(http.StatusOK)
	for _, sale := range tr.sales() {
		verdict := sale.Drain()
		total.add(verdict)
		total.stranded += verdict.Free()
		if sound(verdict) {
			sale.Balances()
		}
		tr.shop.Persists(shoptest.AsAdmin(http.MethodPost, sale.Path("/end"), "")).Is(http.StatusOK)
	}
	for number, told := range tr.closedAs {
		var status string
		require.NoError(tr.t, tr.shop.DB.Get(&status, "SELECT status FROM seckill_order WHERE order_number = ?", number))
		if status != told {
			total.contradicted++
			tr.t.Logf("order %s was said to be %s, and is %s", number, told, status)
		}
		tr.outcomes[told]++
	}
	var expired int
	require.NoError(tr.t, tr.shop.DB.Get(&expired,
		"SELECT COUNT(*) FROM seckill_order WHERE promotion_id = ? AND status = 'expired'", tr.scarce.ID))
	tr.outcomes["expired"] = expired
	total.grabs += int(tr.grabs.Load())
	total.refused += tr.refused
	total.count(tr.outcomes)
}
