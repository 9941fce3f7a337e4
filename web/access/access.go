// Package access is what a route may reach, and who may reach the route.
package access

import (
	"context"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/activity"
	"seckill/activity/control"
	"seckill/activity/stock"
	"seckill/grab"
	"seckill/internal/auth"
	"seckill/internal/clock"
	"seckill/internal/journal"
	"seckill/order"
	"seckill/order/checkout"
)

// Services are the functions that the API and the pages share. Every rule is in them.
type Services struct {
	Clock    *clock.Clock
	Catalog  *activity.Catalog
	Keeper   *stock.Keeper
	Desk     *control.Desk
	Grabs    *grab.Service
	Till     *checkout.Till
	Orders   *order.Store
	Journal  *journal.Reader
	Shoppers *auth.Shoppers
	Keys     *auth.Keys
}

// How long an admin's request may wait for the stores.
const (
	// Brief is for one order or one page.
	Brief = 5 * time.Second
	// Lengthy is for work that grows with the sale, and ends within a load balancer's usual minute.
	Lengthy = 55 * time.Second
)

// Bearer returns the credential in the Authorization header, or "".
func Bearer(c echo.Context) string {
	values := c.Request().Header["Authorization"]
	if len(values) == 0 {
		return ""
	}
	if scheme, credential, _ := strings.Cut(values[0], " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(credential)
	}
	return ""
}

// An AdminHandler serves a request that the named key may make.
type AdminHandler func(ctx context.Context, c echo.Context, by journal.Actor) error

// WithKey guards a route with a key of at least the given power, and bounds its time.
func (s *Services) WithKey(power auth.Power, limit time.Duration, handle AdminHandler) echo.HandlerFunc {
	return func(c echo.Context) error {
		key, err := s.Keys.Check(Bearer(c))
		if err == nil {
			err = key.Require(power)
		}
		if err != nil {
			return err
		}
		c.Response().Header().Set("Cache-Control", "no-store")
		ctx, cancel := context.WithTimeout(c.Request().Context(), limit)
		defer cancel()
		return handle(ctx, c, key.Name)
	}
}
