package console

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"seckill/internal/clock"
	"seckill/web/access"
)

// A watch shares a reading of a sale whose cost grows with the sale. However many admins look,
// a node takes one at a time, and rests fifty times as long as the last one took.
type watch[Value any] struct {
	readings *otter.Cache[int64, reading[Value]]
	take     otter.LoaderFunc[int64, reading[Value]]
}

// A reading that is still being taken has no time.
type reading[Value any] struct {
	Value  Value
	At     clock.Time
	Failed bool
	rest   time.Duration
}

func newWatch[Value any](leastRest time.Duration, read func(context.Context, int64) (Value, error)) *watch[Value] {
	type entry = otter.Entry[int64, reading[Value]]
	return &watch[Value]{
		readings: otter.Must(&otter.Options[int64, reading[Value]]{
			MaximumSize:       256,
			RefreshCalculator: otter.RefreshWritingFunc(func(e entry) time.Duration { return e.Value.rest }),
			ExpiryCalculator:  otter.ExpiryWritingFunc(func(e entry) time.Duration { return e.Value.rest + 15*time.Second }),
		}),
		take: func(ctx context.Context, promotion int64) (reading[Value], error) {
			ctx, cancel := context.WithTimeout(ctx, access.Lengthy)
			defer cancel()
			began := time.Now()
			value, err := read(ctx, promotion)
			rest := max(leastRest, 50*time.Since(began))
			if err != nil {
				rest = 10 * time.Second // its time was spent waiting for a store
			}
			return reading[Value]{Value: value, At: clock.At(began), Failed: err != nil, rest: rest}, nil
		},
	}
}

// latest waits only a moment for a new reading: a slow one must not keep an admin from the pause button.
func (w *watch[Value]) latest(promotion int64) reading[Value] {
	last, known := w.readings.GetEntry(promotion)
	if known && last.RefreshableAfter() > 0 {
		return last.Value
	}
	select {
	case fresh := <-w.readings.Refresh(context.Background(), promotion, w.take):
		return fresh.Value
	case <-time.After(250 * time.Millisecond):
		return last.Value
	}
}

func (w *watch[Value]) forget(promotion int64) { w.readings.Invalidate(promotion) }
