package shoptest

import (
	"testing"

	"seckill/internal/rig"
)

// Around makes a shop of a node that the test started itself, with this
// package's AdminKey and JWTSecret, on stores that the rig does not run.
func Around(tb testing.TB, node *rig.Node, stores rig.Stores) *Shop {
	tb.Helper()
	return &Shop{Nodes: []*Node{{Node: node}}, Stores: stores, DB: stores.DB(tb), tb: tb}
}
