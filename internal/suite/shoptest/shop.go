// Package shoptest tells stories about a running shop, over HTTP, as its
// shoppers and admins would live them:
//
//	shop := shoptest.Open(t, shoptest.Options{Nodes: 2})
//	sale := shop.Start(shoptest.Promotion{Units: 1})
//	shop.Pays(sale.Wins("mei"))
//	sale.On(shop.Nodes[1]).Refuses("omar", "sold_out")
//	sale.Balances()
//
// It imports nothing of the product. Every order number that a [Sale] sees a
// shopper being given is written down, and its judge holds MySQL to them.
//
// Methods that fail the test belong on the test's goroutine; those that return an
// error may be called from any. The package's TestMain must call [rig.Main].
package shoptest

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

// The secrets of every shop that Open opens.
const (
	AdminKey   = "admin-key-of-the-test-shop-0123456789"
	PaymentKey = "payment-key-of-the-test-shop-0123456789"
	ReadKey    = "read-key-of-the-test-shop-0123456789"
	JWTSecret  = "token-secret-of-the-test-shop-0123456789"
)

// Options shape a shop. The zero value is one node on shared servers.
type Options struct {
	Nodes   int        // Default 1.
	Env     []string   // Settings, each "NAME=value". They override the defaults.
	Stores  rig.Stores // A store left empty is a shared one.
	Relayed bool       // Each node reaches the stores through relays of its own.
}

// A Shop is one installation. Its calls go to its first node; see On.
type Shop struct {
	Nodes  []*Node
	Stores rig.Stores
	DB     *sqlx.DB // The test's own connection, past any relay.

	tb      testing.TB
	options Options
	via     *Node
}

// A Node is one of a shop's processes.
type Node struct {
	*rig.Node
	Relays rig.Relays // Set with Options.Relayed.
}

// Open starts a shop and waits until its nodes are ready.
func Open(tb testing.TB, options Options) *Shop {
	tb.Helper()
	shop := Prepare(tb, options)
	shop.GrowTo(cmp.Or(options.Nodes, 1))
	return shop
}

// Prepare gives a shop its stores but no node yet.
func Prepare(tb testing.TB, options Options) *Shop {
	tb.Helper()
	stores := options.Stores.OrShared(tb)
	return &Shop{Stores: stores, DB: stores.DB(tb), tb: tb, options: options}
}

// GrowTo starts nodes until the shop has so many, and waits until all are ready.
func (s *Shop) GrowTo(nodes int) {
	s.tb.Helper()
	for len(s.Nodes) < nodes {
		s.Launch()
	}
	for _, node := range s.Nodes {
		node.WaitReady()
	}
}

// AddNode starts another node, with settings of its own, and waits until it is ready.
func (s *Shop) AddNode(env ...string) *Node {
	s.tb.Helper()
	node := s.Launch(env...)
	node.WaitReady()
	return node
}

// Launch is AddNode without the wait.
func (s *Shop) Launch(env ...string) *Node {
	s.tb.Helper()
	node, stores := &Node{}, s.Stores
	if s.options.Relayed {
		stores, node.Relays = stores.Relayed(s.tb)
	}
	node.Node = rig.StartNode(s.tb, append(s.settings(stores), env...))
	s.Nodes = append(s.Nodes, node)
	return node
}

// On is the same shop, called through another node.
func (s *Shop) On(node *Node) *Shop {
	through := *s
	through.via = node
	return &through
}

// For is the same shop in another test, which it fails in place of the one that opened it.
func (s *Shop) For(tb testing.TB) *Shop {
	lent := *s
	lent.tb, lent.Nodes = tb, slices.Clone(s.Nodes)
	return &lent
}

// URL is the address of the node that takes this shop's calls.
func (s *Shop) URL() string { return s.node().URL }

func (s *Shop) node() *Node { return cmp.Or(s.via, s.Nodes[0]) }

// Run runs a seckill command with the shop's settings.
func (s *Shop) Run(args ...string) rig.Exit {
	s.tb.Helper()
	return s.RunWith(nil, args...)
}

// RunWith is Run with some settings overridden.
func (s *Shop) RunWith(env []string, args ...string) rig.Exit {
	s.tb.Helper()
	return rig.Run(s.tb, append(s.settings(s.Stores), env...), args...)
}

// Logs waits until the node that takes this shop's calls has logged a text.
func (s *Shop) Logs(text string) {
	s.tb.Helper()
	node := s.node()
	rig.Until(s.tb, node.String()+" logs "+text, func() bool {
		require.True(s.tb, node.Running(), "%s has ended", node)
		return strings.Contains(node.Log(), text)
	})
}

// Namespace is the id in the shop's Redis keys and NATS streams.
func (s *Shop) Namespace() string {
	var namespace string
	require.NoError(s.tb, s.DB.Get(&namespace, "SELECT namespace FROM seckill_installation"))
	return namespace
}

func (s *Shop) settings(stores rig.Stores) []string {
	return slices.Concat(stores.Env(), []string{
		"SECKILL_ADMIN_KEY=" + AdminKey,
		"SECKILL_PAYMENT_KEY=" + PaymentKey,
		"SECKILL_READ_KEY=" + ReadKey,
		"SECKILL_JWT_SECRET=" + JWTSecret,
		"SECKILL_SCAN_EVERY=500ms",
	}, s.options.Env)
}

// Token is what the shop's login system would give user.
func Token(user string) string {
	return Sign(jwt.MapClaims{"sub": user, "exp": time.Now().Add(time.Hour).Unix()})
}

// Sign makes a token with exactly these claims.
func Sign(claims jwt.MapClaims) string {
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(JWTSecret))
	if err != nil {
		panic(err) // Only claims that are not JSON get here: a mistake in the test.
	}
	return token
}
