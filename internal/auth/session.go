package auth

import (
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// A session is a token that its key has signed. So every node with that key knows it, none
// keeps a record of it, and it ends when the key is changed.

const sessionAudience = "seckill console"

// StartSession returns a session for the key with this secret.
func (k *Keys) StartSession(secret string, lifetime time.Duration) (string, error) {
	key, err := k.Check(secret)
	if err != nil {
		return "", err
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.RegisteredClaims{
		Subject: string(key.Name), Audience: jwt.ClaimStrings{sessionAudience}, ExpiresAt: jwt.NewNumericDate(time.Now().Add(lifetime)),
	}).SignedString(k.named(string(key.Name)).digest[:])
}

// Session returns the key whose session this is.
func (k *Keys) Session(session string) (Key, bool) {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(session, &claims, func(*jwt.Token) (any, error) {
		if signer := k.named(claims.Subject); signer != nil {
			return signer.digest[:], nil
		}
		return nil, errUnknownSecret
	}, jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired(), jwt.WithAudience(sessionAudience))
	if err != nil {
		return Key{}, false
	}
	return k.named(claims.Subject).Key, true
}

func (k *Keys) named(name string) *knownKey {
	for i := range k.known {
		if string(k.known[i].Name) == name {
			return &k.known[i]
		}
	}
	return nil
}
