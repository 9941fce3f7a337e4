// Package installation keeps what makes one database one shop: the namespace of its
// Redis keys and NATS streams, and the key that its order numbers are derived from.
package installation

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/jmoiron/sqlx"
)

// An Installation is made at the first start, and is the same on every node.
type Installation struct {
	Namespace string `db:"namespace"`
	OrderKey  []byte `db:"order_key"`
}

// Load returns the database's installation, making it if there is none.
func Load(ctx context.Context, db *sqlx.DB) (Installation, error) {
	var installation Installation
	_, err := db.ExecContext(ctx, `
		INSERT INTO seckill_installation (id, namespace, order_key) VALUES (1, ?, ?)
		ON DUPLICATE KEY UPDATE id = id`, newNamespace(), rand.Text())
	if err == nil {
		err = db.GetContext(ctx, &installation, "SELECT namespace, order_key FROM seckill_installation")
	}
	return installation, err
}

// skippedIDs is how many promotions may have been made, and lost, since a backup.
const skippedIDs = 100_000

// Restored cuts a database that came from a backup loose from all that happened after
// the backup was taken:
//
//   - A new namespace hides the newer Redis and NATS data.
//   - The feed jumps past every cursor given out, to the time in microseconds.
//   - Promotion ids jump, so that no new order gets the number of a lost one.
func Restored(ctx context.Context, db *sqlx.DB) error {
	_, err := db.ExecContext(ctx, `
		UPDATE seckill_installation
		SET namespace = ?, feed_position = GREATEST(feed_position, UNIX_TIMESTAMP() * 1000000)`, newNamespace())
	if err != nil {
		return err
	}
	var last int64
	if err := db.GetContext(ctx, &last, "SELECT COALESCE(MAX(id), 0) FROM seckill_promotion"); err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, fmt.Sprintf("ALTER TABLE seckill_promotion AUTO_INCREMENT = %d", last+skippedIDs))
	return err
}

func newNamespace() string { return rand.Text()[:10] }
