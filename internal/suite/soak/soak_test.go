//go:build soak

package soak

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/faults"
	"seckill/internal/suite/shoptest"
)

var (
	faultCount = flag.Int("faults", 200, "how many faults to cause")
	grabCount  = flag.Int("grabs", 1_000_000, "how many grabs to have answered, at least")
	seedFlag   = flag.Uint64("seed", 0, "the seed of the faults; 0 picks one")
)

func TestMain(m *testing.M) { rig.MainWith(m, 8) }

// faultsPerRound keeps each round's sales small enough to judge after every fault.
const faultsPerRound = 10

// The sales of a round. Nobody may be refused by the ample one. The scarce one is sold out
// most of the time, while its units keep coming back.
var (
	ample  = shoptest.Promotion{Units: 100_000, MaxQuantity: 10_000}
	scarce = shoptest.Promotion{Units: 300, MaxQuantity: 3, PayWithinSeconds: 2}
)

func TestRandomFaults(t *testing.T) {
	seed := cmp.Or(*seedFlag, rand.Uint64N(1e9)+1)
	t.Logf("seed %d", seed)
	scene := faults.NewScene(t, faults.Redis|faults.NATS|faults.MySQL, shoptest.Options{Nodes: 2})
	scene.Random = rand.New(rand.NewPCG(seed, 1))
	deck := deal(rand.New(rand.NewPCG(seed, 2)), *faultCount)

	var total report
	started := time.Now()
	defer func() { t.Logf("seed %d, %s\n%s", seed, time.Since(started).Round(time.Second), &total) }()
	for total.faults < len(deck) {
		scene.Sale = scene.Start(ample)
		trade := startTrade(t, scene.Shop, scene.Sale, scene.Start(scarce), seed+uint64(total.faults))
		for _, next := range deck[total.faults:min(total.faults+faultsPerRound, len(deck))] {
			t.Logf("%4.0fs  fault %d: %s, for %s", time.Since(started).Seconds(), total.faults+1, next.Name, next.lasts)
			mend := next.Strike(scene)
			time.Sleep(next.lasts)
			mend()
			mended := time.Now()
			scene.SellsAgain()
			total.recovered(next.Name, time.Since(mended))

			// One fault at a time: the next waits until this one's wins are in MySQL.
			for _, sale := range trade.sales() {
				if verdict := sale.Settled(); !sound(verdict) {
					total.add(verdict)
					t.Fatalf("after %q: %+v", next.Name, verdict)
				}
			}
		}
		trade.runUntil(*grabCount*total.faults/len(deck) - total.grabs)
		trade.close(&total)
		require.Zero(t, total.broken, "promises broken")
	}
	require.Less(t, total.slowestRecovery, 10*time.Second, "selling must resume within 10 s")
}

// TestLongOutages holds the faults that a test of seconds cannot: those that outlast every
// time-out, lock and retry.
func TestLongOutages(t *testing.T) {
	lengths := map[string]time.Duration{
		"node frozen between script and publish":     30 * time.Second,
		"writer frozen before its commit":            30 * time.Second,
		"scheduler frozen half-way through stocking": 30 * time.Second,
		"NATS down":    30 * time.Second,
		"Redis frozen": 30 * time.Second,
		"MySQL down":   time.Minute,
		"MySQL frozen": time.Minute,
	}
	for name, length := range lengths {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fault := faults.Named(name)
			scene := faults.NewScene(t, fault.Breaks, shoptest.Options{Nodes: 2, Env: []string{"SECKILL_SCAN_EVERY=5s"}})
			scene.Sale = scene.Start(ample)
			order := scene.Becomes(scene.Sale.EventuallyWins("mei"), "created")
			rush := scene.Sale.Rush(shoptest.Crowd{AtOnce: 4, Clicks: 2, Gap: 50 * time.Millisecond, Patience: 2 * time.Second})

			mend := fault.Strike(scene)
			time.Sleep(length)
			rush.Hears(5, fault.Meanwhile)
			if fault.Breaks != 0 {
				promptly(t, "a grab", func() { scene.Sale.Grab("omar") })
				promptly(t, "a repeat", func() { scene.Sale.Grab("mei") })
				promptly(t, "a poll", func() { scene.Call(order.Poll()) })
				promptly(t, "a cancel", func() { scene.Call(order.Cancellation()) })
			}
			mend()
			mended := time.Now()

			scene.SellsAgain()
			require.Less(t, time.Since(mended), 10*time.Second, "selling must resume within 10 s")
			require.Empty(t, rush.Stop().Refusals())
			scene.Sale.SellsOut()
		})
	}
}

func promptly(t *testing.T, what string, call func()) {
	t.Helper()
	asked := time.Now()
	call()
	require.Less(t, time.Since(asked), 2*time.Second, "%s must be answered though a store hangs", what)
}

type timedFault struct {
	faults.Fault
	lasts time.Duration
}

// deal shuffles the whole list again and again, so that every fault comes about as often.
func deal(random *rand.Rand, count int) (deck []timedFault) {
	for len(deck) < count {
		all := faults.All()
		for _, i := range random.Perm(len(all)) {
			longest := 600
			if random.IntN(25) == 0 {
				longest = 7000 // past the 5 s after which a frozen node loses its locks and messages
			}
			deck = append(deck, timedFault{all[i], time.Duration(random.IntN(longest)) * time.Millisecond})
		}
	}
	return deck[:count]
}
