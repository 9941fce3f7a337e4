// Package bridge serves a net/http handler, which here is echo, from fasthttp's server. That
// spares a node a fifth of its work. fasthttp's own adaptor would not: it starts a goroutine
// for each request, and hands out strings that the next request overwrites.
//
// A handler sees two differences. Its answer leaves only once it has returned, and its
// request's context does not end when the client hangs up.
package bridge

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"
)

// MaxHeader bounds a request's line and headers, in bytes. Each connection has a buffer of this size.
const MaxHeader = 16 << 10

// The reasons why a request reaches no handler. Any other error is a handler's panic.
var (
	ErrLongHeader = errors.New("the request's headers are too long")
	ErrUnreadable = errors.New("the request is not HTTP/1.1, or did not arrive whole")
)

// A Server answers on one listener.
type Server struct {
	Handler http.Handler
	// Refuse answers where the handler cannot.
	Refuse func(http.ResponseWriter, error)
	// Arrive bounds the reading of a request, Leave the writing of an answer, and Idle the
	// time between two requests. Drain is what the answers in flight get at the end.
	Arrive, Leave, Idle, Drain time.Duration
	Log                        *slog.Logger
}

// Run serves until the context ends, and then until the answers in flight are sent.
func (s *Server) Run(ctx context.Context, listener net.Listener) error {
	server := &fasthttp.Server{
		Handler: s.serve, ErrorHandler: s.refuseUnread,
		ReadTimeout: s.Arrive, WriteTimeout: s.Leave, IdleTimeout: s.Idle, ReadBufferSize: MaxHeader,
		StreamRequestBody: true, DisablePreParseMultipartForm: true, // the handler decides how much to read
		NoDefaultServerHeader: true, NoDefaultContentType: true, LazyRequestTime: true, CloseOnShutdown: true,
		// It reports only the faults of single clients, and would quote their tokens.
		Logger: slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug), SecureErrorLogMessage: true,
	}
	// Shutdown closes only a listener that Serve has got to know already.
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	err := server.Serve(&patientListener{Listener: listener, log: s.Log, complaints: rate.Sometimes{Interval: 10 * time.Second}})
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.Drain)
	defer cancel()
	if errors.Is(server.ShutdownWithContext(draining), context.DeadlineExceeded) {
		s.Log.Warn("stopped before some answers were sent")
	}
	return err
}

// A patientListener waits while the system has no room for another connection. fasthttp
// would stop serving for good.
type patientListener struct {
	net.Listener
	log        *slog.Logger
	complaints rate.Sometimes
}

func (l *patientListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if _, bySystem := errors.AsType[syscall.Errno](err); !bySystem {
			return conn, err
		}
		l.complaints.Do(func() { l.log.Warn("new connections have to wait", "error", err) })
		time.Sleep(50 * time.Millisecond)
	}
}

// linger keeps a socket open for a moment after the server has closed it. With unread
// bytes in it, closing resets the connection, and the client may never see the refusal.
func linger(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		if second, err := tcp.File(); err == nil {
			time.AfterFunc(500*time.Millisecond, func() { _ = second.Close() })
		}
	}
}
