// Seckill runs flash sales beside a shop's own login, catalogue and payments.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"regexp"
	"strings"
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
	Page     pageCommand     `cmd:"" help:"Write a promotion's sale page to a folder, for a CDN."`
	Migrate  migrateCommand  `cmd:"" help:"Bring MySQL's schema up to date, and stop."`
	Version  versionCommand  `cmd:"" help:"Print the commit that this was built from."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	var line commandLine
	parser := kong.Must(&line, kong.Name("seckill"), kong.Description(description), kong.DefaultEnvars("SECKILL"),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	forgetEmptyVariables()
	command, err := parser.Parse(args)
	if err != nil {
		parser.Fatalf("%s", secretLike.ReplaceAllString(err.Error(), "(hidden)"))
	}
	command.FatalIfErrorf(command.Run(line.logger()))
}

// secretLike finds a key, a URL or a DSN in kong's messages, which quote any word that they cannot place.
var secretLike = regexp.MustCompile(`[^\s"]*(@|://|[^\s"=]{32})[^\s"]*`)

// forgetEmptyVariables gives NAME= its default. That is how compose passes a variable that
// nobody set, and kong would take it for a value.
func forgetEmptyVariables() {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SECKILL_") && strings.TrimSpace(value) == "" {
			_ = os.Unsetenv(name) // it cannot fail on Unix
		}
	}
}

func (c *commandLine) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	if c.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
