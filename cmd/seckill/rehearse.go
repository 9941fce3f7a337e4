package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/alecthomas/kong"
	json "github.com/goccy/go-json/v2"

	"seckill/activity"
	"seckill/internal/rehearsal"
)

type rehearseCommand struct {
	Shoppers int           `default:"10000" help:"Size of the crowd. Each shopper double-clicks, and a winner polls."`
	Units    int           `help:"Units on sale. Default one for every ten shoppers."`
	AtOnce   int           `default:"128" help:"Shoppers at the door together, each on two connections."`
	JSON     bool          `name:"json" help:"Print the report as JSON."`
	Stores   storeSettings `embed:"" group:"Stores"`
}

const maxAtOnce = 5000

func (c *rehearseCommand) Run(ctx context.Context, line *kong.Context, log *slog.Logger) error {
	inRange := fmt.Sprint("must be from 1 to ", activity.MaxCount)
	err := errors.Join(c.Stores.check(),
		require(c.Shoppers >= 1 && c.Shoppers <= activity.MaxCount, "SHOPPERS", inRange),
		require(c.Units >= 0 && c.Units <= activity.MaxCount, "UNITS", inRange),
		require(c.AtOnce >= 1 && c.AtOnce <= maxAtOnce, "AT_ONCE", fmt.Sprint("must be from 1 to ", maxAtOnce)))
	if err != nil {
		return err
	}
	report, err := rehearsal.Run(ctx, rehearsal.Plan{
		Shoppers: c.Shoppers, Units: cmp.Or(c.Units, c.Shoppers/10, 1), AtOnce: c.AtOnce,
		MySQLDSN: c.Stores.MySQLDSN, RedisURL: c.Stores.RedisURL, NATSURL: c.Stores.NATSURL,
		Settings: variablesOf(line, "Stores"), Progress: os.Stderr, Log: log,
	})
	if report == nil {
		return err
	}
	if c.JSON {
		err = errors.Join(err, json.MarshalWrite(os.Stdout, report, json.Deterministic(true)))
		fmt.Println()
	} else {
		fmt.Print(report)
	}
	if !report.Passed {
		err = errors.Join(errors.New("the rehearsal failed: "+strings.Join(report.Wrong, "; ")), err)
	}
	return err
}

// variablesOf spells a group of settings as variables, however they were given.
func variablesOf(line *kong.Context, group string) (variables []string) {
	for _, flag := range line.Flags() {
		if flag.Group != nil && flag.Group.Key == group {
			variables = append(variables, fmt.Sprintf("%s=%v", flag.Envs[0], flag.Target.Interface()))
		}
	}
	return variables
}
