package auth

import (
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/maypok86/otter/v2"
)

// withSecrets reads tokens that the shop signs with HS256.
func withSecrets(secrets []string, rules []jwt.ParserOption) reader {
	var set jwt.VerificationKeySet
	for _, secret := range secrets {
		set.Keys = append(set.Keys, []byte(secret))
	}
	var keys any = set // converted once, not for each token
	parser := jwt.NewParser(append(rules, jwt.WithValidMethods([]string{"HS256"}))...)
	return func(token string, into *claims) error {
		_, err := parser.ParseWithClaims(token, into, func(*jwt.Token) (any, error) { return keys, nil })
		return err
	}
}

// withProvider reads tokens that an identity provider signs.
//
// A public-key signature costs more than all the rest of a grab, and a shopper sends the
// same token many times. So a good one is remembered for a moment, though never past its
// claims, and only while the provider's key set is the one that vouched for it.
func withProvider(p *provider, rules []jwt.ParserOption) reader {
	type checked struct {
		claims claims
		by     *fetched
	}
	parser, validator := jwt.NewParser(append(rules, jwt.WithValidMethods(publicKeyMethods))...), jwt.NewValidator(rules...)
	good := otter.Must(&otter.Options[string, checked]{
		MaximumWeight:    32 << 20,
		Weigher:          func(token string, c checked) uint32 { return uint32(len(token) + len(c.claims.all) + 256) },
		ExpiryCalculator: otter.ExpiryWriting[string, checked](time.Minute),
	})
	return func(token string, into *claims) error {
		keys := p.latest.Load()
		if known, ok := good.GetIfPresent(token); ok && known.by == keys {
			*into = known.claims
			return validator.Validate(into)
		}
		_, err := parser.ParseWithClaims(token, into, p.key)
		if err == nil {
			good.Set(token, checked{*into, keys})
		}
		return err
	}
}
