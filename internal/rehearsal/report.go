package rehearsal

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"seckill/activity/stock"
)

// A Report is what a rehearsal found.
type Report struct {
	Passed bool `json:"passed"`
	// Wrong says in words which counts are wrong.
	Wrong []string `json:"wrong"`

	Shoppers int `json:"shoppers"`
	Units    int `json:"units"`
	Winners  int `json:"winners"`
	// Seconds is from the first click to the last shopper's leaving.
	Seconds float64 `json:"seconds"`
	// These two are from the first click to the last win, and to the last order's row.
	WinsPerSecond   float64 `json:"wins_per_second"`
	StoredPerSecond float64 `json:"stored_per_second"`

	Grabs Calls       `json:"grabs"`
	Polls Calls       `json:"polls"`
	Audit stock.Audit `json:"audit"`
}

// Calls sums up the answers of one route. The times are in milliseconds.
type Calls struct {
	Outcomes  map[string]int `json:"outcomes"`
	PerSecond float64        `json:"per_second"`
	P50       float64        `json:"p50_ms"`
	P90       float64        `json:"p90_ms"`
	P99       float64        `json:"p99_ms"`
	Max       float64        `json:"max_ms"`
}

// judge holds what the shoppers were told against the plan, the rows in MySQL and the audit.
func judge(ctx context.Context, c *crowd) (*Report, error) {
	rows, err := c.sale.rows(ctx)
	if err != nil {
		return nil, err
	}
	took := c.ended.Sub(c.began)
	r := &Report{
		Shoppers: c.Shoppers, Units: c.Units, Winners: len(c.told), Seconds: took.Round(time.Millisecond).Seconds(),
		WinsPerSecond: rate(len(c.told), c.lastWin.Sub(c.began)), StoredPerSecond: rate(len(rows), c.lastStored.Sub(c.began)),
		Grabs: c.grabs.sum(took), Polls: c.polls.sum(took),
	}
	if r.Audit, err = c.sale.audit(ctx); err != nil {
		return nil, err
	}
	lost := 0
	for user, number := range c.told {
		if rows[user] != number {
			lost++
		}
	}
	r.expect(r.Winners, min(c.Units, c.Shoppers), "shoppers who won")
	r.expect(int(r.Audit.Rows), r.Winners, "orders in MySQL")
	r.expect(lost, 0, "wins that MySQL does not have")
	r.expect(c.misled, 0, "shoppers whose answers contradict each other")
	for _, outcome := range slices.Sorted(maps.Keys(r.Grabs.Outcomes)) {
		if outcome != won && outcome != repeat && outcome != soldOut && !slices.Contains(undecided, outcome) {
			r.expect(r.Grabs.Outcomes[outcome], 0, "grabs answered "+outcome)
		}
	}
	r.Wrong = append(r.Wrong, r.Audit.Differences...)
	r.Passed = len(r.Wrong) == 0
	return r, nil
}

func (r *Report) expect(got, want int, what string) {
	if got != want {
		r.Wrong = append(r.Wrong, fmt.Sprintf("%s: %d, and not %d", what, got, want))
	}
}

func rate(count int, in time.Duration) float64 {
	if in <= 0 {
		return 0
	}
	return math.Round(float64(count) / in.Seconds())
}

func (t *tally) sum(in time.Duration) Calls {
	slices.Sort(t.times)
	return Calls{
		Outcomes: t.outcomes, PerSecond: rate(len(t.times), in),
		P50: percentile(t.times, 50), P90: percentile(t.times, 90), P99: percentile(t.times, 99), Max: percentile(t.times, 100),
	}
}

// percentile is by nearest rank, in milliseconds.
func percentile(sorted []time.Duration, percent int) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return float64(sorted[(len(sorted)*percent+99)/100-1].Microseconds()) / 1000
}

// String is the report for a terminal.
func (r *Report) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "\n%d shoppers came for %d units, and %d won, in %.2f s.\n\n", r.Shoppers, r.Units, r.Winners, r.Seconds)
	fmt.Fprintf(&text, "          a second   p50 ms   p90 ms   p99 ms   max ms   outcomes\n  grabs   %s\n  polls   %s\n", r.Grabs, r.Polls)
	fmt.Fprintf(&text, "  wins    %8.0f\n  stored  %8.0f\n\n", r.WinsPerSecond, r.StoredPerSecond)
	verdict := "balanced"
	if !r.Audit.Balanced {
		verdict = "NOT balanced"
	}
	fmt.Fprintf(&text, "The audit is %s: %d rows, %d buyers, %d tokens left.\n", verdict, r.Audit.Rows, r.Audit.Buyers, r.Audit.Tokens)
	if r.Passed {
		text.WriteString("Every count is right.\n")
	}
	return text.String()
}

func (c Calls) String() string {
	var outcomes []string
	for _, outcome := range slices.Sorted(maps.Keys(c.Outcomes)) {
		outcomes = append(outcomes, fmt.Sprint(c.Outcomes[outcome], " ", outcome))
	}
	return fmt.Sprintf("%8.0f %8.1f %8.1f %8.1f %8.1f   %s", c.PerSecond, c.P50, c.P90, c.P99, c.Max, strings.Join(outcomes, ", "))
}
