package web

import (
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"seckill/internal/metrics"
	"seckill/internal/problem"
)

var errOverloaded = problem.New(problem.Unavailable, "the service is too busy: try again shortly")

// shed refuses a request at once, before its token is even read, while too many are under way.
func shed(limit int) echo.MiddlewareFunc {
	var inFlight atomic.Int64
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			defer inFlight.Add(-1)
			if inFlight.Add(1) > int64(limit) {
				metrics.Shed.Inc()
				return errOverloaded
			}
			return next(c)
		}
	}
}
