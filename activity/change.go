package activity

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"strings"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"
	"github.com/jmoiron/sqlx"

	"seckill/internal/database"
	"seckill/internal/journal"
	"seckill/internal/problem"
)

const maxIdempotencyKey = 255

// ErrHasOrders refuses to delete a promotion that somebody has won.
var ErrHasOrders = problem.New(problem.HasOrders, "the promotion has orders, so it cannot be deleted: end it instead")

// Create stores a new promotion and returns its id. The same edit with the same
// idempotency key, if there is one, returns the same id.
func (s *Store) Create(ctx context.Context, by journal.Actor, edit *Edit, key string) (int64, error) {
	if len(key) > maxIdempotencyKey {
		return 0, problem.Bad("Idempotency-Key", "must be at most %d bytes", maxIdempotencyKey)
	}
	sent, err := json.Marshal(edit, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return 0, err
	}
	digest := sha256.Sum256(sent)
	id, err := s.createdWith(ctx, key, digest[:])
	if !errors.Is(err, sql.ErrNoRows) {
		return id, err
	}
	p, err := s.Draft(edit)
	if err != nil {
		return 0, err
	}
	query, args, err := sqlx.Named("INSERT INTO seckill_promotion ("+strings.Join(wishes, ", ")+
		", idempotency_key, request_digest) VALUES (:"+strings.Join(wishes, ", :")+", NULLIF(?, ''), ?)", p)
	if err != nil {
		return 0, err
	}
	err = database.Transact(ctx, s.db, func(tx database.Tx) error {
		result, err := tx.ExecContext(ctx, query, append(args, []byte(key), digest[:])...)
		if err != nil {
			return err
		}
		if id, err = result.LastInsertId(); err != nil {
			return err
		}
		return journal.Record(ctx, tx, journal.Entry{By: by, Action: "create", PromotionID: id, Detail: string(sent)})
	})
	if database.IsDuplicate(err) {
		return s.createdWith(ctx, key, digest[:])
	}
	return id, err
}

// Draft returns the promotion that Create would store.
func (s *Store) Draft(edit *Edit) (*Promotion, error) { return edit.draft(s.currency, s.clock.Now()) }

func (s *Store) createdWith(ctx context.Context, key string, digest []byte) (id int64, err error) {
	if key == "" {
		return 0, sql.ErrNoRows
	}
	var earlier []byte
	err = s.db.QueryRowContext(ctx, "SELECT id, request_digest FROM seckill_promotion WHERE idempotency_key = ?",
		[]byte(key)).Scan(&id, &earlier)
	if err == nil && !bytes.Equal(earlier, digest) {
		err = problem.About(problem.KeyReused, "Idempotency-Key", "was used for promotion %d, with another body", id)
	}
	return id, err
}

// Edit changes a promotion's fields.
func (s *Store) Edit(ctx context.Context, by journal.Actor, id int64, edit *Edit) error {
	sent, err := json.Marshal(edit, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	entry := journal.Entry{By: by, Action: "edit", PromotionID: id, Detail: string(sent)}
	return s.change(ctx, entry, wishes, func(p *Promotion) error { return edit.Apply(p, s.clock.Now()) })
}

// Pause stops or resumes selling.
func (s *Store) Pause(ctx context.Context, by journal.Actor, id int64, paused bool) error {
	entry := journal.Entry{By: by, Action: "resume", PromotionID: id}
	if paused {
		entry.Action = "pause"
	}
	return s.change(ctx, entry, []string{"paused"}, func(p *Promotion) error {
		if p.Over(s.clock.Now()) {
			return problem.New(problem.Ended, "the sale has ended")
		}
		p.Paused = paused
		return nil
	})
}

// End ends a sale now, for good.
func (s *Store) End(ctx context.Context, by journal.Actor, id int64) error {
	entry := journal.Entry{By: by, Action: "end", PromotionID: id}
	return s.change(ctx, entry, []string{"status", "end_time"}, func(p *Promotion) error {
		if now := s.clock.Now(); now > p.Start && !p.Over(now) {
			p.End = now
		}
		p.Stage = Finished
		return nil
	})
}

func (s *Store) change(ctx context.Context, entry journal.Entry, columns []string, change func(*Promotion) error) error {
	_, err := s.Book(ctx, entry.PromotionID, func(tx database.Tx, p *Promotion) error {
		if err := change(p); err != nil {
			return err
		}
		if err := update(ctx, tx, p, columns); err != nil {
			return err
		}
		return journal.Record(ctx, tx, entry)
	})
	return err
}

// Delete removes a promotion without orders. The caller has closed the given generation
// and stored its wins, so that none is still on its way.
func (s *Store) Delete(ctx context.Context, by journal.Actor, id, generation int64) error {
	_, err := s.Book(ctx, id, func(tx database.Tx, p *Promotion) error {
		switch {
		case p.Orders() > 0:
			return ErrHasOrders
		case p.Generation != generation:
			return ErrStale
		}
		if _, err := tx.ExecContext(ctx, "DELETE FROM seckill_promotion WHERE id = ?", id); err != nil {
			return err
		}
		return journal.Record(ctx, tx, journal.Entry{By: by, Action: "delete", PromotionID: id, Detail: p.Name()})
	})
	return err
}
