package auth

import (
	json "github.com/goccy/go-json/v2"
	"github.com/golang-jwt/jwt/v5"
	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jws"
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
