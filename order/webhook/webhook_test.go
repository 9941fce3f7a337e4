package webhook_test

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func TestEachEventOfTheFeedArrivesSigned(t *testing.T) {
	t.Parallel()
	receiver := listen(t, takeAll)
	shop := shoptest.Open(t, shoptest.Options{Env: settings(receiver.URL)})
	shop.Pays(shop.Start(shoptest.Promotion{Units: 1}).Wins("美 <b>"))

	taken := receiver.takes(2)
	assert.Equal(t, map[string][]string{"美 <b>": {"order.created", "order.paid"}}, stories(taken))
	for i, entry := range feed(shop) {
		assert.JSONEq(t, string(entry), taken[i].body)
	}
}

func TestTwoSchedulersSendABacklogOnceAndInParallel(t *testing.T) {
	t.Parallel()
	var underWay atomic.Int32
	crowded := make(chan struct{})
	release := sync.OnceFunc(func() { close(crowded) })
	defer release()
	receiver := listen(t, func(http.ResponseWriter, *http.Request, event) int {
		if underWay.Add(1) == 16 {
			release()
		}
		<-crowded
		return http.StatusOK
	})
	shop := shoptest.Open(t, shoptest.Options{})
	sale := shop.Start(shoptest.Promotion{Units: 200})
	sale.Rush(shoptest.Crowd{Shoppers: 200}).Wait()
	sale.CatchesUp()

	shop.Launch(settings(receiver.URL)...)
	shop.AddNode(settings(receiver.URL)...)
	rests(t, shop)
	assert.Len(t, receiver.isTried(200), 200)
	assert.Len(t, stories(receiver.takes(200)), 200)
}

func TestAnOrdersEventWaitsForItsEarlierOne(t *testing.T) {
	t.Parallel()
	var refused atomic.Bool
	omarHasPaid := make(chan struct{})
	release := sync.OnceFunc(func() { close(omarHasPaid) })
	defer release()
	receiver := listen(t, func(_ http.ResponseWriter, _ *http.Request, e event) int {
		if e.Order.UserID == "omar" && e.Type == "order.paid" {
			release()
		}
		if e.Order.UserID == "mei" && !refused.Swap(true) {
			<-omarHasPaid // which is later in the feed than both of hers
			return http.StatusInternalServerError
		}
		return http.StatusOK
	})
	shop := shoptest.Open(t, shoptest.Options{})
	sale := shop.Start(shoptest.Promotion{Units: 2})
	shop.Pays(sale.Wins("mei"))
	shop.Pays(sale.Wins("omar"))

	shop.AddNode(settings(receiver.URL)...)
	rests(t, shop)
	assert.Equal(t, []string{"order.created", "order.created", "order.paid"}, stories(receiver.isTried(5))["mei"])
}

func TestRetriesGoOnAfterAKillWhereTheyLeftOff(t *testing.T) {
	t.Parallel()
	var broken atomic.Bool
	receiver := listen(t, func(http.ResponseWriter, *http.Request, event) int {
		if broken.Load() {
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	})
	shop := shoptest.Open(t, shoptest.Options{Env: settings(receiver.URL)})
	sale := shop.Start(shoptest.Promotion{Units: 2})
	shop.Becomes(sale.Wins("mei"), "created")
	rests(t, shop)

	broken.Store(true)
	sale.Wins("omar")
	var retryAt time.Time
	rig.Until(t, "the second failure is recorded", func() bool {
		return shop.DB.Get(&retryAt, "SELECT retry_at FROM seckill_webhook WHERE failures >= 2") == nil
	})
	metrics := shop.Call(shoptest.Request{Path: "/metrics", Bearer: shoptest.ReadKey}).Body
	assert.Regexp(t, `(?m)^seckill_webhook_failures_total [2-9]$`, string(metrics))
	shop.Nodes[0].Kill()
	broken.Store(false)
	shop.Nodes[0].Start()

	assert.Equal(t, map[string][]string{"mei": {"order.created"}, "omar": {"order.created"}}, stories(receiver.takes(2)))
	assert.WithinRange(t, time.Now(), retryAt.Add(-100*time.Millisecond), retryAt.Add(time.Hour), "the pause outlives the node")
}

func TestAReceiverThatNeverAnswersHoldsUpNeitherASaleNorAStop(t *testing.T) {
	t.Parallel()
	receiver := listen(t, func(_ http.ResponseWriter, request *http.Request, _ event) int {
		<-request.Context().Done()
		return http.StatusGatewayTimeout
	})
	shop := shoptest.Open(t, shoptest.Options{Env: settings(receiver.URL)})
	sale := shop.Start(shoptest.Promotion{Units: 20})
	first := sale.Wins("mei")
	receiver.isTried(1)

	shop.Pays(first)
	sale.SellsOut()
	shop.Nodes[0].Stop()
	assert.NotContains(t, shop.Nodes[0].Log(), "webhook failed", "all of it happened within the first delivery")
}

func TestARedirectIsAFailureAndTheLogShowsNoSecret(t *testing.T) {
	t.Parallel()
	elsewhere := listen(t, takeAll)
	receiver := listen(t, func(w http.ResponseWriter, request *http.Request, _ event) int {
		user, password, _ := request.BasicAuth()
		assert.Equal(t, "hidden-user:hidden-password", user+":"+password)
		w.Header().Set("Location", elsewhere.URL)
		return http.StatusTemporaryRedirect
	})
	url := strings.Replace(receiver.URL, "//", "//hidden-user:hidden-password@", 1) + "/hidden-path?key=hidden-query"
	shop := shoptest.Open(t, shoptest.Options{Env: settings(url)})
	shop.Start(shoptest.Promotion{Units: 1}).Wins("mei")
	logs := func(text string) {
		rig.Until(t, "the log says "+text, func() bool { return strings.Contains(shop.Nodes[0].Log(), text) })
	}

	logs("the receiver answered 307")
	receiver.Close()
	logs("connection refused")
	assert.Empty(t, elsewhere.isTried(0))
	assert.NotContains(t, shop.Nodes[0].Log(), "hidden")
	assert.NotContains(t, shop.Nodes[0].Log(), strings.TrimPrefix(secret, "whsec_"))
}

func TestAnEndlessAnswerIsCutShortAndCounts(t *testing.T) {
	t.Parallel()
	var written atomic.Int64
	receiver := listen(t, func(w http.ResponseWriter, _ *http.Request, _ event) int {
		for chunk := make([]byte, 4096); written.Add(4096) < 256<<20; {
			if _, err := w.Write(chunk); err != nil {
				break
			}
		}
		return http.StatusOK
	})
	shop := shoptest.Open(t, shoptest.Options{Env: settings(receiver.URL)})
	shop.Becomes(shop.Start(shoptest.Promotion{Units: 1}).Wins("mei"), "created")

	rests(t, shop)
	receiver.takes(1)
	assert.Less(t, written.Load(), int64(128<<20), "only the sockets' buffers are filled")
}

func TestAWrongSettingIsNamedAndNotShown(t *testing.T) {
	t.Parallel()
	url := listen(t, takeAll).URL
	for _, c := range []struct{ url, secret, named string }{
		{url, "", "SECKILL_WEBHOOK_SECRET must be whsec_"},
		{url, "whsec_hiddenAA", "SECKILL_WEBHOOK_SECRET must be whsec_"},
		{url, "hidden, and long enough, but not base64", "SECKILL_WEBHOOK_SECRET must be whsec_"},
		{"hidden/hooks", secret, "SECKILL_WEBHOOK_URL must be a full URL"},
		{"", secret, "SECKILL_WEBHOOK_URL is not set"},
	} {
		exit := rig.Run(t, []string{"SECKILL_LISTEN=" + rig.FreeAddr(t), "SECKILL_WEBHOOK_URL=" + c.url, "SECKILL_WEBHOOK_SECRET=" + c.secret}, "serve")
		require.NotZero(t, exit.Code)
		assert.Contains(t, exit.Stderr, c.named)
		assert.NotContains(t, exit.Stderr, "hidden")
	}
}

func TestAnOperatorSkipsAnEventThatIsNeverTaken(t *testing.T) {
	t.Parallel()
	receiver := listen(t, func(_ http.ResponseWriter, _ *http.Request, e event) int {
		if e.Order.UserID == "mei" {
			return http.StatusBadRequest
		}
		return http.StatusOK
	})
	shop := shoptest.Open(t, shoptest.Options{Env: settings(receiver.URL)})
	sale := shop.Start(shoptest.Promotion{Units: 2})
	sale.Wins("mei")
	refused := receiver.isTried(2)[0]
	sale.Wins("omar")

	shop.DB.MustExec("REPLACE INTO seckill_webhook (id, delivered) VALUES (1, ?)", refused.ID)
	assert.Equal(t, map[string][]string{"omar": {"order.created"}}, stories(receiver.takes(1)))
}
