package webhook_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

func TestMain(m *testing.M) { rig.Main(m) }

const secret = "whsec_dGhlLXRlc3Qtc2hvcHMtd2ViaG9vay1zZWNyZXQ="

type event struct {
	ID, Type string
	Order    shoptest.Order
	body     string
}

// A receiver is a shop's endpoint. It checks every signature, and answers as its story says.
type receiver struct {
	*httptest.Server
	t *testing.T

	mu           sync.Mutex
	tried, taken []event
}

// answer returns the status for an event, and may take its time.
type answer func(http.ResponseWriter, *http.Request, event) int

func takeAll(http.ResponseWriter, *http.Request, event) int { return http.StatusNoContent }

func listen(t *testing.T, answer answer) *receiver {
	verifier, err := standardwebhooks.NewWebhook(secret)
	require.NoError(t, err)
	r := &receiver{t: t}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return // the node was stopped
		}
		got := event{body: string(body)}
		assert.NoError(t, verifier.Verify(body, request.Header))
		assert.NoError(t, json.Unmarshal(body, &got))
		assert.Equal(t, got.ID, request.Header.Get("webhook-id"))
		assert.Equal(t, "application/json", request.Header.Get("Content-Type"))
		r.note(&r.tried, got)
		status := answer(w, request, got)
		if status/100 == 2 {
			r.note(&r.taken, got)
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) note(list *[]event, got event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, got)
}

// await returns a list once it has n events.
func (r *receiver) await(list *[]event, n int) (events []event) {
	r.t.Helper()
	rig.Until(r.t, "the receiver has its events", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		events = slices.Clone(*list)
		return len(events) >= n
	})
	return events
}

func (r *receiver) isTried(n int) []event { return r.await(&r.tried, n) }
func (r *receiver) takes(n int) []event   { return r.await(&r.taken, n) }

func settings(url string) []string {
	return []string{"SECKILL_WEBHOOK_URL=" + url, "SECKILL_WEBHOOK_SECRET=" + secret}
}

func feed(shop *shoptest.Shop) []json.RawMessage {
	return shoptest.Decode[struct{ Events []json.RawMessage }](shop.Admin(http.MethodGet, "/changes?limit=1000", "").Is(http.StatusOK)).Events
}

// rests waits until the bookmark has reached the end of the feed, after which nothing more is sent.
func rests(t *testing.T, shop *shoptest.Shop) {
	t.Helper()
	events := feed(shop)
	var last event
	require.NoError(t, json.Unmarshal(events[len(events)-1], &last))
	rig.Until(t, "the bookmark is at the last event", func() bool {
		var delivered string
		return shop.DB.Get(&delivered, "SELECT delivered FROM seckill_webhook") == nil && delivered == last.ID
	})
}

func stories(events []event) map[string][]string {
	byShopper := map[string][]string{}
	for _, e := range events {
		byShopper[e.Order.UserID] = append(byShopper[e.Order.UserID], e.Type)
	}
	return byShopper
}
