package shop

import (
	"crypto/rand"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"seckill/internal/auth"
	"seckill/internal/problem"
	"seckill/web/reply"
)

var errNotLocal = problem.New(problem.Forbidden, "guests can sign in only at a loopback address, such as 127.0.0.1")

// admitGuests signs a token for a new shopper. The listener is on loopback, but a proxy, or a
// web site whose name was pointed at loopback, could still reach it: those come with another Host.
func admitGuests(trust *auth.Trust) echo.HandlerFunc {
	return func(c echo.Context) error {
		if host := (&url.URL{Host: c.Request().Host}).Hostname(); host != "localhost" && !net.ParseIP(host).IsLoopback() {
			return errNotLocal
		}
		token, err := trust.Sign("guest-"+strings.ToLower(rand.Text()[:10]), 24*time.Hour, nil)
		if err != nil {
			return err
		}
		return reply.JSON(c, http.StatusOK, &struct {
			Token string `json:"token"`
		}{token})
	}
}
