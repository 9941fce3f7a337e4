package auth

import (
	"context"
	"log/slog"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"
)

var publicKeyMethods = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

// A provider holds an identity provider's public keys. They are fetched at the start, every
// minute, and for an unknown key id at most every five seconds. A fetch that fails changes nothing.
type provider struct {
	keys keyfunc.Keyfunc
}

func newProvider(ctx context.Context, url string, log *slog.Logger) (*provider, error) {
	keys, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{url}, keyfunc.Override{
		HTTPTimeout:       time.Second,
		RefreshInterval:   time.Minute,
		RefreshUnknownKID: rate.NewLimiter(rate.Every(5*time.Second), 1),
		RateLimitWaitMax:  time.Second,
		RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
			return func(_ context.Context, err error) {
				log.Warn("could not fetch the identity provider's keys, and keeps those it has", "error", err)
			}
		},
	})
	return &provider{keys}, err
}

func (p *provider) key(token *jwt.Token) (any, error) { return p.keys.Keyfunc(token) }

func (p *provider) hasKeys() bool {
	keys, err := p.keys.Storage().KeyReadAll(context.Background())
	return err == nil && len(keys) > 0
}
