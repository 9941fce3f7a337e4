package stock

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"seckill/activity"
)

// Scan runs the pass for every live sale. It only starts the rebuilds, so that a large
// one holds up no other sale. Do not call it again before it has returned.
func (k *Keeper) Scan(ctx context.Context) error {
	live, err := k.Promotions.Live(ctx)
	if err != nil {
		return err
	}
	k.reportNonsense(live)
	var group errgroup.Group
	group.SetLimit(8)
	isLive := make(map[int64]bool, len(live))
	for _, p := range live {
		isLive[p.ID] = true
		group.Go(func() error {
			why, err := k.adjust(ctx, p)
			if why != sound {
				k.ask(request{p.ID, k.routine})
			}
			return err
		})
	}
	failed := group.Wait()

	// These were deleted with plain SQL, or their settling was cut short.
	fenced, err := k.Queue.Fenced(ctx)
	for _, id := range fenced {
		if !isLive[id] {
			k.ask(request{id, k.routine})
		}
	}
	return cmp.Or(failed, err)
}

func (k *Keeper) reportNonsense(live []*activity.Promotion) {
	found := map[int64]string{}
	for _, p := range live {
		if p.Nonsense == "" {
			continue
		}
		if found[p.ID] = p.Nonsense; k.nonsense[p.ID] != p.Nonsense {
			k.Log.Error("a promotion sells nothing until its row is mended", "promotion", p.ID, "problem", p.Nonsense)
		}
	}
	k.nonsense = found
}
