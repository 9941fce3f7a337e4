package clock_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/clock"
)

var spellings = map[string]string{
	"2027-03-01T20:00:00+08:00":      "2027-03-01T12:00:00Z",
	"2027-03-01 20:00:00 +0800":      "2027-03-01T12:00:00Z",
	"2027-03-01T20:00+08":            "2027-03-01T12:00:00Z",
	" 2027-03-01t12:00:00z ":         "2027-03-01T12:00:00Z",
	"2027-03-01 12:00 UTC":           "2027-03-01T12:00:00Z",
	"2027-03-01T06:30:00.1239-05:30": "2027-03-01T12:00:00.123Z",
	"1970-01-01T00:00:00Z":           "1970-01-01T00:00:00.001Z",
	"0001-01-01T00:00:00Z":           "1970-01-01T00:00:00.001Z",
	"9999-12-31T23:59:59-08:00":      "9999-12-31T23:59:59.999Z",
}

func TestParseReadsOrdinarySpellings(t *testing.T) {
	for text, want := range spellings {
		got, err := clock.Parse(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got.String(), text)
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for why, texts := range map[string][]string{
		"no time zone": {"2027-03-01T20:00:00", "2027-03-01 20:00", "2027-03-01T20:00:00.5"},
		"RFC 3339":     {"", "2027-03-01", "1803902400", "2027-02-30T20:00:00Z", "2027-03-01T24:00:00Z", "2027-03-01 20:00 CST"},
	} {
		for _, text := range texts {
			_, err := clock.Parse(text)
			assert.ErrorContains(t, err, why, text)
		}
	}
}

func TestNoTimeIsNULL(t *testing.T) {
	for _, at := range []clock.Time{0, 1, clock.Latest} {
		column, err := at.Value()
		require.NoError(t, err)
		assert.Equal(t, at == 0, column == nil)
		again := clock.Time(7)
		require.NoError(t, again.Scan(column))
		assert.Equal(t, at, again)
	}
}

func TestAClockIsNeverAheadAndASlowReadingDoesNotSetItBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c clock.Clock
		read := func(ahead, trip time.Duration) time.Duration {
			asked := time.Now()
			time.Sleep(trip)
			c.Set(asked.Add(trip/2+ahead), asked)
			return c.Now().Sub(clock.At(time.Now()))
		}
		assert.Equal(t, time.Minute-10*time.Millisecond, read(time.Minute, 20*time.Millisecond))
		assert.Equal(t, time.Minute-10*time.Millisecond, read(time.Minute, time.Second))
		assert.Equal(t, time.Minute-time.Millisecond, read(time.Minute, 2*time.Millisecond))
		assert.Equal(t, time.Hour-time.Second/2, read(time.Hour, time.Second))
		assert.Equal(t, -time.Second, read(-time.Second, 0))
	})
}

func TestSleepEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		assert.NoError(t, clock.Sleep(ctx, time.Second))
		assert.ErrorIs(t, clock.Sleep(ctx, time.Hour), context.DeadlineExceeded)
		assert.ErrorIs(t, clock.Sleep(ctx, 0), context.DeadlineExceeded)
		assert.Equal(t, time.Minute, time.Since(began))
	})
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		at, err := clock.Parse(text)
		if err != nil {
			return
		}
		require.Positive(t, at, "zero is no time at all")
		answered, err := at.AppendText(nil)
		require.NoError(t, err)
		again, err := clock.Parse(string(answered))
		require.NoError(t, err)
		require.Equal(t, at, again)
	})
}
