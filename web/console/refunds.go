package console

import (
	"net/http"
	"strconv"

	"seckill/internal/auth"
	"seckill/order"
)

func (c *console) refunds(v *visit) error {
	due, next, err := c.Orders.Payments(v.ctx, order.RefundDue, v.page())
	if err != nil {
		return err
	}
	return show(v, http.StatusOK, "refunds", struct {
		table[order.Payment]
		Settles bool
	}{table[order.Payment]{due, next}, v.Key.Require(auth.Settle) == nil})
}

func (c *console) refundActions() actions[*order.Payment] {
	return actions[*order.Payment]{
		find: func(v *visit) (*order.Payment, error) {
			id, _ := strconv.ParseInt(v.Param("id"), 10, 64) // what is no number finds no payment
			return c.Orders.Payment(v.ctx, id)
		},
		path: func(*order.Payment) string { return "/refunds" },
		facts: func(v *visit, p *order.Payment) []fact {
			return []fact{{"field_payment_ref", p.Ref}, {"amount", v.Language.Price(p.Currency, p.Amount)}, {"order_number", string(p.Number)}}
		},
		list: []action[*order.Payment]{{
			Name: "refunded", power: auth.Settle, Final: true,
			run: func(v *visit, p *order.Payment, _ *form) error {
				return only(c.Orders.SettleRefund(v.ctx, v.Key.Name, p.ID))
			},
		}},
	}
}
