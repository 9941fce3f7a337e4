package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/activity"
	"seckill/internal/input"
	"seckill/internal/journal"
	"seckill/internal/metrics"
	"seckill/internal/problem"
	"seckill/order"
	"seckill/web/access"
	"seckill/web/reply"
)

// maxWait is the longest ?wait, in seconds.
const maxWait = 30

var errNotEligible = problem.New(problem.NotEligible, "this sale is not open to this shopper: their token lacks the required claim")

func (a *api) grab(c echo.Context) error {
	began := time.Now()
	p, o, won, err := a.place(c)
	status, outcome := http.StatusOK, "repeat"
	if err != nil {
		outcome = string(problem.CodeOf(err))
	} else if won {
		status, outcome = http.StatusAccepted, "won"
	}
	metrics.Grabs.WithLabelValues(outcome).Inc()
	metrics.GrabSeconds.Observe(time.Since(began).Seconds())
	if err != nil {
		return err
	}
	return reply.JSON(c, status, new(o.View(p.CheckoutURL)))
}

// place checks what the request alone can tell, in the order that the API promises, and grabs.
func (a *api) place(c echo.Context) (p *activity.Promotion, o *order.Order, won bool, err error) {
	shopper, err := a.Shoppers.Check(access.Bearer(c))
	if err != nil {
		return nil, nil, false, err
	}
	if p, err = a.shownPromotion(c); err != nil {
		return nil, nil, false, err
	}
	if name, value := p.Claim(); name != "" && !shopper.Has(name, value) {
		return nil, nil, false, errNotEligible
	}
	quantity, err := quantityOf(c)
	if err != nil {
		return nil, nil, false, err
	}
	o, won, err = a.Grabs.Grab(p, shopper.ID, quantity)
	return p, o, won, err
}

func quantityOf(c echo.Context) (int64, error) {
	if c.Request().ContentLength == 0 {
		return 1, nil
	}
	var body struct {
		Quantity *input.Whole `json:"quantity"`
	}
	if err := reply.Body(c, &body); err != nil || body.Quantity == nil {
		return 1, err
	}
	if *body.Quantity < 1 {
		return 0, problem.Bad("quantity", "must be at least 1")
	}
	return int64(*body.Quantity), nil
}

// ownNumber reads the route's :number, which must be the shopper's.
func (a *api) ownNumber(c echo.Context) (order.Number, error) {
	shopper, err := a.Shoppers.Check(access.Bearer(c))
	if err != nil {
		return "", err
	}
	number, err := order.ParseNumber(c.Param("number"))
	if err != nil || !a.Grabs.Owns(shopper.ID, number) {
		return "", order.ErrNotFound
	}
	return number, nil
}

func (a *api) poll(c echo.Context) error {
	number, err := a.ownNumber(c)
	if err != nil {
		return err
	}
	if c.QueryString() == "" {
		o, err := a.Grabs.Find(number)
		return a.sendOrder(c, o, err)
	}
	query := reply.QueryOf(c)
	wait := time.Duration(query.Whole("wait", 0, maxWait)) * time.Second
	if err := query.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.Request().Context(), wait)
	defer cancel()
	defer context.AfterFunc(a.stopping, cancel)()
	o, err := a.Grabs.Await(ctx, number)
	return a.sendOrder(c, o, err)
}

func (a *api) cancelOwn(c echo.Context) error {
	number, err := a.ownNumber(c)
	if err = cmp.Or(err, reply.Body(c, &nothing{})); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.Request().Context(), shopperPatience)
	defer cancel()
	o, err := a.Till.Cancel(ctx, journal.Nobody, number)
	return a.sendOrder(c, o, err)
}

// shopperPatience keeps an unknown outcome from holding a shopper for two seconds.
const shopperPatience = 1700 * time.Millisecond

func (a *api) ownOrders(c echo.Context) error {
	shopper, err := a.Shoppers.Check(access.Bearer(c))
	if err != nil {
		return err
	}
	query := reply.QueryOf(c)
	promotion, page := query.Promotion(), query.Page()
	if err := query.Err(); err != nil {
		return err
	}
	if promotion != 0 {
		orders, err := a.ownIn(promotion, shopper.ID)
		return a.sendOrders(c, orders, "", err)
	}
	ctx, cancel := context.WithTimeout(c.Request().Context(), shopperPatience)
	defer cancel()
	orders, next, err := a.Grabs.All(ctx, shopper.ID, page)
	return a.sendOrders(c, orders, next, err)
}

// ownIn treats a hidden or unknown promotion like any other in which the shopper has no order.
func (a *api) ownIn(promotion int64, user string) ([]order.Order, error) {
	var o *order.Order
	p, err := a.Catalog.Shown(promotion)
	if err == nil {
		o, err = a.Grabs.Own(p, user)
	}
	switch {
	case o != nil:
		return []order.Order{*o}, nil
	case errors.Is(err, activity.ErrNotFound):
		return nil, nil
	}
	return nil, err
}
