package auth

import (
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"
	"github.com/golang-jwt/jwt/v5"
)

// MaxUserID is the longest user id, in bytes.
const MaxUserID = 128

// A Shopper is the holder of a valid token.
type Shopper struct {
	ID     string
	claims claims
}

// Has reports whether the token has a claim with this value, or a list that holds it. A
// number or a boolean is compared by its spelling.
func (s *Shopper) Has(name, value string) bool {
	claim := s.claims.named(name)
	values := []jsontext.Value{claim}
	if claim.Kind() == '[' && json.Unmarshal(claim, &values) != nil {
		return false
	}
	return slices.ContainsFunc(values, func(v jsontext.Value) bool { return spelling(v) == value })
}

// claims decodes the few claims that every check needs, and keeps the rest as it came.
type claims struct {
	usual struct {
		Subject   jsontext.Value   `json:"sub"`
		Expires   float64          `json:"exp"`
		NotBefore float64          `json:"nbf"`
		Issuer    string           `json:"iss"`
		Audience  jwt.ClaimStrings `json:"aud"`
	}
	all []byte
}

// UnmarshalJSON is stricter than the standard decoder, which would take "SUB" for "sub",
// and would turn different ids that are not UTF-8 into the same one.
func (c *claims) UnmarshalJSON(data []byte) error {
	c.all = slices.Clone(data)
	return json.Unmarshal(data, &c.usual)
}

func (c *claims) named(name string) jsontext.Value {
	if name == "sub" {
		return c.usual.Subject
	}
	var all map[string]jsontext.Value
	_ = json.Unmarshal(c.all, &all) // it has been decoded once already
	return all[name]
}

// userID is a string, or an integer's digits. Anything else gives "".
func (c *claims) userID(claim string) string {
	value := c.named(claim)
	if id := spelling(value); value.Kind() == '"' || value.Kind() == '0' && !strings.ContainsAny(id, ".eE") {
		return id
	}
	return ""
}

func spelling(value jsontext.Value) string {
	if value.Kind() != '"' {
		return string(value)
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, 64), value)
	return string(text)
}

func date(seconds float64) (*jwt.NumericDate, error) {
	if seconds == 0 {
		return nil, nil
	}
	const far = 1 << 40 // beyond it, a time would overflow
	return &jwt.NumericDate{Time: time.Unix(int64(min(max(seconds, -far), far)), 0)}, nil
}

func (c *claims) GetExpirationTime() (*jwt.NumericDate, error) { return date(c.usual.Expires) }
func (c *claims) GetIssuedAt() (*jwt.NumericDate, error)       { return date(0) }
func (c *claims) GetIssuer() (string, error)                   { return c.usual.Issuer, nil }
func (c *claims) GetSubject() (string, error)                  { return c.userID("sub"), nil }
func (c *claims) GetAudience() (jwt.ClaimStrings, error)       { return c.usual.Audience, nil }

// issuerLead is how many seconds the login system's clock may be ahead. Many stamp nbf with
// their own now. The library's leeway would also keep expired tokens alive.
const issuerLead = 30

func (c *claims) GetNotBefore() (*jwt.NumericDate, error) {
	return date(max(0, c.usual.NotBefore-issuerLead))
}
