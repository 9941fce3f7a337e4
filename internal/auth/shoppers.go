// Package auth says who is asking: a shopper with a token from the shop's login system,
// or one of the shop's own systems with a key.
package auth

import (
	"context"
	"errors"
	"log/slog"
	"time"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"

	"seckill/internal/problem"
)

const (
	// MinSecret is the shortest secret or key, in bytes.
	MinSecret = 32
	maxToken  = 8 << 10
)

// Trust says whose tokens count. It has either Secrets or a JWKSURL.
type Trust struct {
	// Secrets sign with HS256. There are two during a rotation.
	Secrets []string
	JWKSURL string
	// Issuer and Audience are checked if they are set.
	Issuer, Audience string
	// UserClaim names the claim that holds the user id.
	UserClaim string
}

// Shoppers checks shoppers' tokens.
type Shoppers struct {
	trust    Trust
	read     reader
	provider *provider
}

// A reader checks a token and decodes its claims. Its errors are golang-jwt's.
type reader func(token string, into *claims) error

// NewShoppers returns a checker. With a JWKS URL, it keeps the provider's keys fresh until the context ends.
func NewShoppers(ctx context.Context, trust Trust, log *slog.Logger) *Shoppers {
	rules := []jwt.ParserOption{jwt.WithExpirationRequired(), jwt.WithIssuer(trust.Issuer)}
	if trust.Audience != "" {
		rules = append(rules, jwt.WithAudience(trust.Audience))
	}
	if trust.JWKSURL == "" {
		return &Shoppers{trust: trust, read: withSecrets(trust.Secrets, rules)}
	}
	provider := newProvider(ctx, trust.JWKSURL, log)
	return &Shoppers{trust: trust, provider: provider, read: withProvider(provider, rules)}
}

// Ready reports whether there are keys to check a token with.
func (s *Shoppers) Ready() bool { return s.provider == nil || s.provider.hasKeys() }

var (
	errNoToken   = problem.New(problem.Unauthorized, "send the shopper's token as Authorization: Bearer TOKEN")
	errLongToken = problem.New(problem.Unauthorized, "the token is over the limit of 8 KiB")
	errBadUser   = problem.New(problem.Unauthorized, "the token's user id must be a string or an integer of 1 to 128 bytes")

	// The first that applies is what the caller is told.
	tokenFaults = []struct {
		cause   error
		refusal *problem.Error
	}{
		{errUnfetched, problem.New(problem.Unavailable, "the token's key is not known yet, and the identity provider does not answer")},
		{jwt.ErrTokenSignatureInvalid, problem.New(problem.Unauthorized, "the token's signature or algorithm is wrong")},
		{jwt.ErrTokenMalformed, problem.New(problem.Unauthorized, "the token is not a well-formed JWT")},
		{jwt.ErrTokenExpired, problem.New(problem.Unauthorized, "the token has expired")},
		{jwt.ErrTokenNotValidYet, problem.New(problem.Unauthorized, "the token is not valid yet")},
		{jwt.ErrTokenRequiredClaimMissing, problem.New(problem.Unauthorized, "the token lacks exp, or the expected iss or aud")},
		{jwt.ErrTokenInvalidIssuer, problem.New(problem.Unauthorized, "the token is from another issuer")},
		{jwt.ErrTokenInvalidAudience, problem.New(problem.Unauthorized, "the token is for another audience")},
	}
	errUnknownKey = problem.New(problem.Unauthorized, "the token is not signed with a known key")
)

// Check returns the shopper whose token this is.
func (s *Shoppers) Check(token string) (*Shopper, error) {
	switch {
	case token == "":
		return nil, errNoToken
	case len(token) > maxToken:
		return nil, errLongToken
	}
	shopper := &Shopper{}
	if err := s.read(token, &shopper.claims); err != nil {
		return nil, explain(err)
	}
	if shopper.ID = shopper.claims.userID(s.trust.UserClaim); shopper.ID == "" || len(shopper.ID) > MaxUserID {
		return nil, errBadUser
	}
	return shopper, nil
}

func explain(err error) error {
	for _, fault := range tokenFaults {
		if errors.Is(err, fault.cause) {
			return fault.refusal
		}
	}
	return errUnknownKey
}

// Sign makes a token as the shop's login system would, with any further claims.
func (t Trust) Sign(user string, lifetime time.Duration, more map[string]string) (string, error) {
	switch {
	case len(t.Secrets) == 0:
		return "", errors.New("tokens come from the identity provider: there is no secret to sign one with")
	case user == "" || len(user) > MaxUserID || !utf8.ValidString(user):
		return "", errors.New("a user id is 1 to 128 bytes of UTF-8")
	}
	claims := jwt.MapClaims{t.UserClaim: user, "exp": time.Now().Add(lifetime).Unix()}
	for name, value := range map[string]string{"iss": t.Issuer, "aud": t.Audience} {
		if value != "" {
			claims[name] = value
		}
	}
	for name, value := range more {
		claims[name] = value
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(t.Secrets[0]))
}
