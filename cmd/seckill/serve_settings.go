package main

import (
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"
)

// A role is a part of the work that a node can take on.
type role string

const (
	webRole       role = "web"
	schedulerRole role = "scheduler"
	writerRole    role = "writer"
)

var allRoles = []role{webRole, schedulerRole, writerRole}

type serveCommand struct {
	Demo        bool     `help:"Add a sample promotion and guest sign-in. Only on local stores and a loopback address."`
	Listen      string   `default:"127.0.0.1:8080" help:"Address to serve on."`
	AdminListen string   `placeholder:"ADDRESS" help:"Move the admin routes, the console and /metrics to this address."`
	Roles       []role   `default:"web,scheduler,writer" help:"The roles that this node runs."`
	LoginURL    string   `name:"login-url" placeholder:"URL" help:"Where a signed-out shopper is sent, with {return_to} filled in."`
	CORSOrigins []string `name:"cors-origins" placeholder:"ORIGIN" help:"Web origins that may call the shoppers' routes. Default none."`

	Stores storeSettings `embed:"" group:"Stores"`
	Tokens tokenSettings `embed:"" group:"Shopper tokens"`
	Keys   keySettings   `embed:"" group:"Keys"`

	Webhook webhookSettings `embed:"" group:"Webhook"`

	Writers     int           `group:"Tuning" default:"4" help:"Sales whose orders are stored at the same time."`
	ScanEvery   time.Duration `group:"Tuning" default:"5s" help:"Time between two scans of seckill_promotion."`
	MaxBacklog  int           `group:"Tuning" default:"500000" help:"Unstored orders at which a sale answers 503."`
	MaxInFlight int           `group:"Tuning" default:"16384" help:"Shoppers' requests under way at which this node answers 503."`
}

func (c *serveCommand) runs(r role) bool { return slices.Contains(c.Roles, r) }

// check reports every wrong setting at once, before anything is started.
func (c *serveCommand) check() error {
	faults := []error{
		c.Stores.check(), c.Webhook.check(), checkURL("LOGIN_URL", c.LoginURL),
		require(c.Listen != "", "LISTEN", "must be an address such as 127.0.0.1:8080"),
		require(c.Writers >= 1 && c.Writers <= 64, "WRITERS", "must be from 1 to 64"),
		require(c.ScanEvery >= 100*time.Millisecond, "SCAN_EVERY", "must be at least 100ms"),
		require(c.MaxBacklog >= 1, "MAX_BACKLOG", "must be at least 1"),
		require(c.MaxInFlight >= 1, "MAX_IN_FLIGHT", "must be at least 1"),
		require(len(c.Roles) > 0, "ROLES", "must name a role"),
	}
	for i, r := range c.Roles {
		c.Roles[i] = role(strings.ToLower(strings.TrimSpace(string(r))))
		faults = append(faults, require(slices.Contains(allRoles, c.Roles[i]), "ROLES", "takes only web, scheduler and writer"))
	}
	for i, origin := range c.CORSOrigins {
		c.CORSOrigins[i] = strings.ToLower(strings.TrimSuffix(strings.TrimSpace(origin), "/"))
		faults = append(faults, require(isOrigin(c.CORSOrigins[i]), "CORS_ORIGINS", "takes origins such as https://shop.example, with no path or wildcard"))
	}
	if c.Demo {
		const why = "lets anybody sign in, so it runs only "
		faults = append(faults,
			require(c.Stores.isLocal(), "DEMO", why+"on local stores"),
			require(isLoopback(c.Listen) && (c.AdminListen == "" || isLoopback(c.AdminListen)), "DEMO", why+"on a loopback address"),
			require(c.Tokens.JWKSURL == "", "DEMO", "signs its own tokens, so it cannot be used with SECKILL_JWKS_URL"))
	}
	return errors.Join(faults...)
}

func isOrigin(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && text == address.Scheme+"://"+address.Host && !strings.ContainsAny(text, "*?")
}

func isLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
