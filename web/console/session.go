package console

import (
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"seckill/internal/problem"
)

const (
	sessionCookie   = "seckill_session"
	sessionLifetime = 12 * time.Hour

	// An address gets so many wrong keys at once, and then one for each guessEvery.
	guessBurst = 10
	guessEvery = 6 * time.Second
)

var (
	errWrongKey = problem.About(problem.Unauthorized, "key", "is not one of this installation's keys")
	errGuessing = problem.New(problem.TooManyRequests, "too many wrong keys: wait a minute")
)

func (c *console) signIn(v *visit) error {
	f := newForm(&field{Name: "key", Kind: secret, Required: true})
	if !v.posted() {
		return show(v, http.StatusOK, "sign-in", f)
	}
	// The guess is paid for first, so that guesses sent together cannot pass the limit.
	now := time.Now()
	guess := c.guesses.of(v.Request().RemoteAddr).ReserveN(now, 1)
	if guess.DelayFrom(now) > 0 {
		guess.CancelAt(now)
		v.Response().Header().Set("Retry-After", "60")
		return show(v, c.refuse(v, f, errGuessing), "sign-in", f)
	}
	session, err := c.Keys.StartSession(strings.TrimSpace(v.typed("key")), sessionLifetime)
	if err != nil {
		return show(v, c.refuse(v, f, errWrongKey), "sign-in", f)
	}
	guess.CancelAt(now)
	setSession(v, session, 0)
	if next, within := strings.CutPrefix(v.QueryParam("next"), root+"/"); within {
		return v.goTo("/" + next)
	}
	return v.goTo("")
}

func signOut(v *visit) error {
	setSession(v, "", -1)
	return v.goTo("/sign-in")
}

// setSession learns from the browser's own Origin whether it came by HTTPS, which a proxy may not tell.
func setSession(v *visit, session string, maxAge int) {
	v.SetCookie(&http.Cookie{
		Name: sessionCookie, Value: session, Path: root, MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: v.Scheme() == "https" || strings.HasPrefix(v.Request().Header.Get("Origin"), "https://"),
	})
}

// guesses holds the allowance of each peer. No header says who that is, since a guesser writes the headers.
type guesses struct {
	peers *otter.Cache[netip.Prefix, *rate.Limiter]
}

func newGuesses() guesses {
	return guesses{otter.Must(&otter.Options[netip.Prefix, *rate.Limiter]{
		MaximumSize: 10_000, ExpiryCalculator: otter.ExpiryAccessing[netip.Prefix, *rate.Limiter](guessBurst * guessEvery),
	})}
}

func (g guesses) of(remote string) *rate.Limiter {
	address, _ := netip.ParseAddrPort(remote) // those that are no address share one allowance
	ip := address.Addr().Unmap()
	peer, _ := ip.Prefix(min(ip.BitLen(), 64)) // one IPv6 host has a whole /64
	allowance, _ := g.peers.SetIfAbsent(peer, rate.NewLimiter(rate.Every(guessEvery), guessBurst))
	return allowance
}
