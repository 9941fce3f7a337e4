package reply

import (
	"errors"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"
	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"seckill/internal/problem"
	"seckill/web/bridge"
)

// A document is an RFC 9457 problem. Its type is left at the default, about:blank.
type document struct {
	Title     string       `json:"title"`
	Status    int          `json:"status"`
	Code      problem.Code `json:"code"`
	Detail    string       `json:"detail"`
	Field     string       `json:"field,omitzero"`
	MayReturn *bool        `json:"may_return,omitzero"`
}

var (
	errUnknown  = problem.New(problem.Unavailable, "the outcome is unknown: it is safe to try again")
	errNoRoute  = problem.New(problem.NotFound, "there is no such route")
	errNoMethod = problem.New(problem.MethodNotAllowed, "the route does not take this method")
	errLong     = problem.New(problem.TooLarge, "the request's headers are over the limit of %d KiB, of which a token may take 8", bridge.MaxHeader>>10)
	errGarbled  = problem.New(problem.Malformed, "%v", bridge.ErrUnreadable)

	retrySoon = []string{"1"}
	bearer    = []string{"Bearer"}
)

// Status is the HTTP status of a code.
func Status(code problem.Code) int {
	switch code {
	case problem.Malformed:
		return http.StatusBadRequest
	case problem.Unauthorized:
		return http.StatusUnauthorized
	case problem.Forbidden, problem.NotEligible:
		return http.StatusForbidden
	case problem.NotFound:
		return http.StatusNotFound
	case problem.MethodNotAllowed:
		return http.StatusMethodNotAllowed
	case problem.TooLarge:
		return http.StatusRequestEntityTooLarge
	case problem.Invalid, problem.WrongAmount, problem.KeyReused:
		return http.StatusUnprocessableEntity
	case problem.TooManyRequests, problem.Paced:
		return http.StatusTooManyRequests
	case problem.Unavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusConflict
	}
}

// Errors turns errors into what callers are told.
type Errors struct {
	log        *slog.Logger
	complaints rate.Sometimes
	// last is kept because a crowd hears the same refusal.
	last atomic.Pointer[rendered]
}

type rendered struct {
	refusal *problem.Error
	body    []byte
}

// NewErrors returns an Errors that logs unknown outcomes, one every few seconds at most.
func NewErrors(log *slog.Logger) *Errors {
	return &Errors{log: log, complaints: rate.Sometimes{Interval: 5 * time.Second}}
}

// Explain returns the refusal that err is. The cause of any other error goes only to the log.
func (e *Errors) Explain(c echo.Context, err error) *problem.Error { return e.explain(c.Path(), err) }

func (e *Errors) explain(route string, err error) *problem.Error {
	if refusal, ok := errors.AsType[*problem.Error](err); ok {
		return refusal
	}
	switch {
	case errors.Is(err, echo.ErrNotFound):
		return errNoRoute
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return errNoMethod
	case errors.Is(err, bridge.ErrLongHeader):
		return errLong
	case errors.Is(err, bridge.ErrUnreadable):
		return errGarbled
	}
	e.complaints.Do(func() { e.log.Warn("requests are answered with 503", "route", route, "error", err) })
	return errUnknown
}

// Handle is echo's error handler. No route fails once it has begun its answer.
func (e *Errors) Handle(err error, c echo.Context) { e.answer(c.Response(), e.Explain(c, err)) }

// Refuse answers with the refusal that err is.
func (e *Errors) Refuse(w http.ResponseWriter, err error) { e.answer(w, e.explain("", err)) }

func (e *Errors) answer(w http.ResponseWriter, refusal *problem.Error) {
	status := Status(refusal.Code)
	switch {
	case refusal == errLong:
		status = http.StatusRequestHeaderFieldsTooLarge
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		w.Header()["Retry-After"] = retrySoon
	case status == http.StatusUnauthorized:
		w.Header()["Www-Authenticate"] = bearer
	}
	send(w, status, problemType, noStore, e.render(refusal, status))
}

func (e *Errors) render(refusal *problem.Error, status int) []byte {
	if last := e.last.Load(); last != nil && last.refusal == refusal {
		return last.body
	}
	// It may quote a request's own text, which is all that could make this fail.
	body, _ := json.Marshal(&document{http.StatusText(status), status, refusal.Code, refusal.Detail, refusal.Field, refusal.MayReturn},
		jsontext.AllowInvalidUTF8(true))
	e.last.Store(&rendered{refusal, body})
	return body
}
