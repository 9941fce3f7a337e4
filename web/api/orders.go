package api

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/internal/clock"
	"seckill/internal/journal"
	"seckill/order"
	"seckill/web/access"
	"seckill/web/reply"
)

// showOrder adds the link to checkout. An order is still worth showing if that cannot be read.
func (a *api) showOrder(o *order.Order) order.View {
	if o.Status == order.Queued || o.Status == order.Created {
		if p, err := a.Catalog.Get(o.PromotionID); err == nil {
			return o.View(p.CheckoutURL)
		}
	}
	return o.View("")
}

func (a *api) sendOrder(c echo.Context, o *order.Order, err error) error {
	if err != nil {
		return err
	}
	return reply.JSON(c, http.StatusOK, new(a.showOrder(o)))
}

func (a *api) sendOrders(c echo.Context, orders []order.Order, next string, err error) error {
	if err != nil {
		return err
	}
	return reply.JSON(c, http.StatusOK, &struct {
		Orders []order.View `json:"orders"`
		Next   string       `json:"next_cursor,omitzero"`
	}{each(orders, a.showOrder), next})
}

func (a *api) search(ctx context.Context, c echo.Context, _ journal.Actor) error {
	query := reply.QueryOf(c)
	filter, page := query.Filter(), query.Page()
	if err := query.Err(); err != nil {
		return err
	}
	orders, next, err := a.Orders.Search(ctx, filter, page)
	return a.sendOrders(c, orders, next, err)
}

type orderHandler func(ctx context.Context, c echo.Context, by journal.Actor, number order.Number) (*order.Order, error)

// onOrder serves a route that names an order and answers with it.
func (a *api) onOrder(handle orderHandler) access.AdminHandler {
	return func(ctx context.Context, c echo.Context, by journal.Actor) error {
		number, err := order.ParseNumber(c.Param("number"))
		if err != nil {
			return err
		}
		o, err := handle(ctx, c, by, number)
		return a.sendOrder(c, o, err)
	}
}

func (a *api) find(_ context.Context, _ echo.Context, _ journal.Actor, number order.Number) (*order.Order, error) {
	return a.Grabs.Find(number)
}

func (a *api) pay(ctx context.Context, c echo.Context, by journal.Actor, number order.Number) (*order.Order, error) {
	var receipt order.Receipt
	if err := reply.Body(c, &receipt); err != nil {
		return nil, err
	}
	return a.Till.Pay(ctx, by, number, receipt)
}

func (a *api) cancel(ctx context.Context, c echo.Context, by journal.Actor, number order.Number) (*order.Order, error) {
	if err := reply.Body(c, &nothing{}); err != nil {
		return nil, err
	}
	return a.Till.Cancel(ctx, by, number)
}

type extension struct {
	PayBy clock.Time `json:"pay_by"`
}

func (a *api) extend(ctx context.Context, c echo.Context, by journal.Actor, number order.Number) (*order.Order, error) {
	var body extension
	if err := reply.Body(c, &body); err != nil {
		return nil, err
	}
	return a.Till.Extend(ctx, by, number, body.PayBy)
}

func (a *api) refund(ctx context.Context, c echo.Context, by journal.Actor, number order.Number) (*order.Order, error) {
	var body struct {
		Restock bool `json:"restock"`
	}
	if err := reply.Body(c, &body); err != nil {
		return nil, err
	}
	return a.Till.Refund(ctx, by, number, body.Restock)
}

func (a *api) reinstate(ctx context.Context, c echo.Context, by journal.Actor, number order.Number) (*order.Order, error) {
	if err := reply.Body(c, &nothing{}); err != nil {
		return nil, err
	}
	return a.Till.Reinstate(ctx, by, number)
}
