package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"seckill/internal/installation"
	"seckill/internal/local"
)

type migrateCommand struct {
	Restored bool          `help:"MySQL was just restored from a backup: leave the newer Redis and NATS data behind. Stop every node first."`
	Stores   storeSettings `embed:"" group:"Stores"`
}

func (c *migrateCommand) Run(ctx context.Context, log *slog.Logger) error {
	if c.Restored && c.Stores.isLocal() && local.Running(c.Stores.DataDir) {
		return errors.New("seckill serve is running on this data folder: stop it first")
	}
	s := newStores(c.Stores, log)
	defer s.close()
	if err := inTurn(ctx, s.attach, s.openMySQL); err != nil {
		return err
	}
	fmt.Println("The schema is up to date.")
	if !c.Restored {
		return nil
	}
	if err := installation.Restored(ctx, s.db); err != nil {
		return err
	}
	fmt.Printf("Live sales will be rebuilt from MySQL at the next start.\n"+
		"Redis keys and NATS streams with %s in their names are no longer used.\n", s.installation.Namespace)
	return nil
}
