package bridge

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const get = "GET / HTTP/1.1\r\nHost: shop\r\n\r\n"

func newServer(handle http.HandlerFunc) *Server {
	return &Server{
		Handler: handle, Refuse: func(w http.ResponseWriter, err error) { http.Error(w, err.Error(), http.StatusTeapot) },
		Arrive: time.Minute, Leave: time.Minute, Idle: time.Minute, Drain: time.Minute, Log: slog.New(slog.DiscardHandler),
	}
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return listener
}

// A caller is one connection to a server of its own.
type caller struct {
	net.Conn
	t       *testing.T
	answers *bufio.Reader
	stop    context.CancelFunc
}

func call(t *testing.T, server *Server) *caller { return callAt(t, server, listen(t)) }

func callAt(t *testing.T, server *Server, listener net.Listener) *caller {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- server.Run(ctx, listener) }()
	conn, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = conn.Close()
		assert.NoError(t, <-ended)
	})
	require.NoError(t, conn.SetDeadline(time.Now().Add(30*time.Second)))
	return &caller{conn, t, bufio.NewReader(conn), stop}
}

func (c *caller) says(text string) *caller {
	c.t.Helper()
	_, err := io.WriteString(c, text)
	require.NoError(c.t, err)
	return c
}

// hears reads one answer. The error is that of its body.
func (c *caller) hears() (status int, body string, err error) {
	c.t.Helper()
	answer, err := http.ReadResponse(c.answers, nil)
	require.NoError(c.t, err)
	defer answer.Body.Close()
	read, err := io.ReadAll(answer.Body)
	return answer.StatusCode, string(read), err
}

func (c *caller) gets(status int) string {
	c.t.Helper()
	got, body, err := c.hears()
	require.NoError(c.t, err)
	require.Equal(c.t, status, got, body)
	return body
}

func TestAHandlerSeesWhatItWouldUnderNetHTTP(t *testing.T) {
	t.Parallel()
	describe := func(r *http.Request) string {
		body, err := io.ReadAll(r.Body)
		r.Header.Del("Content-Length")
		r.Header.Del("Transfer-Encoding")
		return fmt.Sprintf("%s %q %q %q %q %q %d %q %v", r.Method, r.Host, r.URL.Path, r.URL.RawPath, r.URL.RawQuery, r.Header, r.ContentLength, body, err)
	}
	c := call(t, newServer(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, describe(r)) }))
	for _, request := range []string{
		"GET /a%20b/../c%2Fd//e?x=1+2&y=%zz HTTP/1.1\r\nHost: Shop:80\r\naccept: a\r\nACCEPT: b\r\nCookie: a=1; b=2\r\nUser-Agent: u\r\n\r\n",
		get,
		"POST / HTTP/1.1\r\nHost: shop\r\n\r\n",
		"POST / HTTP/1.1\r\nHost: shop\r\nContent-Type: multipart/form-data; boundary=x\r\nContent-Length: 2\r\n\r\n{}",
		"PATCH / HTTP/1.1\r\nHost: shop\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n1\r\n}\r\n0\r\n\r\n",
		"POST / HTTP/1.1\r\nHost: shop\r\nContent-Length: 20000\r\n\r\n" + strings.Repeat("ab", 10000),
	} {
		standard, err := http.ReadRequest(bufio.NewReader(strings.NewReader(request)))
		require.NoError(t, err)
		assert.Equal(t, describe(standard), c.says(request).gets(http.StatusOK))
	}
}

func TestAHandlerMayKeepTheStringsOfARequest(t *testing.T) {
	t.Parallel()
	kept := make(chan []string, 2)
	c := call(t, newServer(func(_ http.ResponseWriter, r *http.Request) {
		kept <- []string{r.URL.Path, r.Host, r.Header.Get("Authorization")}
	}))
	c.says("GET /mei HTTP/1.1\r\nHost: mei\r\nAuthorization: mei\r\n\r\n").gets(http.StatusOK)
	c.says("GET /ana HTTP/1.1\r\nHost: ana\r\nAuthorization: ana\r\n\r\n").gets(http.StatusOK)
	assert.Equal(t, []string{"/mei", "mei", "mei"}, <-kept)
}

func TestAnUnreadBodyIsNotTakenForTheNextRequest(t *testing.T) {
	t.Parallel()
	c := call(t, newServer(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Method) }))
	body := strings.Repeat(get, 1000)
	c.says(fmt.Sprintf("POST / HTTP/1.1\r\nHost: shop\r\nContent-Length: %d\r\n\r\n%sPUT / HTTP/1.1\r\nHost: shop\r\n\r\n", len(body), body))
	assert.Equal(t, "POST", c.gets(http.StatusOK))
	assert.Equal(t, "PUT", c.gets(http.StatusOK))
}

func TestWhatIsNoRequestIsRefused(t *testing.T) {
	t.Parallel()
	for sent, reason := range map[string]error{
		"hello\r\n\r\n":                        ErrUnreadable,
		"GET /%zz HTTP/1.1\r\nHost: a\r\n\r\n": ErrUnreadable,
		"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab":      ErrUnreadable,
		"GET / HTTP/1.1\r\nHost: a\r\nCookie: " + strings.Repeat("a", MaxHeader) + "\r\n\r\n": ErrLongHeader,
	} {
		assert.Equal(t, reason.Error()+"\n", call(t, newServer(http.NotFound)).says(sent).gets(http.StatusTeapot))
	}
}

func TestAPanicIsRefusedAndHarmsNoOtherRequest(t *testing.T) {
	t.Parallel()
	c := call(t, newServer(func(w http.ResponseWriter, r *http.Request) {
		if _, _ = io.WriteString(w, "half"); r.Method == http.MethodPut {
			panic("a fault")
		}
	}))
	assert.Regexp(t, "^panic: a fault", c.says("PUT / HTTP/1.1\r\nHost: shop\r\n\r\n").gets(http.StatusTeapot))
	assert.Equal(t, "half", c.says(get).gets(http.StatusOK))
}

func TestSlowAndIdleConnectionsAreClosed(t *testing.T) {
	t.Parallel()
	for name, story := range map[string]struct {
		sent    string
		answers int
	}{
		"silent":              {"", 0},
		"half a request":      {"GET / HTTP/1.1\r\n", 0},
		"half a body":         {"POST / HTTP/1.1\r\nHost: shop\r\nContent-Length: 2\r\n\r\n{", 0},
		"idle after three":    {get + get + get, 3},
		"half a next request": {get + "GET / HTTP/1.1\r\n", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := newServer(http.NotFound)
			server.Arrive, server.Idle = 2*time.Second, 2*time.Second
			heard, err := io.ReadAll(call(t, server).says(story.sent))
			require.NoError(t, err, "the server hangs up")
			assert.Equal(t, story.answers, strings.Count(string(heard), "HTTP/1.1 "), "it answers nothing that was not asked")
		})
	}
}

// scarceListener has no room for the first connections.
type scarceListener struct {
	net.Listener
	failures int
}

func (l *scarceListener) Accept() (net.Conn, error) {
	if l.failures--; l.failures >= 0 {
		return nil, &net.OpError{Op: "accept", Err: os.NewSyscallError("accept4", syscall.EMFILE)}
	}
	return l.Listener.Accept()
}

func TestRunningOutOfFilesOnlyDelaysAConnection(t *testing.T) {
	t.Parallel()
	callAt(t, newServer(http.NotFound), &scarceListener{listen(t), 3}).says(get).gets(http.StatusNotFound)
}

func TestAnAnswerInFlightOutlastsTheStop(t *testing.T) {
	t.Parallel()
	listener, began, finish := listen(t), make(chan struct{}), make(chan struct{})
	c := callAt(t, newServer(func(http.ResponseWriter, *http.Request) {
		close(began)
		<-finish
	}), listener).says(get)
	<-began
	c.stop()
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", listener.Addr().String())
		return err != nil || conn.Close() != nil
	}, 30*time.Second, 10*time.Millisecond)
	close(finish)
	c.gets(http.StatusOK)
}

func TestAServerThatIsStoppedAtOnceEnds(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	stop()
	assert.NoError(t, newServer(http.NotFound).Run(ctx, listen(t)))
}

var errBroken = errors.New("the store is down")

func streaming(produce func(io.Writer) error) *Server {
	return newServer(func(w http.ResponseWriter, _ *http.Request) {
		if err := Stream(w, produce); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		}
	})
}

func TestAStreamThatFailsNeverLooksWhole(t *testing.T) {
	t.Parallel()
	call(t, streaming(func(io.Writer) error { return errBroken })).says(get).gets(http.StatusServiceUnavailable)

	_, body, err := call(t, streaming(func(w io.Writer) error {
		_, _ = io.WriteString(w, "a row")
		return errBroken
	})).says(get).hears()
	assert.Equal(t, "a row", body)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestAStreamMayOutlastTheWriteTimeoutWhileItMoves(t *testing.T) {
	t.Parallel()
	server := streaming(func(w io.Writer) (err error) {
		for rows, tick := 0, time.Tick(250*time.Millisecond); rows < 10 && err == nil; rows++ {
			<-tick
			_, err = io.WriteString(w, "a")
		}
		return err
	})
	server.Leave = 2 * time.Second
	assert.Equal(t, "aaaaaaaaaa", call(t, server).says(get).gets(http.StatusOK))
}

func TestAStreamThatNobodyReadsIsDropped(t *testing.T) {
	t.Parallel()
	failed := make(chan error, 1)
	server := streaming(func(w io.Writer) (err error) {
		for chunk := make([]byte, 1<<20); err == nil; {
			_, err = w.Write(chunk)
		}
		failed <- err
		return err
	})
	server.Leave = 100 * time.Millisecond
	call(t, server).says(get)
	assert.ErrorIs(t, <-failed, io.ErrClosedPipe)
}
