// Package api is the JSON interface under /api/v1. It reads requests and shapes answers,
// and holds no rule of the business.
package api

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/internal/auth"
	"seckill/web/access"
)

// Prefix starts the path of every route.
const Prefix = "/api/v1"

type api struct {
	*access.Services
	// stopping ends when the node begins to shut down, and with it every ?wait.
	stopping context.Context
	shown    *shown
}

// Public adds the routes for anyone and for shoppers. The guard wraps those that may be shed under load.
func Public(stopping context.Context, e *echo.Echo, services *access.Services, guard echo.MiddlewareFunc) {
	a := &api{Services: services, stopping: stopping, shown: newShown()}
	for _, route := range []struct {
		method, path string
		handle       echo.HandlerFunc
	}{
		{http.MethodGet, "/time", a.time},
		{http.MethodGet, "/promotions", a.offers},
		{http.MethodGet, "/promotions/:id", a.offer},
		{http.MethodPost, "/promotions/:id/grab", a.grab},
		{http.MethodGet, "/orders", a.ownOrders},
		{http.MethodGet, "/orders/:number", a.poll},
		{http.MethodPost, "/orders/:number/cancel", a.cancelOwn},
	} {
		// Wrapped here, once: echo would wrap a route's middleware again for every request.
		e.Add(route.method, Prefix+route.path, guard(route.handle))
	}
}

// Admin adds the routes that take a key.
func Admin(e *echo.Echo, services *access.Services) {
	a := &api{Services: services}
	const brief, lengthy = access.Brief, access.Lengthy
	for _, route := range []struct {
		method, path string
		power        auth.Power
		limit        time.Duration
		handle       access.AdminHandler
	}{
		{http.MethodPost, "/promotions", auth.Manage, lengthy, a.create},
		{http.MethodGet, "/promotions", auth.Read, brief, a.promotions},
		{http.MethodGet, "/promotions/:id", auth.Read, brief, onPromotion(a.promotion)},
		{http.MethodPatch, "/promotions/:id", auth.Manage, lengthy, onPromotion(a.edit)},
		{http.MethodDelete, "/promotions/:id", auth.Manage, lengthy, onPromotion(a.remove)},
		{http.MethodPost, "/promotions/:id/pause", auth.Manage, lengthy, steer(a.Desk.Pause)},
		{http.MethodPost, "/promotions/:id/resume", auth.Manage, lengthy, steer(a.Desk.Resume)},
		{http.MethodPost, "/promotions/:id/end", auth.Manage, lengthy, steer(a.Desk.End)},
		{http.MethodPost, "/promotions/:id/rebuild", auth.Manage, lengthy, steer(a.Desk.Rebuild)},
		{http.MethodPost, "/promotions/:id/cancel-unpaid", auth.Manage, lengthy, onPromotion(a.cancelUnpaid)},
		{http.MethodPost, "/promotions/:id/extend-unpaid", auth.Manage, lengthy, onPromotion(a.extendUnpaid)},
		{http.MethodGet, "/promotions/:id/audit", auth.Read, lengthy, onPromotion(a.audit)},
		{http.MethodGet, "/promotions/:id/orders.csv", auth.Read, brief, onPromotion(a.export)},

		{http.MethodGet, "/orders", auth.Read, brief, a.search},
		{http.MethodGet, "/orders/:number", auth.Read, brief, a.onOrder(a.find)},
		{http.MethodPost, "/orders/:number/pay", auth.Settle, brief, a.onOrder(a.pay)},
		{http.MethodPost, "/orders/:number/cancel", auth.Settle, brief, a.onOrder(a.cancel)},
		{http.MethodPost, "/orders/:number/extend", auth.Settle, brief, a.onOrder(a.extend)},
		{http.MethodPost, "/orders/:number/refund", auth.Settle, brief, a.onOrder(a.refund)},
		{http.MethodPost, "/orders/:number/reinstate", auth.Manage, lengthy, a.onOrder(a.reinstate)},

		{http.MethodGet, "/payments", auth.Read, brief, a.payments},
		{http.MethodPost, "/payments/:id/refunded", auth.Settle, brief, a.refunded},
		{http.MethodGet, "/changes", auth.Read, brief, a.changes},
		{http.MethodGet, "/log", auth.Read, brief, a.log},
	} {
		e.Add(route.method, Prefix+"/admin"+route.path, a.WithKey(route.power, route.limit, route.handle))
	}
}

// nothing is the body of a request that takes no fields.
type nothing struct{}

func each[From, To any](rows []From, show func(*From) To) []To {
	shown := make([]To, len(rows))
	for i := range rows {
		shown[i] = show(&rows[i])
	}
	return shown
}
