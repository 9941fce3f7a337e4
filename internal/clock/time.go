package clock

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/goccy/go-json/jsontext"

	"seckill/internal/input"
)

// A Time counts milliseconds since 1970, as the scripts in Redis do. Zero is "none",
// and NULL in MySQL.
type Time int64

// Latest is the last time that a TIMESTAMP column holds.
const Latest Time = (1<<31 - 1) * 1000

// lastSpelt is the end of the year 9999. An offset can name a later time, which UTC cannot spell.
const lastSpelt Time = 253402300799999

// At converts a standard time, dropping what is finer than a millisecond.
func At(t time.Time) Time { return Time(t.UnixMilli()) }

// Parse reads an RFC 3339 time. It also takes a space for the T, a space before the
// zone, no seconds, and an offset without its colon or minutes.
func Parse(text string) (Time, error) {
	text = strings.ToUpper(strings.TrimSpace(text))
	for _, start := range []string{"2006-01-02T15:04:05", "2006-01-02 15:04:05", "2006-01-02T15:04", "2006-01-02 15:04"} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC"} {
			if t, err := time.Parse(start+zone, text); err == nil {
				// Nothing here tells one long-past time from another, and zero is taken.
				return min(max(At(t), 1), lastSpelt), nil
			}
		}
		if _, err := time.Parse(start, text); err == nil {
			return 0, errors.New("has no time zone: end it with Z or an offset such as +08:00")
		}
	}
	return 0, errors.New("must be an RFC 3339 time such as 2027-03-01T20:00:00+08:00")
}

// Std converts to a standard time in UTC.
func (t Time) Std() time.Time { return time.UnixMilli(int64(t)).UTC() }

// Add returns the time d later.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Sub returns how long after earlier t is.
func (t Time) Sub(earlier Time) time.Duration { return time.Duration(t-earlier) * time.Millisecond }

// String spells the time in RFC 3339 and UTC, and none as "".
func (t Time) String() string {
	if t == 0 {
		return ""
	}
	return t.Std().Format(time.RFC3339Nano)
}

// AppendText spells the time for JSON.
func (t Time) AppendText(text []byte) ([]byte, error) { return t.Std().AppendText(text) }

// UnmarshalJSONFrom reads a time as Parse does.
func (t *Time) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	return input.Scalar(decoder, t, Parse)
}

// Value writes the time to a column.
func (t Time) Value() (driver.Value, error) {
	if t == 0 {
		return nil, nil
	}
	return t.Std(), nil
}

// Scan reads a column. MySQL's zero date is none too.
func (t *Time) Scan(column any) error {
	value, isTime := column.(time.Time)
	if !isTime && column != nil {
		return fmt.Errorf("a column of %T is not a time", column)
	}
	*t = max(At(value), 0)
	return nil
}
