package web

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// callThrifty serves on a thrifty listener, and returns a client's connection to it.
func callThrifty(t *testing.T, server *http.Server, request string) net.Conn {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go func() { _ = server.Serve(thrifty{listener}) }()
	t.Cleanup(func() { _ = server.Close() })
	client, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	require.NoError(t, client.SetDeadline(time.Now().Add(30*time.Second)))
	_, err = io.WriteString(client, request)
	require.NoError(t, err)
	return client
}

const get = "GET / HTTP/1.1\r\nHost: shop\r\n\r\n"

func TestSlowAndIdleConnectionsAreClosed(t *testing.T) {
	t.Parallel()
	for name, story := range map[string]struct {
		sent    string
		answers int
	}{
		"silent":              {"", 0},
		"half a request":      {"GET / HTTP/1.1\r\n", 0},
		"idle after three":    {get + get + get, 3},
		"half a next request": {get + "GET / HTTP/1.1\r\n", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := &http.Server{Handler: http.NotFoundHandler(), ReadTimeout: time.Second, IdleTimeout: time.Second}
			heard, err := io.ReadAll(callThrifty(t, server, story.sent))
			require.NoError(t, err, "the server hangs up")
			assert.Equal(t, story.answers, strings.Count(string(heard), "HTTP/1.1 404"))
		})
	}
}

func TestAClientThatReadsNothingIsDropped(t *testing.T) {
	t.Parallel()
	failed := make(chan error, 1)
	callThrifty(t, &http.Server{WriteTimeout: 100 * time.Millisecond, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		var err error
		for chunk := make([]byte, 1<<20); err == nil; {
			_, err = w.Write(chunk)
		}
		failed <- err
	})}, get)
	assert.ErrorIs(t, <-failed, os.ErrDeadlineExceeded)
}

func TestAHangUpEndsTheRequest(t *testing.T) {
	t.Parallel()
	started, ended := make(chan struct{}), make(chan error, 1)
	client := callThrifty(t, &http.Server{ReadTimeout: time.Minute, Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		close(started)
		<-r.Context().Done()
		ended <- r.Context().Err()
	})}, get)
	<-started
	require.NoError(t, client.Close())
	assert.ErrorIs(t, <-ended, context.Canceled)
}

func TestARequestMayOutlastTheReadTimeoutAndKeepItsConnection(t *testing.T) {
	t.Parallel()
	client := callThrifty(t, &http.Server{ReadTimeout: 200 * time.Millisecond, IdleTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-r.Context().Done():
			w.WriteHeader(http.StatusGone)
		case <-time.After(slack + 2*watchAfter):
		}
	})}, get)
	answers := bufio.NewReader(client)
	for range 2 {
		answer, err := http.ReadResponse(answers, nil)
		require.NoError(t, err)
		require.NoError(t, answer.Body.Close())
		assert.Equal(t, http.StatusOK, answer.StatusCode)
		_, err = io.WriteString(client, get)
		require.NoError(t, err)
	}
}
