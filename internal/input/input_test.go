package input_test

import (
	"math"
	"strconv"
	"testing"

	json "github.com/goccy/go-json/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/input"
)

func TestAWholeNumberHasSeveralSpellings(t *testing.T) {
	for _, text := range []string{`100`, `100.0`, `100.00`, `"100"`, `" 100 "`} {
		var got input.Whole
		assert.NoError(t, json.Unmarshal([]byte(text), &got), text)
		assert.EqualValues(t, 100, got, text)
	}
	for _, text := range []string{`1.5`, `1.000`, `"1,000"`, `1e3`, `""`, `9223372036854775808`} {
		assert.ErrorContains(t, json.Unmarshal([]byte(text), new(input.Whole)), "whole number", text)
	}
	for _, text := range []string{`true`, `[1]`, `{}`} {
		assert.ErrorContains(t, json.Unmarshal([]byte(text), new(input.Whole)), "a string or a number", text)
	}
}

func TestAnOptionalTellsNullFromLeftOut(t *testing.T) {
	for body, want := range map[string]input.Optional[input.Name]{
		`{}`:                           {},
		`{"ID": null}`:                 {Set: true},
		`{"ID": " SKU-1 "}`:            input.Given[input.Name]("SKU-1"),
		`{"ID": 12345678901234567890}`: input.Given[input.Name]("12345678901234567890"),
	} {
		var got struct{ ID input.Optional[input.Name] }
		assert.NoError(t, json.Unmarshal([]byte(body), &got), body)
		assert.Equal(t, want, got.ID, body)
	}
}

func TestTextIsMeasuredInCharacters(t *testing.T) {
	assert.NoError(t, input.CheckLine("电热壶", 3))
	assert.NoError(t, input.CheckText("a\nb", 3))
	for text, why := range map[string]string{"电热水壶": "at most 3", "a\nb": "one line", "a\x00": "one line", "\xff": "UTF-8"} {
		assert.ErrorContains(t, input.CheckLine(text, 3), why, text)
	}
}

func TestARangeIncludesItsEnds(t *testing.T) {
	for number, within := range map[int64]bool{0: false, 1: true, 5: true, 6: false} {
		assert.Equal(t, within, input.CheckRange(number, 1, 5) == nil, number)
	}
}

func TestOnlyASpareRowMakesANextPage(t *testing.T) {
	rows, next := input.Cut(input.Page{Limit: 2}, []int{9, 8}, strconv.Itoa)
	assert.Equal(t, []int{9, 8}, rows)
	assert.Empty(t, next)
	rows, next = input.Cut(input.Page{Limit: 2}, []int{9, 8, 7}, strconv.Itoa)
	assert.Equal(t, []int{9, 8}, rows)
	assert.Equal(t, "8", next)
}

func TestACursorIsAnID(t *testing.T) {
	for cursor, want := range map[string]int64{"": math.MaxInt64, "8": 8, "0": 0, "-1": 0, "8-1": 0, "9223372036854775808": 0} {
		id, err := input.Page{After: cursor}.Below()
		assert.Equal(t, want, id, cursor)
		assert.Equal(t, want == 0, err != nil, cursor)
	}
}

func FuzzCursor(f *testing.F) {
	f.Add("8")
	f.Fuzz(func(t *testing.T, cursor string) {
		if id, err := (input.Page{After: cursor}).Below(); err == nil {
			require.Positive(t, id)
		} else {
			require.ErrorIs(t, err, input.ErrCursor)
		}
	})
}
