package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/valyala/fasthttp"

	"seckill/internal/suite/shoptest"
)

// usualConnections is how many connections a load has unless a benchmark says otherwise.
const usualConnections = 256

func request(method, path, bearer, body string) []byte {
	return fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: gzip\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s",
		method, path, bearer, len(body), body)
}

// A caller is one connection. It costs far less than net/http's client, which would take
// more of the machine than the node does.
type caller struct {
	conn     net.Conn
	reader   *bufio.Reader
	response fasthttp.Response
}

func dial(b *testing.B, node *shoptest.Node) *caller {
	conn, err := net.Dial("tcp", node.Addr)
	require.NoError(b, err)
	require.NoError(b, conn.SetDeadline(time.Now().Add(10*time.Minute)))
	return &caller{conn: conn, reader: bufio.NewReader(conn)}
}

// A reply has the status 0 if the connection failed.
type reply struct {
	status int
	took   time.Duration
	// number is the order number in the answer, if there is one.
	number string
}

func (c *caller) call(request []byte) reply {
	began := time.Now()
	if _, err := c.conn.Write(request); err != nil || c.response.Read(c.reader) != nil {
		return reply{}
	}
	r := reply{status: c.response.StatusCode(), took: time.Since(began)}
	if rest, ok := bytes.CutPrefix(c.response.Body(), []byte(`{"order_number":"`)); ok {
		r.number = string(rest[:bytes.IndexByte(rest, '"')])
	}
	return r
}

// A run is what a load got, in the order of its requests.
type run struct {
	replies []reply
	took    time.Duration
}

// load shares the requests out over connections to all of a shop's nodes. Each connection
// waits for an answer before it sends its next.
func load(b *testing.B, shop *shoptest.Shop, connections int, requests [][]byte) run {
	callers := make([]*caller, connections)
	for i := range callers {
		callers[i] = dial(b, shop.Nodes[i%len(shop.Nodes)])
	}
	result, began := run{replies: make([]reply, len(requests))}, time.Now()
	var calling sync.WaitGroup
	for first, c := range callers {
		calling.Go(func() {
			for i := first; i < len(requests); i += connections {
				result.replies[i] = c.call(requests[i])
			}
		})
	}
	calling.Wait()
	result.took = time.Since(began)
	for _, c := range callers {
		_ = c.conn.Close()
	}
	return result
}

func (r run) rate() float64 { return float64(len(r.replies)) / r.took.Seconds() }

// with keeps the replies of one status.
func (r run) with(status int) run {
	return run{slices.DeleteFunc(slices.Clone(r.replies), func(got reply) bool { return got.status != status }), r.took}
}

// percentile is a latency, in milliseconds.
func (r run) percentile(p int) float64 {
	if len(r.replies) == 0 {
		return 0
	}
	sorted := slices.SortedFunc(slices.Values(r.replies), func(a, b reply) int { return int(a.took - b.took) })
	return millis(sorted[(len(sorted)-1)*p/100].took)
}

// all fails unless every reply has the status.
func (r run) all(b *testing.B, status int) run {
	statuses := map[int]int{}
	for _, got := range r.replies {
		statuses[got.status]++
	}
	require.Equal(b, map[int]int{status: len(r.replies)}, statuses)
	return r
}

func (r run) report(b *testing.B) {
	b.ReportMetric(0, "ns/op") // which would count the setting up
	b.ReportMetric(r.rate(), "answers/s")
	b.ReportMetric(r.percentile(50), "p50-ms")
	b.ReportMetric(r.percentile(99), "p99-ms")
}
