package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	json "github.com/goccy/go-json/v2"

	"seckill/activity/stock"
	"seckill/internal/local"
)

type auditCommand struct {
	ID     int64         `arg:"" help:"The promotion's id."`
	JSON   bool          `name:"json" help:"Print JSON, as the route does."`
	Stores storeSettings `embed:"" group:"Stores"`
}

func (c *auditCommand) Run(ctx context.Context, log *slog.Logger) error {
	// A local Redis that was started for the audit would need a rebuild, as after any restart.
	if c.Stores.isLocal() && !local.Running(c.Stores.DataDir) {
		return fmt.Errorf("no seckill serve is running on %s: start it, or name the stores with SECKILL_MYSQL_DSN and the others", c.Stores.DataDir)
	}
	s := newStores(c.Stores, log)
	defer s.close()
	if err := inTurn(ctx, s.attach, s.openMySQL, s.openRedis); err != nil {
		return err
	}
	keeper := stock.NewKeeper(s.Parts)
	defer keeper.Close()
	audit, err := keeper.Audit(ctx, c.ID)
	if err != nil {
		return err
	}
	if c.JSON {
		err = json.MarshalWrite(os.Stdout, audit)
		fmt.Println()
	} else {
		printAudit(audit)
	}
	if err == nil && !audit.Balanced {
		err = errors.New("the promotion does not balance: " + strings.Join(audit.Differences, "; "))
	}
	return err
}

func printAudit(a *stock.Audit) {
	fmt.Printf("Promotion %d, generation %d\n\n", a.PromotionID, a.Generation)
	fmt.Printf("  MySQL  stock   %9d units\n", a.Stock)
	fmt.Printf("         rows    %9d orders, holding %d units\n", a.Rows, a.HeldUnits)
	if a.InRedis {
		fmt.Printf("  Redis  tokens  %9d\n", a.Tokens)
		fmt.Printf("         buyers  %9d\n", a.Buyers)
		fmt.Printf("         outbox  %9d orders, holding %d units\n", a.Outbox, a.OutboxUnits)
	} else {
		fmt.Println("  Redis  holds nothing of it")
	}
	if a.Balanced {
		fmt.Println("\nBalanced.")
	}
}
