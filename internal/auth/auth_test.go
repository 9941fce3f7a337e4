package auth_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/auth"
	"seckill/internal/problem"
	"seckill/internal/rig"
)

var (
	secret, previous = strings.Repeat("s", 32), strings.Repeat("p", 32)
	trust            = auth.Trust{Secrets: []string{secret, previous}, Issuer: "shop", Audience: "sale", UserClaim: "sub"}
)

func checker(t *testing.T, trust auth.Trust) *auth.Shoppers {
	return auth.NewShoppers(t.Context(), trust, slog.New(slog.DiscardHandler))
}

// sign makes a good token for mei, but for the changes. A nil takes a claim out.
func sign(t *testing.T, method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
	claims := jwt.MapClaims{"sub": "mei", "iss": "shop", "aud": "sale", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = "one"
	signed, err := token.SignedString(key)
	require.NoError(t, err)
	return signed
}

func with(t *testing.T, changes jwt.MapClaims) string {
	return sign(t, jwt.SigningMethodHS256, []byte(secret), changes)
}

func TestAGoodTokenNamesItsShopperByteForByte(t *testing.T) {
	shoppers := checker(t, trust)
	for token, user := range map[string]string{
		sign(t, jwt.SigningMethodHS256, []byte(previous), nil):             "mei",
		with(t, jwt.MapClaims{"aud": []string{"other", "sale"}}):           "mei",
		with(t, jwt.MapClaims{"exp": 1e300}):                               "mei",
		with(t, jwt.MapClaims{"sub": " Böb<\""}):                           " Böb<\"",
		with(t, jwt.MapClaims{"sub": json.Number("12345678901234567891")}): "12345678901234567891",
		with(t, jwt.MapClaims{"sub": strings.Repeat("u", 128)}):            strings.Repeat("u", 128),
	} {
		shopper, err := shoppers.Check(token)
		require.NoError(t, err, user)
		assert.Equal(t, user, shopper.ID)
	}
}

func TestABadTokenIsToldWhy(t *testing.T) {
	shoppers := checker(t, trust)
	for token, why := range map[string]string{
		"":      "Authorization: Bearer",
		"a.b.c": "well-formed",
		sign(t, jwt.SigningMethodHS256, []byte("another"), nil):               "signature",
		sign(t, jwt.SigningMethodHS512, []byte(secret), nil):                  "algorithm",
		sign(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, nil): "algorithm",
		with(t, jwt.MapClaims{"exp": nil}):                                    "lacks exp",
		with(t, jwt.MapClaims{"exp": time.Now().Unix() - 1}):                  "expired",
		with(t, jwt.MapClaims{"nbf": time.Now().Unix() + 3600}):               "not valid yet",
		with(t, jwt.MapClaims{"iss": "other"}):                                "another issuer",
		with(t, jwt.MapClaims{"aud": "other"}):                                "another audience",
		with(t, jwt.MapClaims{"sub": nil, "SUB": "mei"}):                      "user id",
		with(t, jwt.MapClaims{"sub": ""}):                                     "user id",
		with(t, jwt.MapClaims{"sub": 1.5}):                                    "user id",
		with(t, jwt.MapClaims{"sub": true}):                                   "user id",
		with(t, jwt.MapClaims{"sub": strings.Repeat("u", 129)}):               "128 bytes",
		with(t, jwt.MapClaims{"note": strings.Repeat("n", 8<<10)}):            "8 KiB",
	} {
		_, err := shoppers.Check(token)
		assert.ErrorContains(t, err, why)
		assert.Equal(t, problem.Unauthorized, problem.CodeOf(err), why)
	}
}

func TestAClaimMatchesByItsSpellingOrInAList(t *testing.T) {
	shopper, err := checker(t, trust).Check(with(t, jwt.MapClaims{"tier": "gold", "level": 3, "human": true, "groups": []string{"a", "b"}}))
	require.NoError(t, err)
	for claim, has := range map[string]bool{
		"tier=gold": true, "level=3": true, "human=true": true, "groups=b": true,
		"tier=Gold": false, "Tier=gold": false, "groups=c": false, "missing=null": false,
	} {
		name, value, _ := strings.Cut(claim, "=")
		assert.Equal(t, has, shopper.Has(name, value), claim)
	}
}

func TestItsOwnTokensPassWithAnyUserClaim(t *testing.T) {
	trust := trust
	trust.UserClaim = "uid"
	token, err := trust.Sign("美", time.Minute, map[string]string{"sub": "somebody else"})
	require.NoError(t, err)
	shopper, err := checker(t, trust).Check(token)
	require.NoError(t, err)
	assert.Equal(t, "美", shopper.ID)
}

func TestAProvidersKeysCountOnceTheyAreFetched(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys": [
			{"kty": "OKP", "crv": "Ed25519", "kid": "one", "x": %[1]q},
			{"kty": "OKP", "crv": "Ed25519", "kid": "other", "use": "tls", "key_ops": ["attest"], "x": %[1]q}
		]}`, base64.RawURLEncoding.EncodeToString(public))
	}))
	trust := auth.Trust{JWKSURL: provider.URL, Issuer: "shop", Audience: "sale", UserClaim: "sub"}
	token, inTime := sign(t, jwt.SigningMethodEdDSA, private, nil), checker(t, trust)
	rig.Until(t, "the keys are fetched", inTime.Ready)
	provider.Close()

	_, err = inTime.Check(token)
	assert.NoError(t, err)
	_, err = inTime.Check(sign(t, jwt.SigningMethodHS256, []byte(public), nil))
	assert.ErrorContains(t, err, "algorithm", "a public key is no secret")

	tooLate := checker(t, trust)
	_, err = tooLate.Check(token)
	assert.Equal(t, problem.Unavailable, problem.CodeOf(err))
	assert.False(t, tooLate.Ready())
}

func TestEachKeyHasItsPowerAndAnUnsetOneNone(t *testing.T) {
	keys := auth.NewKeys("a", "p", "r")
	for secret, most := range map[string]auth.Power{"a": auth.Manage, "p": auth.Settle, "r": auth.Read} {
		key, err := keys.Check(secret)
		require.NoError(t, err)
		for power := auth.Read; power <= auth.Manage; power++ {
			assert.Equal(t, power <= most, key.Require(power) == nil, "%s, power %d", key.Name, power)
		}
	}
	for _, secret := range []string{"", "A", "p"} {
		_, err := auth.NewKeys("a", "", "").Check(secret)
		assert.Equal(t, problem.Unauthorized, problem.CodeOf(err), secret)
	}
}

func TestASessionLastsUntilItsTimeOrItsKeyChanges(t *testing.T) {
	keys := auth.NewKeys("a", "", "r")
	session, err := keys.StartSession("r", time.Hour)
	require.NoError(t, err)
	key, ok := auth.NewKeys("another admin key", "", "r").Session(session)
	assert.True(t, ok)
	assert.Equal(t, auth.Read, key.Power)

	_, ok = auth.NewKeys("a", "", "another read key").Session(session)
	assert.False(t, ok)
	expired, err := keys.StartSession("r", -time.Second)
	require.NoError(t, err)
	_, ok = keys.Session(expired)
	assert.False(t, ok)
}
