package auth

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"

	"seckill/internal/clock"
)

var publicKeyMethods = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

const (
	// The keys are fetched every refreshEvery. After a failure, or for a token whose key
	// is unknown, they are fetched sooner, but never twice within fetchGap.
	refreshEvery = time.Minute
	fetchGap     = time.Second
	fetchTimeout = 5 * time.Second
	// keyPatience is how long a token with an unknown key waits for that fetch.
	keyPatience = 1500 * time.Millisecond
)

// errUnfetched means that a token's key may be a new one, and the provider cannot be asked.
var errUnfetched = errors.New("the provider's keys cannot be fetched")

// A provider holds the last good set of an identity provider's public keys.
//
// It does not use jwkset's own refresh, which drops every key when the provider answers
// 200 with none, and tries no sooner after a failure than after a success.
type provider struct {
	url    string
	latest atomic.Pointer[fetched]
	wanted chan struct{}
}

// fetched is how things stood after one fetch.
type fetched struct {
	keys     keyfunc.Keyfunc // nil until a fetch has worked
	at       time.Time
	failed   bool
	outdated chan struct{} // closed after the next fetch
}

func newProvider(ctx context.Context, url string, log *slog.Logger) *provider {
	p := &provider{url: url, wanted: make(chan struct{}, 1)}
	p.latest.Store(&fetched{failed: true, outdated: make(chan struct{})})
	go p.follow(ctx, log)
	return p
}

func (p *provider) follow(ctx context.Context, log *slog.Logger) {
	complaints := rate.Sometimes{Interval: time.Minute}
	for {
		err := p.refresh(ctx)
		select {
		case <-p.wanted: // this fetch has met it
		default:
		}
		if err != nil && ctx.Err() == nil {
			complaints.Do(func() {
				log.Warn("could not fetch the identity provider's keys, and keeps those it has", "setting", "SECKILL_JWKS_URL", "error", err)
			})
		}
		if clock.Sleep(ctx, fetchGap) != nil {
			return
		}
		if err == nil {
			select {
			case <-p.wanted:
			case <-time.After(refreshEvery):
			case <-ctx.Done():
			}
		}
	}
}

func (p *provider) refresh(ctx context.Context) error {
	keys, err := fetchKeys(ctx, p.url)
	was := p.latest.Load()
	if err != nil {
		keys = was.keys
	}
	p.latest.Store(&fetched{keys: keys, at: time.Now(), failed: err != nil, outdated: make(chan struct{})})
	close(was.outdated)
	return err
}

func fetchKeys(ctx context.Context, url string) (keyfunc.Keyfunc, error) {
	set, err := jwkset.NewStorageFromHTTP(url, jwkset.HTTPClientStorageOptions{
		Ctx: ctx, HTTPTimeout: fetchTimeout,
		ValidateOptions: jwkset.JWKValidateOptions{SkipUse: true, SkipKeyOps: true}, // or one key for another use would spoil the whole set
	})
	if err != nil {
		return nil, err
	}
	if keys, err := set.KeyReadAll(ctx); err != nil || len(keys) == 0 {
		return nil, errors.Join(errors.New("the answer holds no usable key: the URL must be the provider's jwks_uri"), err)
	}
	return keyfunc.New(keyfunc.Options{Storage: set, UseWhitelist: []jwkset.USE{"", jwkset.UseSig}})
}

// key finds a token's key. All tokens of a key that is new wait for the same fetch. Just
// after one, none waits: a stream of bad tokens would otherwise fill the node.
func (p *provider) key(token *jwt.Token) (any, error) {
	now := p.latest.Load()
	if key, err := now.key(token); !errors.Is(err, jwkset.ErrKeyNotFound) || time.Since(now.at) < fetchGap {
		return key, err
	}
	select {
	case p.wanted <- struct{}{}:
	default:
	}
	select {
	case <-now.outdated:
		return p.latest.Load().key(token)
	case <-time.After(keyPatience):
		return nil, errUnfetched
	}
}

func (f *fetched) key(token *jwt.Token) (any, error) {
	if f.keys == nil {
		return nil, errUnfetched
	}
	key, err := f.keys.Keyfunc(token)
	if f.failed && errors.Is(err, jwkset.ErrKeyNotFound) {
		return nil, errUnfetched
	}
	return key, err
}

func (p *provider) hasKeys() bool { return p.latest.Load().keys != nil }
