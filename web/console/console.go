// Package console serves the admin's pages under /admin.
//
// It calls the functions that the API calls, with the power and in the name of the key that
// signed in, and holds no rule of the business. Any node can answer any of its requests.
package console

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"seckill/activity/stock"
	"seckill/internal/auth"
	"seckill/internal/problem"
	"seckill/order"
	"seckill/web/access"
	"seckill/web/look"
	"seckill/web/reply"
)

const (
	root = "/admin"
	// An edit carries each field twice, as it was and as it is.
	maxForm = 2 * reply.MaxBody
	// pageSize is the rows in one page of a table.
	pageSize = 50
	// anyone is the power of somebody who has not signed in.
	anyone auth.Power = 0
)

type console struct {
	*access.Services
	routes    *echo.Group
	errors    *reply.Errors
	origins   *http.CrossOriginProtection
	guesses   guesses
	audits    *watch[*stock.Audit]
	histories *watch[order.History]
}

// Mount adds the console.
func Mount(e *echo.Echo, services *access.Services, log *slog.Logger) {
	c := &console{
		Services: services, errors: reply.NewErrors(log), origins: http.NewCrossOriginProtection(), guesses: newGuesses(),
		routes: e.Group(root, middleware.SecureWithConfig(middleware.SecureConfig{
			ContentTypeNosniff: "nosniff", ReferrerPolicy: "same-origin",
			ContentSecurityPolicy: "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; " +
				"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
		})),
		audits: newWatch(time.Minute, services.Keeper.Audit),
		histories: newWatch(time.Second, func(ctx context.Context, promotion int64) (order.History, error) {
			return services.Orders.History(ctx, promotion, chartSteps)
		}),
	}
	c.routes.GET("/console.css", asset("text/css; charset=utf-8", look.Style+style))
	c.routes.GET("/console.js", asset("text/javascript; charset=utf-8", script))
	c.routes.RouteNotFound("/*", c.serve(auth.Read, access.Brief, func(*visit) error { return echo.ErrNotFound }))

	c.form("/sign-in", anyone, c.signIn)
	c.routes.POST("/sign-out", c.serve(anyone, access.Brief, signOut))
	c.page("", c.promotions)
	c.page("/", c.promotions)
	c.form("/promotions/new", auth.Manage, c.create)
	c.page("/promotions/:id", c.promotion)
	c.form("/promotions/:id/edit", auth.Manage, c.edit)
	c.page("/promotions/:id/orders.csv", c.export)
	c.page("/orders", c.orders)
	c.page("/orders/:number", c.order)
	c.page("/refunds", c.refunds)
	c.promotionActions().mount(c, "/promotions/:id")
	c.orderActions().mount(c, "/orders/:number")
	c.refundActions().mount(c, "/refunds/:id")
}

func (c *console) page(path string, handle func(*visit) error) {
	c.routes.GET(path, c.serve(auth.Read, access.Brief, handle))
}

// form adds a page that posts to itself.
func (c *console) form(path string, power auth.Power, handle func(*visit) error) {
	c.routes.GET(path, c.serve(power, access.Brief, handle))
	c.routes.POST(path, c.serve(power, access.Lengthy, handle))
}

var errCrossSite = problem.New(problem.Forbidden, "the form was sent from another site")

// serve guards a route, bounds its time, and shows its error as a page.
func (c *console) serve(power auth.Power, limit time.Duration, handle func(*visit) error) echo.HandlerFunc {
	return func(e echo.Context) error {
		e.Response().Header().Set("Cache-Control", "no-store")
		ctx, cancel := context.WithTimeout(e.Request().Context(), limit)
		defer cancel()
		err := c.readForm(e)
		v := c.newVisit(ctx, e)
		switch {
		case err != nil:
		case power != anyone && v.Key.Power == anyone:
			return v.goTo("/sign-in?next=" + url.QueryEscape(e.Request().URL.RequestURI()))
		default:
			if err = v.Key.Require(power); err == nil {
				err = handle(v)
			}
		}
		if err == nil {
			return nil
		}
		refusal := c.errors.Explain(e, err)
		return show(v, reply.Status(refusal.Code), "problem", v.explain(refusal))
	}
}

func (c *console) readForm(e echo.Context) error {
	request := e.Request()
	if c.origins.Check(request) != nil {
		return errCrossSite
	}
	request.Body = http.MaxBytesReader(e.Response().Writer, request.Body, maxForm)
	err := request.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return problem.New(problem.TooLarge, "the form is over the limit of %d KiB", maxForm>>10)
	}
	if err != nil {
		return problem.New(problem.Malformed, "the request cannot be read")
	}
	return nil
}

func asset(contentType, content string) echo.HandlerFunc {
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content)))
	return func(e echo.Context) error {
		header := e.Response().Header()
		header.Set("Content-Type", contentType)
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", tag)
		http.ServeContent(e.Response(), e.Request(), "", time.Time{}, strings.NewReader(content))
		return nil
	}
}
