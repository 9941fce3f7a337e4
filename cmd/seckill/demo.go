package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"seckill/activity"
	"seckill/internal/input"
	"seckill/internal/money"
)

const demoGoods = "DEMO-KETTLE"

const demoBanner = `
seckill is running.

  Sale page   http://%[1]s/p/%[3]d
  Console     http://%[2]s/admin   (sign in with ADMIN_KEY, below)

Or paste these lines into another terminal:

  ADMIN_KEY=%[4]s
  TOKEN=%[5]s
  curl -sw '\n' http://%[1]s/api/v1/promotions/%[3]d
  curl -sw '\n' -X POST -H "Authorization: Bearer $TOKEN" http://%[1]s/api/v1/promotions/%[3]d/grab
  curl -sw '\n' -H "Authorization: Bearer $TOKEN" http://%[1]s/api/v1/orders
  curl -sw '\n' -H "Authorization: Bearer $ADMIN_KEY" http://%[2]s/api/v1/admin/promotions/%[3]d/audit

Ctrl-C stops it. Its data stays in %[6]s.

`

// stageDemo makes sure that a sample sale is on, and says how to try it.
func (n *node) stageDemo(ctx context.Context, out io.Writer, public, admin net.Addr) error {
	id, err := n.sampleSale(ctx)
	if err != nil {
		return err
	}
	token, err := n.trust.Sign("demo-shopper", 24*time.Hour, nil)
	if err != nil {
		return err
	}
	key := n.stores.generated.AdminKey
	if n.Keys.AdminKey != "" {
		key = "$SECKILL_ADMIN_KEY" // a key that was handed in is not ours to print
	}
	_, err = fmt.Fprintf(out, demoBanner, public, admin, id, key, token, n.Stores.DataDir)
	return err
}

func (n *node) sampleSale(ctx context.Context) (int64, error) {
	now, live := n.services.Clock.Now(), n.services.Catalog.Live()
	if i := slices.IndexFunc(live, func(p *activity.Promotion) bool { return p.GoodsID == demoGoods && !p.Over(now) }); i >= 0 {
		return live[i].ID, nil
	}
	price, badPrice := money.Parse("19.90")
	usual, badUsual := money.Parse("59.00")
	if err := cmp.Or(badPrice, badUsual); err != nil {
		return 0, err
	}
	made, err := n.services.Desk.Create(ctx, "demo", &activity.Edit{
		GoodsID: input.Given[input.Name](demoGoods), Count: input.Given[input.Whole](10),
		Title:       input.Given("Pour-over kettle, 0.9 L"),
		Description: input.Given("A sample sale of ten units, one for each shopper. Nothing is charged or shipped."),
		Price:       input.Given(&price), OriginalPrice: input.Given(&usual), PayWithin: input.Given(new(input.Whole(900))),
		Start: input.Given(now), End: input.Given(now.Add(24 * time.Hour)),
	}, "")
	if err != nil {
		return 0, err
	}
	return made.ID, nil
}
