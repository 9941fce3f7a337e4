// Package journal records who changed what. An entry is written in the transaction of
// its change, so neither exists without the other.
package journal

import (
	"context"
	"strconv"

	"github.com/jmoiron/sqlx"

	"seckill/internal/clock"
	"seckill/internal/input"
)

// An Actor is the name of the key that made a change.
type Actor string

// Nobody stands for a shopper or the scheduler, whose changes only the feed records.
const Nobody Actor = ""

// An Entry is one change.
type Entry struct {
	ID          int64      `db:"id"           json:"id"`
	At          clock.Time `db:"created_at"   json:"created_at"`
	By          Actor      `db:"key_name"     json:"key_name"`
	Action      string     `db:"action"       json:"action"`
	PromotionID int64      `db:"promotion_id" json:"promotion_id"`
	OrderNumber string     `db:"order_number" json:"order_number,omitzero"`
	Detail      string     `db:"detail"       json:"detail,omitzero"`
}

// Record writes an entry, unless Nobody made the change.
func Record(ctx context.Context, tx sqlx.ExecerContext, entry Entry) error {
	if entry.By == Nobody {
		return nil
	}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO seckill_admin_log (key_name, action, promotion_id, order_number, detail) VALUES (?, ?, ?, ?, ?)`,
		entry.By, entry.Action, entry.PromotionID, entry.OrderNumber, entry.Detail)
	return err
}

// A Reader lists the journal.
type Reader struct{ db *sqlx.DB }

// NewReader returns a Reader.
func NewReader(db *sqlx.DB) *Reader { return &Reader{db} }

// List returns a page of entries, newest first, and the next page's cursor.
func (r *Reader) List(ctx context.Context, page input.Page) ([]Entry, string, error) {
	below, err := page.Below()
	if err != nil {
		return nil, "", err
	}
	var entries []Entry
	err = r.db.SelectContext(ctx, &entries, `
		SELECT id, created_at, key_name, action, promotion_id, order_number, detail
		FROM seckill_admin_log WHERE id < ? ORDER BY id DESC LIMIT ?`, below, page.Limit+1)
	entries, next := input.Cut(page, entries, func(e Entry) string { return strconv.FormatInt(e.ID, 10) })
	return entries, next, err
}
