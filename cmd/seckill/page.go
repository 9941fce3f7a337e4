package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"seckill/web/shop"
)

type pageCommand struct {
	ID       int64         `arg:"" help:"The promotion's id."`
	Out      string        `required:"" type:"path" placeholder:"DIR" help:"The folder to write index.html in."`
	LoginURL string        `name:"login-url" placeholder:"URL" help:"Where a signed-out shopper is sent, with {return_to} filled in."`
	APIURL   string        `name:"api-url" placeholder:"ORIGIN" help:"Where the API is, if not at the page's own origin."`
	Stores   storeSettings `embed:"" group:"Stores"`
}

func (c *pageCommand) Run(ctx context.Context, log *slog.Logger) error {
	site := shop.Site{API: strings.ToLower(strings.TrimSuffix(c.APIURL, "/")), LoginURL: c.LoginURL}
	err := errors.Join(checkURL("LOGIN_URL", site.LoginURL),
		require(site.API == "" || isOrigin(site.API), "API_URL", "must be an origin such as https://sale.shop.example, with no path"))
	if err != nil {
		return err
	}
	s := newStores(c.Stores, log)
	defer s.close()
	if err := inTurn(ctx, s.attach, s.openMySQL); err != nil {
		return err
	}
	p, err := s.Promotions.Get(ctx, c.ID)
	switch {
	case err != nil:
		return err
	case p.Nonsense != "":
		return errors.New("the promotion must be mended first: " + p.Nonsense)
	case !p.Visible(s.Clock.Now()):
		return fmt.Errorf("the promotion is hidden until %s, and a copy of its page would give it away", p.VisibleFrom)
	}
	page, err := site.SalePage(p)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.Out, 0o755); err != nil {
		return err
	}
	// A web server may be reading the old copy.
	path := filepath.Join(c.Out, "index.html")
	if err := renameio.WriteFile(path, page, 0o644); err != nil {
		return err
	}
	_, err = fmt.Println(path)
	return err
}
