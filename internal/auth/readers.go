package auth

import (
	"time"

	json "github.com/goccy/go-json/v2"
	"github.com/golang-jwt/jwt/v5"
	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jws"
	"github.com/maypok86/otter/v2"
)

// withSecrets reads tokens that the shop signs with HS256.
//
// This runs for every shopper of a crowd, and is most of what a refusal costs. jwx checks
// the form, the algorithm and the signature in under half the time of golang-jwt's parser,
// and nothing is decoded for a token that fails.
func withSecrets(secrets []string, rules *jwt.Validator) reader {
	keys := make([]any, len(secrets)) // converted once, not for each token
	for i, secret := range secrets {
		keys[i] = []byte(secret)
	}
	algorithm := jwa.HS256()
	return func(token string, into *claims) error {
		for _, key := range keys {
			payload, err := jws.VerifyCompactFast(key, []byte(token), algorithm)
			if err != nil {
				continue
			}
			if into.all = payload; json.Unmarshal(payload, &into.usual) != nil {
				return jwt.ErrTokenMalformed
			}
			return rules.Validate(into)
		}
		return jwt.ErrTokenSignatureInvalid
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
