package order

import (
	"context"
	"time"

	"seckill/internal/clock"
)

// A History counts a promotion's wins in equal steps of time, from the first to the last.
// A win counts at the moment when it was stored.
type History struct {
	From clock.Time
	Step time.Duration
	Wins []int64
}

// History returns about so many steps at most. It reads an index with one entry for each
// stored batch, and no order.
func (s *Store) History(ctx context.Context, promotion int64, steps int) (History, error) {
	const wins = " FROM seckill_change FORCE INDEX (by_promotion) WHERE promotion_id = ? AND type = ?"
	var first, last clock.Time
	err := s.db.QueryRowContext(ctx, "SELECT MIN(created_at), MAX(created_at)"+wins, promotion, EventCreated).Scan(&first, &last)
	if err != nil || first == 0 {
		return History{}, err
	}
	h := History{Step: roundStep(last.Sub(first) / time.Duration(steps))}
	h.From = clock.At(first.Std().Truncate(h.Step))
	h.Wins = make([]int64, last.Sub(h.From)/h.Step+1)
	var rows []struct {
		Step int   `db:"step"`
		Wins int64 `db:"wins"`
	}
	err = s.db.SelectContext(ctx, &rows, "SELECT TIMESTAMPDIFF(SECOND, ?, created_at) DIV ? AS step, SUM(size) AS wins"+wins+
		" AND created_at BETWEEN ? AND ? GROUP BY step", h.From, int64(h.Step.Seconds()), promotion, EventCreated, first, last)
	for _, row := range rows {
		h.Wins[row.Step] = row.Wins
	}
	return h, err
}

// roundStep returns the next longer step that reads well on a clock.
func roundStep(least time.Duration) time.Duration {
	for _, unit := range []time.Duration{time.Second, time.Minute} {
		for _, count := range []int{1, 2, 5, 10, 15, 30} {
			if step := time.Duration(count) * unit; step > least {
				return step
			}
		}
	}
	return least.Truncate(time.Hour) + time.Hour
}
