// Seckill runs flash sales beside a shop's own login, catalogue and payments.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

const description = `Runs flash sales beside a shop's own login, catalogue and payments.

To try it, run "seckill serve --demo". With no store named, it starts its own Redis, MariaDB and NATS under ./data; redis-server and mariadbd must be installed.

Every setting is a flag and a SECKILL_* variable. "seckill serve --help" lists them all.`

type commandLine struct {
	LogFormat string     `default:"text" enum:"text,json" help:"Format of the log on standard error: text or json."`
	LogLevel  slog.Level `default:"info" help:"Least level that is logged: debug, info, warn or error."`

	Serve    serveCommand    `cmd:"" help:"Apply migrations, then run the web, scheduler and writer roles."`
	Token    tokenCommand    `cmd:"" help:"Print a shopper token, for trying the API by hand."`
	Audit    auditCommand    `cmd:"" help:"Check that a promotion's stock, tokens, buyers, outbox and rows agree."`
	Rehearse rehearseCommand `cmd:"" help:"Send a crowd through a sale on this shop's stores, apart from its real data."`
	Migrate  migrateCommand  `cmd:"" help:"Bring MySQL's schema up to date, and stop."`
	Version  versionCommand  `cmd:"" help:"Print the commit that this was built from."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	var line commandLine
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	command := kong.Parse(&line, kong.Name("seckill"), kong.Description(description), kong.DefaultEnvars("SECKILL"),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	command.FatalIfErrorf(command.Run(line.logger()))
}

func (c *commandLine) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	if c.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
