package scheduler_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"

	"seckill/internal/metrics"
	"seckill/scheduler"
)

// runFor runs a pass every 300 ms for a second. It returns the milliseconds at which each run began, and the log.
func runFor(t *testing.T, limit time.Duration, work func(ctx context.Context, run int) error) (starts []int64, log string) {
	synctest.Test(t, func(t *testing.T) {
		var logged strings.Builder
		began := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		scheduler.Run(ctx, slog.New(slog.NewTextHandler(&logged, nil)), []scheduler.Pass{{
			Name: t.Name(), Every: 300 * time.Millisecond, Limit: limit,
			Run: func(ctx context.Context) error {
				starts = append(starts, time.Since(began).Milliseconds())
				return work(ctx, len(starts))
			},
		}})
		log = logged.String()
	})
	return starts, log
}

func TestAPassRunsAtOnceAndThenOnTimeInSilence(t *testing.T) {
	starts, log := runFor(t, time.Second, func(context.Context, int) error { return nil })
	assert.Equal(t, []int64{0, 300, 600, 900}, starts)
	assert.Empty(t, log)
}

func TestAHungPassIsCutOffAndNeverOverlapsItself(t *testing.T) {
	starts, _ := runFor(t, 500*time.Millisecond, func(ctx context.Context, _ int) error {
		<-ctx.Done()
		return ctx.Err()
	})
	assert.Equal(t, []int64{0, 600}, starts)
}

func TestAPassRunsAgainAfterAPanic(t *testing.T) {
	starts, log := runFor(t, time.Second, func(context.Context, int) error { panic("out of order") })
	assert.Len(t, starts, 4)
	assert.Contains(t, log, "out of order")
}

func TestFailuresAreAllCountedAndLoggedOnce(t *testing.T) {
	failures := metrics.JobFailures.WithLabelValues(t.Name())
	before := testutil.ToFloat64(failures)
	_, log := runFor(t, time.Second, func(_ context.Context, run int) error {
		if run <= 3 {
			return errors.New("the store is down")
		}
		return nil
	})
	assert.InDelta(t, 3, testutil.ToFloat64(failures)-before, 0)
	assert.Regexp(t, `^[^\n]*failing[^\n]*the store is down"\n[^\n]*works again[^\n]*\n$`, log)
}

func TestStoppingWaitsForThePassUnderWayAndIsNoFailure(t *testing.T) {
	for _, last := range []int{1, 2} {
		finished := false
		_, log := runFor(t, time.Hour, func(ctx context.Context, run int) error {
			if run == last {
				<-ctx.Done()
				time.Sleep(time.Second)
				finished = true
			}
			return ctx.Err()
		})
		assert.True(t, finished)
		assert.Empty(t, log)
	}
}
