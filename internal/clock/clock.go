// Package clock tells the time that opens and closes sales, which is Redis's.
package clock

import (
	"context"
	"sync/atomic"
	"time"
)

// A Clock runs on from Redis's last reading, whatever is done to this machine's date. It is
// never ahead of Redis, so no node ends a sale early. The zero value tells the machine's time.
type Clock struct{ last atomic.Pointer[reading] }

type reading struct{ said, arrived time.Time }

// Now returns the present time.
func (c *Clock) Now() Time {
	if last := c.last.Load(); last != nil {
		return At(last.said.Add(time.Since(last.arrived)))
	}
	return At(time.Now())
}

// Set corrects the clock by a reading that was asked for at the given moment and has just
// arrived. Redis's time is then from that reading to the whole trip later. A clock within
// that span is left alone, since a slow reading would only set it back.
func (c *Clock) Set(said, asked time.Time) {
	now := time.Now()
	if last := c.last.Load(); last != nil {
		if ahead := last.said.Add(now.Sub(last.arrived)).Sub(said); ahead > 0 && ahead <= now.Sub(asked) {
			return
		}
	}
	c.last.Store(&reading{said, now})
}

// Sleep waits for d, or returns the context's error if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
