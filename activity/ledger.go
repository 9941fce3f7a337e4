package activity

import (
	"context"
	"errors"
	"fmt"
	"time"

	"seckill/internal/database"
)

// ErrStale means that the sale has been rebuilt since the generation in hand.
var ErrStale = errors.New("the sale has been rebuilt since")

// booked are the columns that Book writes back.
var booked = append([]string{"ps_count", "status"}, ledger...)

// Book runs work in a transaction that holds the promotion's row, and writes back what
// work did to the ledger. It returns the promotion as committed.
func (s *Store) Book(ctx context.Context, id int64, work func(database.Tx, *Promotion) error) (p *Promotion, err error) {
	err = database.Transact(ctx, s.db, func(tx database.Tx) error {
		if p, err = only(s.read(ctx, tx, "WHERE id = ? FOR UPDATE", id)); err != nil {
			return err
		}
		was := *p
		if err := work(tx, p); err != nil {
			return err
		}
		if p.Ledger == was.Ledger && p.Stage == was.Stage {
			return nil
		}
		return update(ctx, tx, p, booked)
	})
	return p, err
}

// Admit counts a win of so many units, if the sale has them. A win that Redis gave
// before it learned of a cut made with plain SQL is kept: the cut stops at what is won.
func (p *Promotion) Admit(units int64) bool {
	if p.Held()+units > max(p.Stocked, p.Count) {
		return false
	}
	p.Taken += units
	p.Count = max(p.Count, p.Held())
	return true
}

// Revise numbers the row as it stands, so that Redis can tell it from an older one, and
// lets the given generation sell any stock that was added.
func (s *Store) Revise(ctx context.Context, id, generation int64) (*Promotion, error) {
	return s.Book(ctx, id, func(_ database.Tx, p *Promotion) error {
		if p.Generation != generation {
			return ErrStale
		}
		p.Revision++
		if p.Nonsense == "" {
			p.Stocked, p.Stage = max(p.Stocked, p.Count), p.DueStage(s.clock.Now())
		}
		return nil
	})
}

// Advance ends the given generation: from here on, its unstored orders are dropped. If
// the sale is over, that settles it.
func (s *Store) Advance(ctx context.Context, id, generation int64) (*Promotion, error) {
	return s.Book(ctx, id, func(tx database.Tx, p *Promotion) error {
		if p.Generation != generation {
			return ErrStale
		}
		first := p.Generation == 0
		p.Generation++
		p.Revision++
		p.Stocked = min(p.Count, MaxCount)
		if p.Settled = p.Over(s.clock.Now()); p.Settled {
			p.Stage = Finished
		} else if first {
			p.Stage = NotStarted // whatever plain SQL said, there is no stock yet
		}
		// From here on the sale keeps its currency, whatever becomes of the default.
		return update(ctx, tx, p, []string{"currency"})
	})
}

// Exclusively runs work while no other node rebuilds the promotion.
func (s *Store) Exclusively(ctx context.Context, id int64, wait time.Duration, work func(context.Context) error) error {
	return database.Exclusively(ctx, s.db, fmt.Sprint("promotion ", id), wait, work)
}
