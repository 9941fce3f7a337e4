package shoptest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

// A Request is one HTTP call, exactly as it is sent.
type Request struct {
	Method string // Default GET.
	Path   string // From the root, with its query: "/api/v1/orders?promotion_id=1".
	Bearer string // A shopper's token or a key.
	Header http.Header
	Body   string // Sent as JSON unless Header has a Content-Type.
}

// An Answer is what came back. Redirects are not followed.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte

	// Code and Detail are those of a problem, and otherwise empty.
	Code   string `json:"code"`
	Detail string `json:"detail"`

	tb testing.TB
}

var client = &http.Client{
	Transport:     &http.Transport{MaxIdleConnsPerHost: 4096},
	Timeout:       rig.Patience,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Observe, if TestMain sets it, is shown every call that was answered, from any goroutine.
var Observe func(tb testing.TB, sent *http.Request, body string, answer Answer)

// Send makes a call to the server at baseURL. Every call of this package goes through it.
func Send(ctx context.Context, tb testing.TB, baseURL string, call Request) (Answer, error) {
	request, err := http.NewRequestWithContext(ctx, cmp.Or(call.Method, http.MethodGet), baseURL+call.Path, strings.NewReader(call.Body))
	if err != nil {
		return Answer{}, err
	}
	if call.Bearer != "" {
		request.Header.Set("Authorization", "Bearer "+call.Bearer)
	}
	if call.Body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(request.Header, call.Header)

	response, err := client.Do(request)
	if err != nil {
		return Answer{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{tb: tb}
	if len(body) > 0 && strings.HasPrefix(response.Header.Get("Content-Type"), "application/problem+json") {
		err = json.Unmarshal(body, &answer)
	}
	answer.Status, answer.Header, answer.Body = response.StatusCode, response.Header, body
	if Observe != nil {
		Observe(tb, request, call.Body, answer)
	}
	return answer, err
}

// Try makes a call that may get no answer.
func (s *Shop) Try(call Request) (Answer, error) { return Send(s.tb.Context(), s.tb, s.URL(), call) }

// Call makes a call that must get an answer, of any status.
func (s *Shop) Call(call Request) Answer {
	s.tb.Helper()
	answer, err := s.Try(call)
	require.NoError(s.tb, err)
	return answer
}

// Persists repeats a call until its outcome is known.
func (s *Shop) Persists(call Request) Answer {
	s.tb.Helper()
	return s.persist(call.Path+" is answered", func() (Answer, error) { return s.Try(call) })
}

func (s *Shop) persist(what string, try func() (Answer, error)) (answer Answer) {
	s.tb.Helper()
	rig.Until(s.tb, what, func() bool {
		var err error
		answer, err = try()
		return !Undecided(answer, err)
	})
	return answer
}

// Admin calls a path under /api/v1/admin with the admin key. body may be empty.
func (s *Shop) Admin(method, path, body string) Answer {
	s.tb.Helper()
	return s.Call(AsAdmin(method, path, body))
}

// AsAdmin is a request to a path under /api/v1/admin, with the admin key.
func AsAdmin(method, path, body string) Request {
	return Request{Method: method, Path: "/api/v1/admin" + path, Bearer: AdminKey, Body: body}
}

// AsShopper is a request to a path under /api/v1, with user's token.
func AsShopper(user, method, path string) Request {
	return Request{Method: method, Path: "/api/v1" + path, Bearer: Token(user)}
}

func (a Answer) String() string { return fmt.Sprintf("%d %.2000s", a.Status, a.Body) }

// Is requires a status.
func (a Answer) Is(status int) Answer {
	a.tb.Helper()
	require.Equal(a.tb, status, a.Status, "the answer was %s", a)
	return a
}

// IsProblem requires a status and a problem's code.
func (a Answer) IsProblem(status int, code string) Answer {
	a.tb.Helper()
	require.Equal(a.tb, code, a.Is(status).Code, "the answer was %s", a)
	return a
}

// Decode reads an answer's body as JSON.
func Decode[T any](a Answer) T {
	a.tb.Helper()
	var value T
	require.NoError(a.tb, json.Unmarshal(a.Body, &value), "the answer was %s", a)
	return value
}
