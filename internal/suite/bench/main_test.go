// Package bench times the real binary through HTTP, on real stores. The load, the node and
// the stores share the machine, so run nothing else meanwhile. Each benchmark is one long
// run (-benchtime 1x) that reports its own figures, and fails on a wrong answer.
package bench

import (
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func TestMain(m *testing.M) { rig.Main(m) }

// openShop starts a shop with default settings, on servers of its own.
func openShop(b *testing.B, options shoptest.Options) *shoptest.Shop {
	options.Env = append([]string{"SECKILL_SCAN_EVERY=5s"}, options.Env...)
	options.Stores = rig.Stores{
		MySQLDSN: rig.StartMySQL(b, "--innodb-buffer-pool-size=1G", "--innodb-log-file-size=96M", "--innodb-flush-log-at-trx-commit=1").NewDatabase(b),
		RedisURL: rig.StartRedis(b).URL(),
		NATSURL:  rig.StartNATS(b).URL(),
	}
	return shoptest.Open(b, options)
}

// tokens signs in n shoppers, whose ids are 16 bytes and start with the given letter.
func tokens(letter rune, n int) []string {
	signed := make([]string, n)
	for i := range signed {
		signed[i] = shoptest.Token(userID(letter, i))
	}
	return signed
}

// userID scatters the ids, as real ones arrive in no order.
func userID(letter rune, i int) string {
	return fmt.Sprintf("%c%015x", letter, uint64(i+1)*0x9E3779B97F4A7C15>>4)
}

func grabPath(promotion int64) string { return fmt.Sprintf("/api/v1/promotions/%d/grab", promotion) }

func grabs(promotion int64, shoppers []string) [][]byte {
	return requests(http.MethodPost, grabPath(promotion), shoppers)
}

func requests(method, path string, bearers []string) [][]byte {
	built := make([][]byte, len(bearers))
	for i, bearer := range bearers {
		built[i] = request(method, path, bearer, "")
	}
	return built
}

// awaitRows waits until a promotion's ledger counts so many orders in the given column.
func awaitRows(b *testing.B, shop *shoptest.Shop, promotion int64, column string, want int) {
	require.Eventually(b, func() bool {
		var have int
		return shop.DB.Get(&have, "SELECT "+column+" FROM seckill_promotion WHERE id = ?", promotion) == nil && have == want
	}, 2*time.Minute, 10*time.Millisecond)
}

// watchMemory samples a node's resident memory. The returned function gives the peak, in MB.
func watchMemory(b *testing.B, node *shoptest.Node) (peak func() float64) {
	var most float64
	sample := func() {
		out, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(node.PID())).Output()
		kilobytes, _ := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
		if most = max(most, kilobytes/1000); err != nil {
			b.Error(err)
		}
	}
	stop := meanwhile(time.Second, sample)
	return func() float64 {
		stop()
		sample()
		return most
	}
}

// meanwhile calls work again and again, with a pause in between, until it is stopped.
func meanwhile(pause time.Duration, work func()) (stop func()) {
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-quit:
				return
			case <-time.After(pause):
				work()
			}
		}
	}()
	return func() {
		close(quit)
		<-done
	}
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
