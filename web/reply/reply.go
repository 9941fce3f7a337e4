// Package reply reads requests and writes answers, the same way for every route.
// It is the one place where an error becomes HTTP.
package reply

import (
	"bytes"
	"net/http"
	"sync"

	json "github.com/goccy/go-json/v2"
	"github.com/labstack/echo/v4"

	"seckill/web/bridge"
)

// Header values that are shared between answers, so that setting one allocates nothing.
var (
	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
	noStore     = []string{"no-store"}
	oneSecond   = []string{"public, max-age=1"}
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// JSON sends an answer that nobody may cache.
func JSON[Body any](c echo.Context, status int, body *Body) error {
	buffer, _ := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	if err := json.MarshalWrite(buffer, body); err != nil {
		return err
	}
	send(c.Response(), status, jsonType, noStore, buffer.Bytes())
	return nil
}

// Render returns a body for Public, to be sent many times.
func Render[Body any](body *Body) ([]byte, error) { return json.Marshal(body) }

// Public sends a rendered answer that anyone may cache for a second.
func Public(c echo.Context, body []byte) error {
	send(c.Response(), http.StatusOK, jsonType, oneSecond, nil)
	bridge.Share(c.Response().Writer, body)
	return nil
}

func send(w http.ResponseWriter, status int, contentType, caching []string, body []byte) {
	header := w.Header()
	header["Content-Type"], header["Cache-Control"] = contentType, caching
	w.WriteHeader(status)
	_, _ = w.Write(body) // into a buffer
}
