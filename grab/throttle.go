package grab

import (
	"hash/maphash"
	"sync/atomic"

	"seckill/internal/clock"
)

// A shopper may grab in one promotion burst times at once, and then once an interval.
const (
	burst    = 10
	interval = 200 // milliseconds
)

// A slot is a tag of the shopper above the time at which their allowance is whole again.
const (
	slots    = 1 << 16
	timeBits = 42
	timeMask = 1<<timeBits - 1
)

// A throttle limits each shopper, in half a megabyte however many there are. Two who share
// a slot push each other out, which only ever makes it more lenient. A limiter object for
// each shopper would cost a crowd of first-time losers more than refusing them does.
type throttle struct {
	seed  maphash.Seed
	table [slots]atomic.Uint64
}

func newThrottle() *throttle { return &throttle{seed: maphash.MakeSeed()} }

func (t *throttle) allows(promotion int64, user string, now clock.Time) bool {
	hash := maphash.String(t.seed, user) ^ maphash.Comparable(t.seed, promotion)
	slot, tag := &t.table[hash%slots], hash&^timeMask
	for {
		was, whole := slot.Load(), uint64(now)
		// A time too far ahead is from before the clock was set back.
		if due := was & timeMask; was&^timeMask == tag && due <= whole+2*burst*interval {
			whole = max(whole, due)
		}
		if whole-uint64(now) > (burst-1)*interval {
			return false
		}
		if slot.CompareAndSwap(was, tag|(whole+interval)) {
			return true
		}
	}
}
