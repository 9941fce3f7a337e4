package console

import (
	"slices"
	"strconv"
	"time"

	"seckill/internal/clock"
	"seckill/order"
)

// chartSteps is about the most bars in a chart. It has room for half as many at least.
const chartSteps = 60

// A chart is a history, laid out on a canvas that is 100 high and 1 wide for each step.
type chart struct {
	Bars     []bar
	Width    int
	Peak     int64
	From, To clock.Time
	// Step is so many of Unit, which is the id of a phrase.
	Step, Unit string
}

type bar struct {
	X, Y, Height float64
	At           clock.Time
	Wins         int64
}

// chartOf returns nil if there is no win yet.
func chartOf(h order.History) *chart {
	if len(h.Wins) == 0 {
		return nil
	}
	at := func(step int) clock.Time { return h.From.Add(time.Duration(step) * h.Step) }
	c := &chart{Width: max(len(h.Wins), chartSteps/2), Peak: slices.Max(h.Wins), From: h.From}
	c.To = at(c.Width)
	for i, wins := range h.Wins {
		if wins > 0 {
			height := max(1.5, 100*float64(wins)/float64(c.Peak)) // a lone win beside a rush still shows
			c.Bars = append(c.Bars, bar{X: float64(i) + 0.1, Y: 100 - height, Height: height, At: at(i), Wins: wins})
		}
	}
	unit, name := time.Second, "per_seconds"
	if h.Step >= time.Hour {
		unit, name = time.Hour, "per_hours"
	} else if h.Step >= time.Minute {
		unit, name = time.Minute, "per_minutes"
	}
	c.Step, c.Unit = strconv.Itoa(int(h.Step/unit)), name
	return c
}
