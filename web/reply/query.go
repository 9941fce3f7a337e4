package reply

import (
	"cmp"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"seckill/activity"
	"seckill/internal/clock"
	"seckill/internal/input"
	"seckill/internal/problem"
	"seckill/order"
)

// PromotionID reads the route's :id.
func PromotionID(c echo.Context) (int64, error) {
	id, err := strconv.ParseUint(c.Param("id"), 10, 32)
	if err != nil {
		return 0, activity.ErrNotFound
	}
	return int64(id), nil
}

// A Query reads a query string's parameters, and keeps the first fault that it meets.
type Query struct {
	values url.Values
	read   []string
	err    error
}

// QueryOf returns the request's query.
func QueryOf(c echo.Context) *Query {
	values, err := url.ParseQuery(c.QueryString())
	if err != nil {
		err = problem.New(problem.Malformed, "the query string cannot be read: %v", err)
	}
	return &Query{values: values, err: err}
}

// Err is the first fault. A parameter that nobody read is one: a misspelt filter would
// otherwise match everything.
func (q *Query) Err() error {
	for name := range q.values {
		if !slices.Contains(q.read, name) {
			q.fail(name, "is not a parameter of this route, which takes: "+strings.Join(q.read, ", "))
		}
	}
	return q.err
}

func (q *Query) fail(name, why string) { q.err = cmp.Or[error](q.err, problem.Bad(name, "%s", why)) }

// Text reads a parameter as it is. One that is absent is empty.
func (q *Query) Text(name string) string {
	if q.read = append(q.read, name); len(q.values[name]) > 1 {
		q.fail(name, "is given twice")
	}
	return q.values.Get(name)
}

// Word reads a parameter whose letter case does not matter.
func (q *Query) Word(name string) string { return strings.ToLower(strings.TrimSpace(q.Text(name))) }

// Whole reads a whole number within bounds. One that is absent is 0.
func (q *Query) Whole(name string, least, most int64) int64 {
	text := q.Text(name)
	if text == "" {
		return 0
	}
	number, err := input.ParseWhole(text)
	if err = cmp.Or(err, input.CheckRange(int64(number), least, most)); err != nil {
		q.fail(name, err.Error())
	}
	return int64(number)
}

// unescapedPlus is what a query string makes of the + in an offset such as +08:00.
var unescapedPlus = regexp.MustCompile(`(:\d\d(\.\d+)?) +(\d\d:?\d\d)$`)

// Time reads a time. One that is absent is 0.
func (q *Query) Time(name string) clock.Time {
	text := q.Text(name)
	if text == "" {
		return 0
	}
	t, err := clock.Parse(unescapedPlus.ReplaceAllString(text, "$1+$3"))
	if err != nil {
		q.fail(name, err.Error())
	}
	return t
}

// Page reads after and limit.
func (q *Query) Page() input.Page {
	return input.Page{After: q.Text("after"), Limit: int(cmp.Or(q.Whole("limit", 1, input.MaxPage), input.DefaultPage))}
}

// Promotion reads promotion_id.
func (q *Query) Promotion() int64 { return q.Whole("promotion_id", 1, math.MaxUint32) }

// Filter reads the parameters of an order search.
func (q *Query) Filter() order.Filter {
	return order.Filter{
		PromotionID: q.Promotion(), UserID: q.Text("user_id"), Status: order.Status(q.Word("status")),
		PaymentRef: strings.TrimSpace(q.Text("payment_ref")), From: q.Time("from"), To: q.Time("to"),
	}
}
