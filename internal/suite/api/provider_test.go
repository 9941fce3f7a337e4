package api_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

// A provider is an identity provider on loopback. With nothing published, it is down.
type provider struct {
	settings  []string
	published atomic.Value
	fetches   atomic.Int64
	fetchedAt atomic.Int64
}

func startProvider(t *testing.T, published string) *provider {
	p := &provider{}
	p.published.Store(published)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		body, _ := p.published.Load().(string)
		p.fetches.Add(1)
		p.fetchedAt.Store(time.Now().UnixMilli())
		if body == "" {
			w.WriteHeader(http.StatusBadGateway)
		}
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	p.settings = []string{"SECKILL_JWT_SECRET=", "SECKILL_JWKS_URL=" + server.URL, "SECKILL_JWT_ISSUER=https://id.example", "SECKILL_JWT_AUDIENCE=sales"}
	return p
}

type signingKey struct {
	t      *testing.T
	id     string
	secret *rsa.PrivateKey
}

func newKey(t *testing.T, id string) signingKey {
	secret, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	return signingKey{t, id, secret}
}

func keySet(keys ...signingKey) string {
	var members []string
	for _, key := range keys {
		members = append(members, fmt.Sprintf(`{"kty": "RSA", "use": "sig", "kid": %q, "e": "AQAB", "n": %q}`,
			key.id, base64.RawURLEncoding.EncodeToString(key.secret.N.Bytes())))
	}
	return `{"keys": [` + strings.Join(members, ",") + `]}`
}

func (k signingKey) token(user string, changes jwt.MapClaims) string {
	claims := jwt.MapClaims{"sub": user, "exp": in(time.Hour).Unix(), "iss": "https://id.example", "aud": []string{"mail", "sales"}}
	maps.Copy(claims, changes)
	token := jwt.NewWithClaims(jwt.SigningMethodRS256, claims)
	token.Header["kid"] = k.id
	text, err := token.SignedString(k.secret)
	require.NoError(k.t, err)
	return text
}

func TestProvidersTokensCountThroughARotation(t *testing.T) {
	t.Parallel()
	older, newer := newKey(t, "older"), newKey(t, "newer")
	provider := startProvider(t, keySet(older))
	shop := shoptest.Open(t, shoptest.Options{Env: provider.settings})
	sale := shop.Start(shoptest.Promotion{Units: 99})

	grabWith(shop, sale, older.token("mei", nil), "").Is(202)
	for cause, token := range map[string]string{
		"issuer":    older.token("mei", jwt.MapClaims{"iss": "https://other.example"}),
		"audience":  older.token("mei", jwt.MapClaims{"aud": "mail"}),
		"algorithm": shoptest.Token("mei"),
		"signature": signingKey{t, older.id, newer.secret}.token("mei", nil),
	} {
		assert.Contains(t, grabWith(shop, sale, token, "").IsProblem(401, "unauthorized").Detail, cause)
	}
	assert.EqualValues(t, 1, provider.fetches.Load(), "the keys were fetched ahead")

	rig.Until(t, "the last fetch is well past", func() bool { return time.Now().UnixMilli()-provider.fetchedAt.Load() > 2000 })
	provider.published.Store(keySet(newer))
	var crowd []func() shoptest.Answer
	for range 8 {
		crowd = append(crowd, later(t, shop, shoptest.Request{Path: "/api/v1/orders", Bearer: newer.token("mei", nil)}))
	}
	for _, answer := range crowd {
		answer().Is(200)
	}
	assert.EqualValues(t, 2, provider.fetches.Load(), "the crowd shared one fetch")
	assert.Contains(t, grabWith(shop, sale, older.token("mei", nil), "").IsProblem(401, "unauthorized").Detail, "known key")
}

func TestLastGoodKeysOutlastTheProvidersTrouble(t *testing.T) {
	t.Parallel()
	key := newKey(t, "only")
	provider := startProvider(t, "")
	shop := shoptest.Prepare(t, shoptest.Options{Env: provider.settings})
	node := shop.Launch()
	rig.Until(t, "the node has met its stores", func() bool { return shop.Admin(get, "/promotions", "").Status == 200 })
	sale := shop.Start(shoptest.Promotion{Units: 99})
	assert.False(t, node.Ready())
	grabWith(shop, sale, key.token("mei", nil), "").IsProblem(503, "unavailable")

	provider.published.Store(keySet(key))
	node.WaitReady()

	unknown := signingKey{t, "unknown", key.secret}.token("mei", nil)
	for _, trouble := range []string{`{"keys": []}`, `{"error": "try later"}`, `{"keys": [{"kty": "RSA"}]}`, "<h1>Maintenance</h1>", ""} {
		provider.published.Store(trouble)
		before := provider.fetches.Load()
		rig.Until(t, "the node has heard "+trouble, func() bool {
			return grabWith(shop, sale, unknown, "").Status == 503 && provider.fetches.Load() > before
		})
		grabWith(shop, sale, key.token(sale.NewShopper(), nil), "").Is(202)
		assert.True(t, node.Ready())
	}
}
