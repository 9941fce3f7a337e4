package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seckill/internal/auth"
	"seckill/internal/input"
	"seckill/internal/local"
	"seckill/internal/money"
	"seckill/order/webhook"
)

// storeSettings say where the data is.
type storeSettings struct {
	MySQLDSN  string         `name:"mysql-dsn" placeholder:"DSN" help:"MySQL, as user:password@tcp(host:3306)/database. Name all three stores, or none."`
	RedisURL  string         `name:"redis-url" placeholder:"URL" help:"Redis, as redis://:password@host:6379. Also rediss, redis+sentinel and redis+cluster."`
	NATSURL   string         `name:"nats-url" placeholder:"URL" help:"NATS with JetStream, as nats://user:password@host:4222. Several are separated by commas."`
	DataDir   string         `default:"./data" help:"With no store named, the folder of the local stores and the generated secrets."`
	MySQLPool int            `name:"mysql-pool" default:"32" help:"Most connections to MySQL."`
	RedisPool int            `default:"32" help:"Most connections to each Redis server."`
	Currency  money.Currency `default:"CNY" help:"Currency of promotions that name none."`
}

// minMySQLPool leaves room beside the rebuilds, which hold two connections each.
const minMySQLPool = 16

func (s *storeSettings) isLocal() bool {
	return s.MySQLDSN == "" && s.RedisURL == "" && s.NATSURL == ""
}

func (s *storeSettings) check() error {
	trim(&s.MySQLDSN, &s.RedisURL, &s.NATSURL)
	const allOrNone = "is not set: name all three stores, or none to run local ones"
	return errors.Join(
		require(s.isLocal() || s.MySQLDSN != "", "MYSQL_DSN", allOrNone),
		require(s.isLocal() || s.RedisURL != "", "REDIS_URL", allOrNone),
		require(s.isLocal() || s.NATSURL != "", "NATS_URL", allOrNone),
		require(!s.isLocal() || s.DataDir != "", "DATA_DIR", "must name a folder"),
		require(s.MySQLPool >= minMySQLPool, "MYSQL_POOL", fmt.Sprint("must be at least ", minMySQLPool)),
		require(s.RedisPool >= 1, "REDIS_POOL", "must be at least 1"),
	)
}

func (s *storeSettings) use(access local.Access) {
	s.MySQLDSN, s.RedisURL = access.MySQLDSN, access.RedisURL
}

// tokenSettings say whose shopper tokens count.
type tokenSettings struct {
	JWTSecret         string `name:"jwt-secret" placeholder:"SECRET" help:"Secret that signs shopper tokens with HS256, at least 32 bytes."`
	JWTSecretPrevious string `name:"jwt-secret-previous" placeholder:"SECRET" help:"A second secret that is accepted during a rotation."`
	JWKSURL           string `name:"jwks-url" placeholder:"URL" help:"An identity provider's public keys, in place of the secret."`
	JWTIssuer         string `name:"jwt-issuer" placeholder:"ISS" help:"The iss that tokens must have. Required with a JWKS URL."`
	JWTAudience       string `name:"jwt-audience" placeholder:"AUD" help:"The aud that tokens must have. Required with a JWKS URL."`
	JWTUserClaim      string `name:"jwt-user-claim" default:"sub" help:"The claim that holds the user id."`
}

// trust checks the settings. The generated secret, if there is one, stands in for a missing one.
func (s *tokenSettings) trust(generated string) (auth.Trust, error) {
	trust := auth.Trust{JWKSURL: s.JWKSURL, Issuer: s.JWTIssuer, Audience: s.JWTAudience, UserClaim: cmp.Or(s.JWTUserClaim, "sub")}
	if s.JWKSURL != "" {
		const needed = "is required with SECKILL_JWKS_URL, or tokens meant for other services would pass"
		return trust, errors.Join(
			checkURL("JWKS_URL", s.JWKSURL),
			require(s.JWTSecret+s.JWTSecretPrevious == "", "JWT_SECRET", "cannot be used with SECKILL_JWKS_URL: set one or the other"),
			require(s.JWTIssuer != "", "JWT_ISSUER", needed), require(s.JWTAudience != "", "JWT_AUDIENCE", needed),
		)
	}
	trust.Secrets = slices.DeleteFunc([]string{cmp.Or(s.JWTSecret, generated), s.JWTSecretPrevious}, func(secret string) bool { return secret == "" })
	return trust, errors.Join(
		require(s.JWTSecret+generated != "", "JWT_SECRET", "is not set, and has no default: make one with `openssl rand -hex 32`, or set SECKILL_JWKS_URL"),
		checkSecret("JWT_SECRET", s.JWTSecret), checkSecret("JWT_SECRET_PREVIOUS", s.JWTSecretPrevious),
	)
}

// keySettings are the keys of the shop's own systems.
type keySettings struct {
	AdminKey   string `placeholder:"KEY" help:"Key that may do everything, at least 32 bytes."`
	PaymentKey string `placeholder:"KEY" help:"Optional key that may read, and pay, cancel, extend or refund an order."`
	ReadKey    string `placeholder:"KEY" help:"Optional key that may only read."`
}

// keys checks the settings. The generated key, if there is one, stands in for a missing admin key.
func (s *keySettings) keys(generated string) (*auth.Keys, error) {
	trim(&s.AdminKey, &s.PaymentKey, &s.ReadKey) // a header loses its outer space too
	admin := cmp.Or(s.AdminKey, generated)
	const distinct = "must differ from the other keys"
	return auth.NewKeys(admin, s.PaymentKey, s.ReadKey), errors.Join(
		require(admin != "", "ADMIN_KEY", "is not set, and has no default: make one with `openssl rand -hex 32`"),
		checkSecret("ADMIN_KEY", s.AdminKey), checkSecret("PAYMENT_KEY", s.PaymentKey), checkSecret("READ_KEY", s.ReadKey),
		require(s.PaymentKey == "" || s.PaymentKey != admin, "PAYMENT_KEY", distinct),
		require(s.ReadKey == "" || s.ReadKey != admin && s.ReadKey != s.PaymentKey, "READ_KEY", distinct),
	)
}

// webhookSettings say where the feed is sent.
type webhookSettings struct {
	WebhookURL    string `name:"webhook-url" placeholder:"URL" help:"Where the scheduler role posts each change of an order. Default nowhere."`
	WebhookSecret string `placeholder:"SECRET" help:"Secret that signs webhooks: whsec_ and at least 24 bytes in base64."`

	// receiver is set by check, if there is one.
	receiver *webhook.Receiver
}

func (s *webhookSettings) check() (err error) {
	if trim(&s.WebhookURL, &s.WebhookSecret); s.WebhookURL == "" {
		return require(s.WebhookSecret == "", "WEBHOOK_URL", "is not set, though SECKILL_WEBHOOK_SECRET is")
	}
	if s.receiver, err = webhook.NewReceiver(s.WebhookURL, s.WebhookSecret); err != nil {
		err = fmt.Errorf("SECKILL_WEBHOOK_SECRET %w", err)
	}
	return errors.Join(checkURL("WEBHOOK_URL", s.WebhookURL), err)
}

// require names the setting at fault. It never shows a value, which may be a secret.
func require(holds bool, setting, otherwise string) error {
	if holds {
		return nil
	}
	return fmt.Errorf("SECKILL_%s %s", setting, otherwise)
}

func checkSecret(setting, secret string) error {
	return require(secret == "" || len(secret) >= auth.MinSecret, setting, fmt.Sprintf("must be at least %d bytes", auth.MinSecret))
}

func checkURL(setting, text string) error {
	if err := input.CheckURL(text); err != nil {
		return fmt.Errorf("SECKILL_%s %w", setting, err)
	}
	return nil
}

func trim(settings ...*string) {
	for _, setting := range settings {
		*setting = strings.TrimSpace(*setting)
	}
}
