package order

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/input"
)

func TestTheFeedAndTheSearchTakeOnlyTheirOwnCursors(t *testing.T) {
	won := oneWin().Orders[0]
	for cursor, takenBy := range map[string]string{
		feedStart: "feed", "1800000000000000-999": "feed", won.cursor(): "search",
		"42": "", "42-": "", "-1-1": "", "1-1-1": "", "1-65536": "", "9223372036854775808-1": "",
		"0-" + string(won.Number): "", "9999999999999-" + string(won.Number): "", won.cursor() + "'": "",
	} {
		_, _, err := parseEventID(cursor)
		assert.Equal(t, takenBy == "feed", err == nil, cursor)
		assert.Equal(t, takenBy == "search", new(conditions).after(cursor) == nil, cursor)
	}
}

func FuzzCursors(f *testing.F) {
	f.Add("42-1")
	f.Add(oneWin().Orders[0].cursor())
	f.Fuzz(func(t *testing.T, cursor string) {
		if position, index, err := parseEventID(cursor); err != nil {
			require.ErrorIs(t, err, input.ErrCursor)
		} else {
			require.Regexp(t, fmt.Sprintf(`^0*%d-0*%d$`, position, index), cursor)
		}
		var where conditions
		if err := where.after(cursor); err != nil {
			require.ErrorIs(t, err, input.ErrCursor)
		}
		require.Len(t, where.args, strings.Count(where.text, "?"))
	})
}
