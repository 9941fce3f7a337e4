package api_test

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func signed(t *testing.T, method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
	token, err := jwt.NewWithClaims(method, claims).SignedString(key)
	require.NoError(t, err)
	return token
}

func TestOnlyASoundTokenNamesAShopper(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 9})
	soon := in(time.Hour).Unix()
	mei := jwt.MapClaims{"sub": "mei", "exp": soon}

	for cause, tokens := range map[string][]string{
		"Bearer":      {""},
		"well-formed": {"mei", shoptest.AdminKey},
		"signature or algorithm": {
			signed(t, jwt.SigningMethodHS256, []byte("another-secret-of-another-shop-0123456789"), mei),
			signed(t, jwt.SigningMethodHS512, []byte(shoptest.JWTSecret), mei),
			signed(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, mei),
		},
		"lacks exp":     {shoptest.Sign(jwt.MapClaims{"sub": "mei"})},
		"expired":       {shoptest.Sign(jwt.MapClaims{"sub": "mei", "exp": in(-time.Minute).Unix()})},
		"not valid yet": {shoptest.Sign(jwt.MapClaims{"sub": "mei", "exp": soon, "nbf": soon})},
		"user id": {
			shoptest.Sign(jwt.MapClaims{"exp": soon}), shoptest.Token(""),
			shoptest.Sign(jwt.MapClaims{"sub": 1.5, "exp": soon}), shoptest.Sign(jwt.MapClaims{"sub": true, "exp": soon}),
		},
	} {
		for _, token := range tokens {
			answer := grabWith(shop, sale, token, "").IsProblem(401, "unauthorized")
			assert.Contains(t, answer.Detail, cause)
			assert.Equal(t, "Bearer", answer.Header.Get("WWW-Authenticate"))
		}
	}

	// No float holds this id.
	grabWith(shop, sale, shoptest.Sign(jwt.MapClaims{"sub": int64(9007199254740993), "exp": soon}), "").Is(202)
	sale.Repeats("9007199254740993")
	printed := strings.TrimSpace(shop.Run("token", "böb").Stdout)
	assert.Equal(t, "böb", shoptest.Decode[shoptest.Order](grabWith(shop, sale, printed, "").Is(202)).UserID)

	// The login system's clock is a little ahead, and it stamps nbf with its own now.
	grabWith(shop, sale, member("omar", jwt.MapClaims{"nbf": in(3 * time.Second).Unix()}), "").Is(202)
}

func TestTokenHeaderIsReadAsAnyLibraryWritesIt(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 9})
	encode := base64.RawURLEncoding.EncodeToString
	for _, header := range []string{
		`{"alg":"HS256"}`, `{"typ":"JWT","alg":"HS256"}`, "{\r\n \"typ\": \"JWT\",\r\n \"alg\": \"HS256\"\r\n}",
		`{"alg":"HS256","typ":"at+jwt","kid":"2027\/01"}`, `{"alg":"HS256","kid":1}`, `{"alg":"HS256","sign_type":"SIGN","x5t":"AAAA"}`,
	} {
		text := encode([]byte(header)) + "." + strings.Split(shoptest.Token(sale.NewShopper()), ".")[1]
		signature, err := jwt.SigningMethodHS256.Sign(text, []byte(shoptest.JWTSecret))
		require.NoError(t, err)
		assert.Equal(t, 202, grabWith(shop, sale, text+"."+encode(signature), "").Status, header)
	}
}

func TestTwoSecretsAndAnotherUserClaim(t *testing.T) {
	const newer = "the-secret-after-the-rotation-0123456789"
	shop := ownShop(t, "SECKILL_JWT_SECRET="+newer, "SECKILL_JWT_SECRET_PREVIOUS="+shoptest.JWTSecret, "SECKILL_JWT_USER_CLAIM=uid")
	sale := shop.Start(shoptest.Promotion{Units: 9})
	claims := jwt.MapClaims{"sub": "session-1", "uid": 42, "exp": in(time.Hour).Unix()}

	assert.Equal(t, "42", shoptest.Decode[shoptest.Order](grabWith(shop, sale, shoptest.Sign(claims), "").Is(202)).UserID)
	grabWith(shop, sale, signed(t, jwt.SigningMethodHS256, []byte(newer), claims), "").Is(200)
	grabWith(shop, sale, strings.TrimSpace(shop.Run("token", "42").Stdout), "").Is(200)
	sale.Refuses("42", "unauthorized")
}

func TestEachKeyDoesOnlyItsPartAndIsLogged(t *testing.T) {
	shop := ownShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 9, PayWithinSeconds: 600})
	mei, omar := sale.Wins("mei"), sale.Wins("omar")
	meis, omars, admin := "/orders/"+mei.Number, "/orders/"+omar.Number, shoptest.AsAdmin
	keys := []string{shoptest.ReadKey, shoptest.PaymentKey, shoptest.AdminKey}
	// needs tries each call with no key, a shopper's token, every weaker key, and then this one.
	needs := func(key string, calls ...shoptest.Request) {
		for _, call := range calls {
			for _, call.Bearer = range []string{"", shoptest.Token("mei"), key + "x"} {
				shop.Call(call).IsProblem(401, "unauthorized")
			}
			for _, call.Bearer = range keys[:slices.Index(keys, key)] {
				shop.Call(call).IsProblem(403, "forbidden")
			}
			call.Bearer = key
			answer := shop.Call(call)
			assert.Less(t, answer.Status, 300, "%s gave %s", call.Path, answer)
		}
	}

	for _, path := range []string{"/promotions", sale.Path(""), sale.Path("/audit"), sale.Path("/orders.csv"), "/orders", meis, "/payments", "/changes", "/log"} {
		needs(shoptest.ReadKey, admin(get, path, ""))
	}
	needs(shoptest.PaymentKey, admin(post, meis+"/extend", payBy(in(time.Hour))), mei.Payment(), admin(post, meis+"/refund", ""), admin(post, omars+"/cancel", ""))
	shop.RefusesPayment(omar, "order_cancelled")
	needs(shoptest.PaymentKey, admin(post, "/payments/2/refunded", ""))
	needs(shoptest.AdminKey, admin(post, omars+"/reinstate", ""), admin(patch, sale.Path(""), `{"ps_count": 10}`),
		admin(post, sale.Path("/extend-unpaid"), payBy(in(time.Hour))))
	for _, action := range []string{"/cancel-unpaid", "/pause", "/resume", "/rebuild", "/end"} {
		needs(shoptest.AdminKey, admin(post, sale.Path(action), ""))
	}
	needs(shoptest.AdminKey, admin(post, "/promotions", kettle(nil)), admin(remove, "/promotions/2", ""))

	var logged []string
	for _, entry := range slices.Backward(listAll[struct {
		Key    string `json:"key_name"`
		Action string
	}](t, shop, "/log?limit=5", "entries")) {
		logged = append(logged, entry.Key+" "+entry.Action)
	}
	assert.Equal(t, []string{
		"admin create", "payment extended", "payment paid", "payment refunded", "payment cancelled", "admin refund-due",
		"payment refund-settled", "admin reinstated", "admin edit", "admin extend-unpaid", "admin cancel-unpaid",
		"admin pause", "admin resume", "admin rebuild", "admin end", "admin create", "admin delete",
	}, logged)
	for _, secret := range append(keys, shoptest.JWTSecret, "eyJ") {
		assert.NotContains(t, shop.Nodes[0].Log(), secret)
	}
}

func TestAdminListenKeepsKeysOffThePublicAddress(t *testing.T) {
	inside := rig.FreeAddr(t)
	shop := ownShop(t, "SECKILL_ADMIN_LISTEN="+inside)
	privately := func(call shoptest.Request) shoptest.Answer {
		answer, err := shoptest.Send(t.Context(), t, "http://"+inside, call)
		require.NoError(t, err)
		return answer
	}
	create := shoptest.AsAdmin(post, "/promotions", shoptest.Promotion{Units: 1}.JSON())
	order := shop.Sale(shoptest.Decode[promotion](privately(create).Is(201)).ID).Wins("mei")

	for _, call := range []shoptest.Request{create, order.Payment(), {Path: "/metrics", Bearer: shoptest.AdminKey}, {Path: "/admin"}} {
		shop.Call(call).Is(404)
	}
	privately(order.Payment()).Is(200)
	privately(order.Poll()).Is(404)
	assert.Contains(t, string(privately(shoptest.Request{Path: "/metrics", Bearer: shoptest.ReadKey}).Is(200).Body), `seckill_grabs_total{outcome="won"} 1`)
}

func TestOnlyNamedOriginsMayCallFromABrowser(t *testing.T) {
	shop := ownShop(t, "SECKILL_CORS_ORIGINS=https://Shop.example/, http://localhost:3000")
	from := func(shop *shoptest.Shop, origin, method, path string) http.Header {
		return shop.Call(shoptest.Request{Method: method, Path: "/api/v1" + path, Header: http.Header{
			"Origin": {origin}, "Access-Control-Request-Method": {post}, "Access-Control-Request-Headers": {"authorization"},
		}}).Header
	}
	const allowed, grab = "Access-Control-Allow-Origin", "/promotions/1/grab"

	preflight := from(shop, "https://shop.example", http.MethodOptions, grab)
	assert.Equal(t, "https://shop.example", preflight.Get(allowed))
	assert.Contains(t, preflight.Get("Access-Control-Allow-Headers"), "Authorization")
	assert.Equal(t, "7200", preflight.Get("Access-Control-Max-Age"))
	refusal := from(shop, "http://localhost:3000", post, grab)
	assert.Equal(t, "http://localhost:3000", refusal.Get(allowed), "a page can read a refusal too")
	assert.Equal(t, "Retry-After", refusal.Get("Access-Control-Expose-Headers"))
	assert.Contains(t, from(shop, "https://other.example", get, "/promotions").Values("Vary"), "Origin")

	assert.Empty(t, from(shop, "https://shop.example.net", http.MethodOptions, grab).Get(allowed))
	assert.Empty(t, from(shop, "https://shop.example", http.MethodOptions, "/admin/promotions").Get(allowed))
	assert.Empty(t, from(twoNodes(t).For(t), "https://shop.example", http.MethodOptions, grab).Get(allowed), "none by default")
}
