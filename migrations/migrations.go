// Package migrations brings MySQL's schema up to date.
//
// MySQL commits each DDL statement at once, so a migration is one statement that is
// safe to run again after a crash.
package migrations

import (
	"context"
	"embed"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/pressly/goose/v3"

	"seckill/internal/database"
)

//go:embed *.sql
var files embed.FS

// Apply runs the migrations that are missing. Any number of nodes may call it at once.
// It takes the program's own lock, which unlike goose's is released the moment its holder dies.
func Apply(ctx context.Context, db *sqlx.DB) error {
	provider, err := goose.NewProvider(goose.DialectMySQL, db.DB, files, goose.WithTableName("seckill_migration"))
	if err != nil {
		return err
	}
	return database.Exclusively(ctx, db, "migrations", time.Minute, func(ctx context.Context) error {
		_, err := provider.Up(ctx)
		return err
	})
}
