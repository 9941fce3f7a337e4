package bench

import (
	"flag"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/internal/suite/shoptest"
)

var guide = flag.String("guide", "", "where BenchmarkGuide writes the node's CPU profile")

// BenchmarkGuide profiles a node through wins, polls and refusals, for a profile-guided build.
func BenchmarkGuide(b *testing.B) {
	if *guide == "" {
		b.Skip("run by make profile")
	}
	const crowd = 120_000
	shop := openShop(b, shoptest.Options{})
	sale, winners := shop.Start(shoptest.Promotion{Units: crowd, PayWithinSeconds: 900}), tokens('w', crowd)
	wins, losses := grabs(sale.ID, winners), grabs(sale.ID, tokens('l', crowd))

	var profile shoptest.Answer
	recorded := make(chan error, 1)
	go func() {
		var err error
		profile, err = shop.Try(shoptest.Request{Path: "/debug/pprof/profile?seconds=14", Bearer: shoptest.AdminKey})
		recorded <- err
	}()
	var polls [][]byte
	for i, win := range load(b, shop, usualConnections, wins).all(b, http.StatusAccepted).replies {
		polls = append(polls, request(http.MethodGet, "/api/v1/orders/"+win.number, winners[i], ""))
	}
	load(b, shop, usualConnections, losses).all(b, http.StatusConflict)
	load(b, shop, usualConnections, polls).all(b, http.StatusOK)
	require.NoError(b, <-recorded)
	require.NoError(b, os.WriteFile(*guide, profile.Is(http.StatusOK).Body, 0o644))
}
