package console

import (
	"fmt"
	"net/http"

	"seckill/activity"
	"seckill/activity/stock"
	"seckill/internal/auth"
	"seckill/internal/input"
	"seckill/internal/problem"
	"seckill/order"
	"seckill/web/look"
	"seckill/web/reply"
)

// A table is one page of rows, and the next page's cursor.
type table[Row any] struct {
	Rows []Row
	Next string
}

func (v *visit) page() input.Page { return input.Page{After: v.QueryParam("after"), Limit: pageSize} }

func (c *console) promotions(v *visit) error {
	standings, next, err := c.Desk.List(v.ctx, v.page())
	if err != nil {
		return err
	}
	return show(v, http.StatusOK, "promotions", table[stock.Standing]{standings, next})
}

func (c *console) findPromotion(v *visit) (stock.Standing, error) {
	id, err := reply.PromotionID(v)
	if err != nil {
		return stock.Standing{}, err
	}
	return c.Desk.Get(v.ctx, id)
}

type statusCount struct {
	Status order.Status
	Orders int64
}

// promotion is the live view. The page asks for itself again every two seconds, which costs one
// row from MySQL and one call to Redis; the rest comes from the watches.
func (c *console) promotion(v *visit) error {
	s, err := c.findPromotion(v)
	if err != nil {
		return err
	}
	history := c.histories.latest(s.ID)
	return show(v, http.StatusOK, "promotion", struct {
		stock.Standing
		Buttons  buttons
		SalePage string // empty on a listener that has no shoppers' pages
		Wins     int64
		ByStatus []statusCount
		Chart    *chart
		Audit    reading[*stock.Audit]
	}{
		s, c.promotionActions().buttons(v, s), v.Echo().Reverse(look.SaleRoute, s.ID), s.Orders() + s.Queued,
		[]statusCount{
			{order.Created, s.Created}, {order.Paid, s.Paid}, {order.Cancelled, s.Cancelled},
			{order.Expired, s.Expired}, {order.Refunded, s.Refunded}, {order.Failed, s.Failed},
		},
		chartOf(history.Value), c.audits.latest(s.ID),
	})
}

func (c *console) export(v *visit) error {
	s, err := c.findPromotion(v)
	if err == nil {
		err = c.Desk.StoreQueued(v.ctx, s.ID)
	}
	if err != nil {
		return err
	}
	return reply.Export(v, c.Orders, s.ID)
}

func (c *console) promotionActions() actions[stock.Standing] {
	type sale = stock.Standing
	live := func(s sale) bool { return s.Status != activity.Ended }
	unpaid := func(s sale) bool { return s.Created+s.Queued > 0 }
	return actions[sale]{
		find: c.findPromotion,
		path: func(s sale) string { return fmt.Sprint("/promotions/", s.ID) },
		facts: func(v *visit, s sale) []fact {
			n := v.Language.Number
			return []fact{{"promotion", s.Name()}, {"field_ps_count", n(s.Count)}, {"units_left", n(s.Remaining)}, {"status_created", n(s.Created + s.Queued)}}
		},
		list: []action[sale]{
			{
				Name: "pause", power: auth.Manage, Direct: true, offered: func(s sale) bool { return live(s) && !s.Paused },
				run: func(v *visit, s sale, _ *form) error { return only(c.Desk.Pause(v.ctx, v.Key.Name, s.ID)) },
			}, {
				Name: "resume", power: auth.Manage, Direct: true, offered: func(s sale) bool { return live(s) && s.Paused },
				run: func(v *visit, s sale, _ *form) error { return only(c.Desk.Resume(v.ctx, v.Key.Name, s.ID)) },
			}, {
				Name: "add-stock", power: auth.Manage, offered: live, fields: []field{{Name: "units", Kind: whole, Required: true}},
				state: func(s sale) string { return fmt.Sprint(s.Count) }, run: c.addStock,
			}, {
				Name: "end", power: auth.Manage, Final: true, offered: live,
				run: func(v *visit, s sale, _ *form) error { return only(c.Desk.End(v.ctx, v.Key.Name, s.ID)) },
			}, {
				Name: "extend-unpaid", power: auth.Manage, Rare: true, offered: unpaid, fields: extensionFields,
				run: func(v *visit, s sale, f *form) error {
					var body extension
					if err := decode(v, f, &body); err != nil {
						return err
					}
					return only(c.Till.ExtendUnpaid(v.ctx, v.Key.Name, s.ID, body.PayBy))
				},
			}, {
				Name: "cancel-unpaid", power: auth.Manage, Rare: true, Final: true, offered: unpaid,
				run: func(v *visit, s sale, _ *form) error { return only(c.Till.CancelUnpaid(v.ctx, v.Key.Name, s.ID)) },
			}, {
				Name: "audit", power: auth.Read, Rare: true, Direct: true,
				run: func(_ *visit, s sale, _ *form) error { c.audits.forget(s.ID); return nil },
			}, {
				Name: "rebuild", power: auth.Manage, Rare: true, offered: func(s sale) bool { return s.Generation > 0 },
				run: func(v *visit, s sale, _ *form) error {
					defer c.audits.forget(s.ID)
					return only(c.Desk.Rebuild(v.ctx, v.Key.Name, s.ID))
				},
			}, {
				Name: "delete", power: auth.Manage, Rare: true, Final: true, leadsTo: "/",
				offered: func(s sale) bool { return s.Orders()+s.Queued == 0 },
				run:     func(v *visit, s sale, _ *form) error { return c.Desk.Delete(v.ctx, v.Key.Name, s.ID) },
			},
		},
	}
}

func (c *console) addStock(v *visit, s stock.Standing, f *form) error {
	var body struct {
		Units input.Whole `json:"units"`
	}
	if err := decode(v, f, &body); err != nil {
		return err
	}
	if err := input.CheckRange(int64(body.Units), 1, activity.MaxCount); err != nil {
		return problem.Bad("units", "%v", err)
	}
	return only(c.Desk.Edit(v.ctx, v.Key.Name, s.ID, &activity.Edit{Count: input.Given(input.Whole(s.Count) + body.Units)}))
}
