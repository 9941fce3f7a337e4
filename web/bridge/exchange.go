package bridge

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"runtime/debug"
	"sync"

	"github.com/valyala/fasthttp"
)

// An exchange is one request as net/http spells it, and the writer of its answer.
type exchange struct {
	server  *Server
	call    *fasthttp.RequestCtx
	request http.Request
	header  http.Header
	begun   bool
}

var exchanges = sync.Pool{New: func() any { return &exchange{header: http.Header{}, request: http.Request{Header: http.Header{}}} }}

func (s *Server) serve(call *fasthttp.RequestCtx) {
	x, _ := exchanges.Get().(*exchange)
	defer exchanges.Put(x)
	x.server, x.call = s, call
	x.reset()
	defer func() {
		if cause := recover(); cause != nil {
			x.reset()
			call.Response.Reset()
			s.Refuse(x, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	if x.read() != nil {
		s.Refuse(x, ErrUnreadable)
		return
	}
	s.Handler.ServeHTTP(x, &x.request)
	x.WriteHeader(http.StatusOK)
	if size := x.request.ContentLength; (size < 0 || size > MaxHeader) && call.Response.StatusCode() >= http.StatusBadRequest {
		linger(call.Conn())
	}
}

func (s *Server) refuseUnread(call *fasthttp.RequestCtx, err error) {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		// A browser opens connections ahead, and would take an answer for that of its next request.
		_ = call.Conn().Close()
		return
	}
	reason := ErrUnreadable
	if _, long := errors.AsType[*fasthttp.ErrSmallBuffer](err); long {
		reason = ErrLongHeader
		linger(call.Conn())
	}
	s.Refuse(&exchange{call: call, header: http.Header{}}, reason)
}

// read copies the request, so that a handler may keep any string of it.
func (x *exchange) read() (err error) {
	from, to := &x.call.Request.Header, &x.request
	clear(to.Header)
	*to = http.Request{
		Method: string(from.Method()), RequestURI: string(from.RequestURI()), Host: string(from.Host()),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Header: to.Header, Body: http.NoBody,
	}
	if client, ok := x.call.RemoteAddr().(*net.TCPAddr); ok {
		to.RemoteAddr = client.AddrPort().String()
	}
	for name, value := range from.All() {
		if string(name) != fasthttp.HeaderHost && string(name) != fasthttp.HeaderContentLength {
			key := string(name)
			to.Header[key] = append(to.Header[key], string(value))
		}
	}
	const chunked = -1
	if size := from.ContentLength(); size > 0 || size == chunked {
		to.ContentLength, to.Body = int64(size), io.NopCloser(x.call.RequestBodyStream())
	}
	to.URL, err = url.ParseRequestURI(to.RequestURI)
	return err
}

func (x *exchange) reset() {
	clear(x.header)
	x.begun = false
}

func (x *exchange) Header() http.Header { return x.header }

func (x *exchange) WriteHeader(status int) {
	if x.begun {
		return
	}
	x.begun = true
	x.call.SetStatusCode(status)
	for name, values := range x.header {
		for _, value := range values {
			x.call.Response.Header.Add(name, value)
		}
	}
}

func (x *exchange) Write(data []byte) (int, error) {
	x.WriteHeader(http.StatusOK)
	return x.call.Write(data)
}
