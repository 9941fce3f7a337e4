// Package web is the node's HTTP side: its listeners, and which routes are on which.
package web

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"seckill/internal/auth"
	"seckill/internal/journal"
	"seckill/web/access"
	"seckill/web/api"
	"seckill/web/console"
	"seckill/web/reply"
	"seckill/web/shop"
)

// Config says what a node serves.
type Config struct {
	Services *access.Services
	// Selling is whether the node has the web role. Without it, it serves only probes and metrics.
	Selling bool
	// Health is asked for each /readyz.
	Health func() Health
	// Origins are the web origins that may call the shoppers' routes.
	Origins []string
	// LoginURL is where a signed-out shopper is sent.
	LoginURL string
	// Guests, in a demo, signs tokens for whoever asks.
	Guests *auth.Trust
	// MaxInFlight is how many shoppers' requests may be under way before more are refused.
	MaxInFlight int
	Log         *slog.Logger
}

// Health is what /readyz answers.
type Health struct {
	Ready bool `json:"ready"`
	MySQL bool `json:"mysql"`
	Redis bool `json:"redis"`
	NATS  bool `json:"nats"`
	// Keys is whether the node has keys to check shoppers' tokens with.
	Keys bool `json:"token_keys"`
}

func newRouter(errors *reply.Errors, health func() Health) *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = errors.Handle
	e.GET("/openapi.yaml", api.Describe)
	probe := []string{http.MethodGet, http.MethodHead}
	e.Match(probe, "/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.Match(probe, "/readyz", func(c echo.Context) error {
		now, status := health(), http.StatusOK
		if !now.Ready {
			status = http.StatusServiceUnavailable
		}
		return reply.JSON(c, status, &now)
	})
	return e
}

// addPublic adds what shoppers reach.
func addPublic(stopping context.Context, e *echo.Echo, config Config) {
	if !config.Selling {
		return
	}
	if len(config.Origins) > 0 {
		e.Use(middleware.CORSWithConfig(middleware.CORSConfig{
			Skipper: func(c echo.Context) bool {
				path := c.Request().URL.Path
				return !strings.HasPrefix(path, api.Prefix) || strings.HasPrefix(path, api.Prefix+"/admin")
			},
			AllowOrigins:  config.Origins,
			AllowMethods:  []string{http.MethodGet, http.MethodPost},
			AllowHeaders:  []string{"Authorization", "Content-Type"},
			ExposeHeaders: []string{"Retry-After"},
			MaxAge:        7200, // the most that Chromium honours
		}))
	}
	api.Public(stopping, e, config.Services, shed(config.MaxInFlight))
	shop.Mount(e, config.Services.Catalog, config.LoginURL, config.Guests)
}

// addAdmin adds what takes a key.
func addAdmin(e *echo.Echo, config Config) {
	withKey := func(power auth.Power, handler http.Handler) echo.HandlerFunc {
		return config.Services.WithKey(power, access.Brief, func(_ context.Context, c echo.Context, _ journal.Actor) error {
			handler.ServeHTTP(c.Response(), c.Request())
			return nil
		})
	}
	e.GET("/metrics", withKey(auth.Read, promhttp.Handler()))
	e.GET("/debug/pprof/profile", withKey(auth.Manage, http.HandlerFunc(pprof.Profile)))
	if config.Selling {
		api.Admin(e, config.Services)
		console.Mount(e, config.Services, config.Log)
	}
}
