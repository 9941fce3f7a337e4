package activity

import (
	"context"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"seckill/internal/batch"
	"seckill/internal/input"
)

// A Catalog is a node's memory of the promotions, about a second behind MySQL. It
// holds every live one, so that sales go on while MySQL is down. What it returns is
// shared: do not change it.
type Catalog struct {
	store *Store
	reads *batch.Batcher[int64, *Promotion]

	// reading lets one read at a time change the memory, so that none is overtaken by an older one.
	reading sync.Mutex
	live    atomic.Pointer[map[int64]*Promotion]
	// others are the finished promotions, and as nil the unknown ids, that were asked for lately.
	others *otter.Cache[int64, *Promotion]

	reached atomic.Bool
}

// NewCatalog returns an empty Catalog. Call Refresh once a second.
func NewCatalog(store *Store) *Catalog {
	c := &Catalog{store: store, others: otter.Must(&otter.Options[int64, *Promotion]{
		MaximumSize:      4096,
		ExpiryCalculator: otter.ExpiryWriting[int64, *Promotion](time.Second),
	})}
	c.live.Store(&map[int64]*Promotion{})
	c.reads = batch.New(batch.Limits{Size: 500, Waiting: 20, Patience: time.Second}, c.read)
	return c
}

// Refresh reads the live promotions again.
func (c *Catalog) Refresh(ctx context.Context) error {
	c.reading.Lock()
	defer c.reading.Unlock()
	found, err := c.store.Live(ctx)
	if c.reached.Store(err == nil); err != nil {
		return err
	}
	live := make(map[int64]*Promotion, len(found))
	for _, p := range found {
		live[p.ID] = p
	}
	c.live.Store(&live)
	return nil
}

// Reached reports whether MySQL answered the last Refresh.
func (c *Catalog) Reached() bool { return c.reached.Load() }

// Get returns a promotion, from memory if it is live or was asked for within a second.
func (c *Catalog) Get(id int64) (*Promotion, error) {
	if p := (*c.live.Load())[id]; p != nil {
		return p, nil
	}
	p, known := c.others.GetIfPresent(id)
	switch {
	case p != nil:
		return p, nil
	case known || id < 1 || id > math.MaxUint32:
		return nil, ErrNotFound
	}
	return c.Reload(id)
}

// Shown is Get for shoppers, who may not know of a promotion that is hidden.
func (c *Catalog) Shown(id int64) (*Promotion, error) {
	p, err := c.Get(id)
	if err == nil && !p.Visible(c.store.clock.Now()) {
		return nil, ErrNotFound
	}
	return p, err
}

// Reload returns a promotion as MySQL has it now.
func (c *Catalog) Reload(id int64) (*Promotion, error) {
	p, err := c.reads.Do(id)
	if err == nil && p == nil {
		return nil, ErrNotFound
	}
	return p, err
}

// Live returns the promotions that are not yet settled, newest first.
func (c *Catalog) Live() []*Promotion {
	return slices.SortedFunc(maps.Values(*c.live.Load()), newestFirst)
}

// OnOffer returns a page of the promotions that shoppers can see and that have not
// ended, newest first, and the next page's cursor.
func (c *Catalog) OnOffer(page input.Page) ([]*Promotion, string, error) {
	below, err := page.Below()
	if err != nil {
		return nil, "", err
	}
	now := c.store.clock.Now()
	shown := slices.DeleteFunc(c.Live(), func(p *Promotion) bool { return p.ID >= below || !p.Visible(now) || p.Over(now) })
	shown, next := input.Cut(page, shown, cursor)
	return shown, next, nil
}

func (c *Catalog) read(ctx context.Context, ids []int64) ([]*Promotion, error) {
	c.reading.Lock()
	defer c.reading.Unlock()
	distinct := slices.Compact(slices.Sorted(slices.Values(ids)))
	found, err := c.store.some(ctx, distinct)
	if err != nil {
		return nil, err
	}
	byID := make(map[int64]*Promotion, len(found))
	for _, p := range found {
		byID[p.ID] = p
	}
	for _, id := range distinct {
		c.remember(id, byID[id])
	}
	answers := make([]*Promotion, len(ids))
	for i, id := range ids {
		answers[i] = byID[id]
	}
	return answers, nil
}

func (c *Catalog) remember(id int64, p *Promotion) {
	c.others.Set(id, p)
	live := *c.live.Load()
	isLive := p != nil && !p.Settled
	if !isLive && live[id] == nil {
		return
	}
	live = maps.Clone(live)
	if delete(live, id); isLive {
		live[id] = p
	}
	c.live.Store(&live)
}
