package grab

import (
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/internal/clock"
)

const someTime clock.Time = 1_800_000_000_000

// allowed counts how many of 50 clicks of one shopper at the same moment pass.
func allowed(th *throttle, promotion int64, now clock.Time) int {
	var passed atomic.Int32
	var clicks sync.WaitGroup
	for range 50 {
		clicks.Go(func() {
			if th.allows(promotion, "mei", now) {
				passed.Add(1)
			}
		})
	}
	clicks.Wait()
	return int(passed.Load())
}

func TestAShopperGetsABurstAndThenFiveASecond(t *testing.T) {
	for later, want := range map[time.Duration]int{
		199 * time.Millisecond: 0, 200 * time.Millisecond: 1, time.Second: 5, time.Hour: 10,
		-time.Hour: 10, // a clock that is set back must not lock them out
	} {
		th := newThrottle()
		assert.Equal(t, 10, allowed(th, 1, someTime))
		assert.Equal(t, want, allowed(th, 1, someTime.Add(later)), later)
	}
}

func TestHammeringCostsOtherShoppersAndSalesNothing(t *testing.T) {
	th := newThrottle()
	allowed(th, 1, someTime)
	assert.Equal(t, 10, allowed(th, 2, someTime))

	refused := 0
	for shopper := range 2 * slots {
		if !th.allows(1, strconv.Itoa(shopper), someTime) {
			refused++
		}
	}
	assert.Zero(t, refused, "first clicks, by more shoppers than there are slots")
}
