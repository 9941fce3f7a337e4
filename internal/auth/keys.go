package auth

import (
	"crypto/sha256"
	"crypto/subtle"

	"seckill/internal/journal"
	"seckill/internal/problem"
)

// A Power is what a key may do. Each includes those before it.
type Power int

// The powers.
const (
	// Read changes nothing.
	Read Power = iota + 1
	// Settle also pays, cancels, extends and refunds single orders.
	Settle
	// Manage is everything.
	Manage
)

// A Key is a known key, without its secret.
type Key struct {
	Name  journal.Actor
	Power Power
}

// Require refuses a key that lacks a power.
func (k Key) Require(power Power) error {
	if k.Power < power {
		return problem.New(problem.Forbidden, "the %s key may not do this", k.Name)
	}
	return nil
}

// Keys are the keys of the shop's own systems.
type Keys struct{ known []knownKey }

type knownKey struct {
	Key
	digest [sha256.Size]byte
}

// NewKeys returns the three keys. One that is empty does not exist.
func NewKeys(admin, payment, read string) *Keys {
	keys := &Keys{}
	for key, secret := range map[Key]string{{"admin", Manage}: admin, {"payment", Settle}: payment, {"read", Read}: read} {
		if secret != "" {
			keys.known = append(keys.known, knownKey{key, sha256.Sum256([]byte(secret))})
		}
	}
	return keys
}

var errUnknownSecret = problem.New(problem.Unauthorized, "send a valid key as Authorization: Bearer KEY")

// Check returns the key with this secret, in a time that says nothing of the secrets.
func (k *Keys) Check(secret string) (Key, error) {
	digest := sha256.Sum256([]byte(secret))
	for _, known := range k.known {
		if subtle.ConstantTimeCompare(digest[:], known.digest[:]) == 1 {
			return known.Key, nil
		}
	}
	return Key{}, errUnknownSecret
}
