package order

import (
	"context"
	"database/sql"
	"errors"

	"seckill/internal/clock"
	"seckill/internal/database"
)

// A Bookmark is how far the webhook has come in the feed.
type Bookmark struct {
	// Delivered is the cursor up to which the receiver has taken every event.
	Delivered string `db:"delivered"`
	// Failures counts the tries of the event after that, and RetryAt is when the next is due.
	Failures int        `db:"failures"`
	RetryAt  clock.Time `db:"retry_at"`
}

// Bookmark returns the webhook's bookmark, which at first is the start of the feed.
func (s *Store) Bookmark(ctx context.Context) (b Bookmark, err error) {
	err = s.db.GetContext(ctx, &b, "SELECT delivered, failures, retry_at FROM seckill_webhook")
	if errors.Is(err, sql.ErrNoRows) {
		_, err = s.db.ExecContext(ctx, "INSERT INTO seckill_webhook (id) VALUES (1) ON DUPLICATE KEY UPDATE id = id")
	}
	return b, err
}

// MoveBookmark does nothing if an operator or another node has moved the bookmark meanwhile.
func (s *Store) MoveBookmark(ctx context.Context, from, to Bookmark) error {
	_, err := s.db.ExecContext(ctx, "UPDATE seckill_webhook SET delivered = ?, failures = ?, retry_at = ? WHERE delivered = ?",
		to.Delivered, to.Failures, to.RetryAt, from.Delivered)
	return err
}

// HoldBookmark runs work, unless another node holds the bookmark.
func (s *Store) HoldBookmark(ctx context.Context, work func(context.Context) error) error {
	if err := database.Exclusively(ctx, s.db, "webhook", 0, work); !errors.Is(err, database.ErrLocked) {
		return err
	}
	return nil
}
