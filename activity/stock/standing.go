package stock

import (
	"context"
	"time"

	"seckill/activity"
	"seckill/grab/tokens"
)

// A Standing is a promotion with how its sale stands now.
type Standing struct {
	*activity.Promotion
	Status activity.Status
	// Remaining is the units that nobody holds. After the end, they are unsold.
	Remaining int64
	// Queued is the orders that were not yet stored when the row was read.
	Queued int64
}

// Standings adds what Redis knows to the promotions' rows. Where Redis has no build, or
// does not answer, the row alone speaks.
func (k *Keeper) Standings(ctx context.Context, promotions ...*activity.Promotion) []Standing {
	var ids []int64
	for _, p := range promotions {
		if !p.Settled {
			ids = append(ids, p.ID)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	glances, _ := k.Tokens.Glances(ctx, ids) // those that failed are zero
	now := k.Clock.Now()
	standings := make([]Standing, len(promotions))
	for i, p := range promotions {
		var glance tokens.Glance
		if !p.Settled {
			glance, glances = glances[0], glances[1:]
		}
		open := glance.Open(p.Generation)
		standings[i] = Standing{
			Promotion: p, Remaining: p.Count - p.Held(),
			Status: p.Status(now, open || p.Generation > 0 && p.Stage == activity.Running),
		}
		if open {
			standings[i].Remaining, standings[i].Queued = glance.Tokens, max(0, glance.Buyers-p.Orders())
		}
	}
	return standings
}
