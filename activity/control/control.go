// Package control carries out an admin's changes to a promotion.
//
// Each change commits in MySQL and then runs the sale's pass, so a success means that it
// is in force on every node. After an unknown outcome, each is safe to ask for again, and
// the next scan finishes one that did commit.
package control

import (
	"context"
	"time"

	"seckill/activity"
	"seckill/activity/stock"
	"seckill/grab/tokens"
	"seckill/internal/clock"
	"seckill/internal/input"
	"seckill/internal/journal"
)

// A Desk is where an admin reads and changes promotions.
type Desk struct{ keeper *stock.Keeper }

// NewDesk returns a Desk.
func NewDesk(keeper *stock.Keeper) *Desk { return &Desk{keeper} }

// Get returns a promotion as it stands now.
func (d *Desk) Get(ctx context.Context, id int64) (stock.Standing, error) {
	p, err := d.keeper.Catalog.Reload(id)
	if err != nil {
		return stock.Standing{}, err
	}
	return d.keeper.Standings(ctx, p)[0], nil
}

// List returns a page of all promotions, newest first, and the next page's cursor.
func (d *Desk) List(ctx context.Context, page input.Page) ([]stock.Standing, string, error) {
	promotions, next, err := d.keeper.Promotions.List(ctx, page)
	return d.keeper.Standings(ctx, promotions...), next, err
}

// StoreQueued gives a sale's queued orders their rows, so that an export has every order.
// While Redis does not answer, it knows of none.
func (d *Desk) StoreQueued(ctx context.Context, id int64) error {
	now, err := d.Get(ctx, id)
	if err != nil || now.Queued == 0 {
		return err
	}
	return d.keeper.Writer.StoreOutbox(ctx, id)
}

// Create makes a promotion, and stocks it if it starts soon. The idempotency key is optional.
func (d *Desk) Create(ctx context.Context, by journal.Actor, edit *activity.Edit, key string) (stock.Standing, error) {
	id, err := d.keeper.Promotions.Create(ctx, by, edit, key)
	if err != nil {
		return stock.Standing{}, err
	}
	// The promotion exists now, so this must not fail the call: its status tells whether it is stocked.
	stocking, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	_ = d.keeper.Reconcile(stocking, id)
	return d.Get(ctx, id)
}

// Edit changes a promotion's fields. Cutting the stock of a live sale holds its shoppers
// up for a rebuild, so a cut that is bound to be refused is refused first.
func (d *Desk) Edit(ctx context.Context, by journal.Actor, id int64, edit *activity.Edit) (stock.Standing, error) {
	now, err := d.Get(ctx, id)
	if err != nil {
		return now, err
	}
	if edit.Start.Set && edit.Start.Value < now.Start {
		defer awaitOwnLeases(ctx, now.Promotion)
	}
	save := func(ctx context.Context, _ int64) error { return d.keeper.Promotions.Edit(ctx, by, id, edit) }
	if !edit.Count.Set || int64(edit.Count.Value) >= now.Count {
		return d.enforce(ctx, id, save(ctx, 0))
	}
	wanted := *now.Promotion
	if err := edit.Apply(&wanted, d.keeper.Clock.Now()); err != nil {
		return now, err
	}
	if err := wanted.CheckCovers(min(now.Count, now.Stocked) - now.Remaining); err != nil && now.Queued > 0 {
		return now, err
	}
	return d.enforce(ctx, id, d.keeper.Rebuild(ctx, id, save))
}

// Pause stops selling until Resume.
func (d *Desk) Pause(ctx context.Context, by journal.Actor, id int64) (stock.Standing, error) {
	return d.enforce(ctx, id, d.keeper.Promotions.Pause(ctx, by, id, true))
}

// Resume lets a paused sale go on.
func (d *Desk) Resume(ctx context.Context, by journal.Actor, id int64) (stock.Standing, error) {
	return d.enforce(ctx, id, d.keeper.Promotions.Pause(ctx, by, id, false))
}

// End ends a sale now. Its unpaid orders can still be paid.
func (d *Desk) End(ctx context.Context, by journal.Actor, id int64) (stock.Standing, error) {
	now, err := d.Get(ctx, id)
	if err != nil {
		return now, err
	}
	defer awaitOwnLeases(ctx, now.Promotion)
	return d.enforce(ctx, id, d.keeper.Promotions.End(ctx, by, id))
}

// Rebuild counts the sale's rows again, and reloads Redis from them.
func (d *Desk) Rebuild(ctx context.Context, by journal.Actor, id int64) (stock.Standing, error) {
	return d.enforce(ctx, id, d.keeper.Rebuild(ctx, id, func(ctx context.Context, _ int64) error {
		return d.keeper.Orders.Recount(ctx, by, id)
	}))
}

// Delete removes a promotion that nobody has won.
func (d *Desk) Delete(ctx context.Context, by journal.Actor, id int64) error {
	now, err := d.Get(ctx, id)
	if err != nil {
		return err
	}
	if now.Orders()+now.Queued > 0 {
		return activity.ErrHasOrders
	}
	err = d.keeper.Rebuild(ctx, id, func(ctx context.Context, generation int64) error {
		return d.keeper.Promotions.Delete(ctx, by, id, generation)
	})
	_, _ = d.keeper.Catalog.Reload(id) // so that this node forgets it at once
	return err
}

// enforce puts a change in force, unless making it failed.
func (d *Desk) enforce(ctx context.Context, id int64, err error) (stock.Standing, error) {
	if err == nil {
		err = d.keeper.Reconcile(ctx, id)
	}
	if err != nil {
		return stock.Standing{}, err
	}
	return d.Get(ctx, id)
}

// awaitOwnLeases follows a change to a sale that was not stocked. Nodes refuse such a sale
// on leases of their own, which Redis cannot tell of.
func awaitOwnLeases(ctx context.Context, was *activity.Promotion) {
	if was.Generation == 0 {
		_ = clock.Sleep(ctx, tokens.Lease)
	}
}
