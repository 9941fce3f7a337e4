// Package operate_test holds a node to what docs/operations.md, docs/settings.md and
// docs/alerts.yaml tell those who run it.
package operate_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func TestMain(m *testing.M) { rig.Main(m) }

func doc(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(rig.Root(t), "docs", name))
	require.NoError(t, err)
	return string(text)
}

// found returns what a pattern's one group matches, sorted and each once.
func found(pattern, text string) (all []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func scrape(shop *shoptest.Shop) string {
	return string(shop.Call(shoptest.Request{Path: "/metrics", Bearer: shoptest.ReadKey}).Is(http.StatusOK).Body)
}

// sell takes a new sale of two units through wins, a repeat, a payment and refusals.
func sell(shop *shoptest.Shop) {
	sale := shop.Start(shoptest.Promotion{Units: 2})
	winner := sale.NewShopper()
	shop.Pays(sale.Wins(winner))
	sale.Repeats(winner)
	sale.Wins(sale.NewShopper())
	sale.Refuses(sale.NewShopper(), "sold_out")
	shop.Sale(sale.ID+1000).Refuses(winner, "not_found")
	shop.Call(shoptest.Request{Path: fmt.Sprint("/no-such-page-", sale.ID)}).Is(http.StatusNotFound)
	sale.CatchesUp()
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	sell(shop)
	metrics := scrape(shop)
	const seriesNames = `(?m)^(seckill_\S+) `

	t.Run("count what happened", func(t *testing.T) {
		assert.Subset(t, strings.Split(metrics, "\n"), []string{
			`seckill_grabs_total{outcome="won"} 2`, `seckill_grabs_total{outcome="repeat"} 1`,
			`seckill_grabs_total{outcome="sold_out"} 1`, `seckill_grab_seconds_count 5`, `seckill_rebuilds_total{reason="first"} 1`,
		})
	})
	t.Run("include all that the alerts name", func(t *testing.T) {
		named := found(`(seckill_\w+)`, doc(t, "alerts.yaml"))
		require.NotEmpty(t, named)
		assert.Subset(t, found(`(?m)^(seckill_\w+)`, metrics), named)
		assert.Subset(t, found(`(?m)^(seckill_\w+\{\w+)=`, metrics), found(`(seckill_\w+\{\w+)`, doc(t, "alerts.yaml")), "and their labels")
	})
	t.Run("are those in the manual", func(t *testing.T) {
		_, section, _ := strings.Cut(doc(t, "operations.md"), "## Metrics")
		section, _, _ = strings.Cut(section, "\n## ")
		assert.Equal(t, found(`# TYPE (seckill_\w+)`, metrics), found("`(seckill_\\w+)", section))
	})

	for range 3 {
		sell(shop)
	}
	assert.Equal(t, found(seriesNames, metrics), found(seriesNames, scrape(shop)), "more sales and shoppers make no more series")
}

func TestMetricsNeedAKeyAndCanLeaveThePublicAddress(t *testing.T) {
	t.Parallel()
	private := rig.FreeAddr(t)
	shop := shoptest.Open(t, shoptest.Options{})
	for _, bearer := range []string{"", "wrong", shoptest.Token("mei")} {
		shop.Call(shoptest.Request{Path: "/metrics", Bearer: bearer}).IsProblem(http.StatusUnauthorized, "unauthorized")
	}

	split := shop.On(shop.AddNode("SECKILL_ADMIN_LISTEN=" + private))
	split.Call(shoptest.Request{Path: "/metrics", Bearer: shoptest.AdminKey}).Is(http.StatusNotFound)
	for bearer, status := range map[string]int{"": http.StatusUnauthorized, shoptest.ReadKey: http.StatusOK} {
		answer, err := shoptest.Send(t.Context(), t, "http://"+private, shoptest.Request{Path: "/metrics", Bearer: bearer})
		require.NoError(t, err)
		answer.Is(status)
	}
}
