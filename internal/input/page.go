package input

import (
	"math"
	"strconv"

	"seckill/internal/problem"
)

// The sizes of a page.
const (
	DefaultPage = 100
	MaxPage     = 1000
)

// A Page asks for the rows that follow a cursor. An empty cursor is the start.
type Page struct {
	After string
	Limit int
}

// ErrCursor refuses a cursor that no listing of this kind gave out.
var ErrCursor = problem.Bad("after", "must be the next_cursor of an earlier answer")

// Below reads the cursor of a listing by falling id.
func (p Page) Below() (int64, error) {
	if p.After == "" {
		return math.MaxInt64, nil
	}
	id, err := strconv.ParseInt(p.After, 10, 64)
	if err != nil || id < 1 {
		return 0, ErrCursor
	}
	return id, nil
}

// Cut trims rows, fetched with one to spare, to the page. It returns the cursor of
// the next page, or "" when this is the last.
func Cut[Row any](page Page, rows []Row, cursor func(Row) string) ([]Row, string) {
	if len(rows) <= page.Limit {
		return rows, ""
	}
	return rows[:page.Limit], cursor(rows[page.Limit-1])
}
