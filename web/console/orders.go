package console

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"seckill/internal/auth"
	"seckill/internal/clock"
	"seckill/internal/input"
	"seckill/order"
	"seckill/web/reply"
)

func (c *console) orders(v *visit) error {
	query := reply.QueryOf(v)
	sought, page := query.Text("q"), input.Page{After: query.Text("after"), Limit: pageSize}
	filter := order.Filter{PromotionID: query.Promotion(), Status: order.Status(query.Word("status"))}
	var found table[order.Order]
	err := query.Err()
	if err == nil {
		found, err = c.search(v, sought, filter, page)
	}
	f, status := newForm(), http.StatusOK
	if err != nil {
		status = c.refuse(v, f, err)
	}
	return show(v, status, "orders", struct {
		*form
		table[order.Order]
		Statuses []order.Status
	}{f, found, order.StoredStatuses})
}

// search takes what was typed for an order number, a shopper and a payment reference at once.
func (c *console) search(v *visit, sought string, filter order.Filter, page input.Page) (found table[order.Order], err error) {
	pasted := strings.TrimSpace(sought)
	if number, err := order.ParseNumber(pasted); err == nil {
		o, err := c.Grabs.Find(number)
		if err == nil {
			return table[order.Order]{Rows: []order.Order{*o}}, nil
		}
		if !errors.Is(err, order.ErrNotFound) {
			return found, err
		}
	}
	// Space is part of a user id, if somebody has that id. If not, it came with the pasting.
	byShopper := filter
	for _, byShopper.UserID = range slices.Compact([]string{sought, pasted}) {
		if found.Rows, found.Next, err = c.Orders.Search(v.ctx, byShopper, page); err != nil || len(found.Rows) > 0 {
			break
		}
	}
	if err != nil || pasted == "" || page.After != "" {
		return found, err
	}
	filter.PaymentRef = pasted
	paid, _, err := c.Orders.Search(v.ctx, filter, page)
	if len(paid) > 0 && !slices.Contains(found.Rows, paid[0]) {
		found.Rows = append(paid, found.Rows...)
	}
	return found, err
}

func (c *console) findOrder(v *visit) (*order.Order, error) {
	number, err := order.ParseNumber(v.Param("number"))
	if err != nil {
		return nil, err
	}
	return c.Grabs.Find(number)
}

func (c *console) order(v *visit) error {
	o, err := c.findOrder(v)
	if err != nil {
		return err
	}
	return show(v, http.StatusOK, "order", struct {
		*order.Order
		Buttons buttons
	}{o, c.orderActions().buttons(v, o)})
}

type extension struct {
	PayBy clock.Time `json:"pay_by"`
}

var extensionFields = []field{{Name: "pay_by", Kind: moment, Required: true}}

func (c *console) orderActions() actions[*order.Order] {
	unpaid := func(o *order.Order) bool { return o.Status == order.Queued || o.Status == order.Created }
	return actions[*order.Order]{
		find: c.findOrder,
		path: func(o *order.Order) string { return "/orders/" + string(o.Number) },
		facts: func(v *visit, o *order.Order) []fact {
			return []fact{
				{"order_number", string(o.Number)}, {"shopper", o.UserID},
				{"total", v.Language.Price(o.Currency, o.Total())}, {"pay_by", v.Time(o.PayBy)},
			}
		},
		list: []action[*order.Order]{
			{
				Name: "pay", power: auth.Settle, offered: unpaid,
				fields: []field{{Name: "payment_ref", Kind: line, Required: true}, {Name: "amount", Kind: amount, Required: true}},
				run: func(v *visit, o *order.Order, f *form) error {
					var receipt order.Receipt
					if err := decode(v, f, &receipt); err != nil {
						return err
					}
					return only(c.Till.Pay(v.ctx, v.Key.Name, o.Number, receipt))
				},
			}, {
				Name: "extend", power: auth.Settle, fields: extensionFields,
				offered: func(o *order.Order) bool { return unpaid(o) && o.PayBy != 0 },
				run: func(v *visit, o *order.Order, f *form) error {
					var body extension
					if err := decode(v, f, &body); err != nil {
						return err
					}
					return only(c.Till.Extend(v.ctx, v.Key.Name, o.Number, body.PayBy))
				},
			}, {
				Name: "cancel", power: auth.Settle, Final: true, offered: unpaid,
				run: func(v *visit, o *order.Order, _ *form) error { return only(c.Till.Cancel(v.ctx, v.Key.Name, o.Number)) },
			}, {
				Name: "reinstate", power: auth.Manage,
				offered: func(o *order.Order) bool { return o.CheckReinstate(o.Quantity) == nil },
				run: func(v *visit, o *order.Order, _ *form) error {
					return only(c.Till.Reinstate(v.ctx, v.Key.Name, o.Number))
				},
			}, {
				Name: "refund", power: auth.Settle, Final: true, fields: []field{{Name: "restock", Kind: tick}},
				offered: func(o *order.Order) bool { return o.Status == order.Paid },
				run: func(v *visit, o *order.Order, _ *form) error {
					return only(c.Till.Refund(v.ctx, v.Key.Name, o.Number, v.typed("restock") != ""))
				},
			}, {
				Name: "restock", power: auth.Settle, Final: true,
				offered: func(o *order.Order) bool { return o.Status == order.Refunded && !o.Restocked },
				run: func(v *visit, o *order.Order, _ *form) error {
					return only(c.Till.Refund(v.ctx, v.Key.Name, o.Number, true))
				},
			},
		},
	}
}
