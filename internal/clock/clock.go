// Package clock tells the time that opens and closes sales, which is Redis's.
package clock

import (
	"context"
	"sync/atomic"
	"time"
)

// A Clock is this machine's clock, corrected by its last known distance from Redis's.
// The zero value has no correction.
type Clock struct{ ahead atomic.Int64 }

// Now returns the present time.
func (c *Clock) Now() Time { return At(time.Now().Add(time.Duration(c.ahead.Load()))) }

// Set corrects the clock by a reading that was asked for at the given moment and has
// just arrived. A slow reading says too little to use.
func (c *Clock) Set(reading, asked time.Time) {
	if trip := time.Since(asked); trip < 100*time.Millisecond {
		c.ahead.Store(int64(reading.Sub(asked.Add(trip / 2))))
	}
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
