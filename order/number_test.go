package order

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var testNumbers = NewNumbers([]byte("key"))

// Were this to change, every winner's retry would get a second number.
func TestANumberIsTheSameInEveryRelease(t *testing.T) {
	assert.Equal(t, Number("S708NW4ZGXV0M8K8GZS3E7"), testNumbers.Of(7, "mei"))
}

func TestNumbersDifferByShopperPromotionAndShop(t *testing.T) {
	seen := map[Number]bool{}
	for _, numbers := range []*Numbers{testNumbers, NewNumbers([]byte("other key"))} {
		for _, promotion := range []int64{1, 11, math.MaxUint32} {
			for _, user := range []string{"bob", "Bob", "böb", "bob ", "1bob", strings.Repeat("u", 128)} {
				number := numbers.Of(promotion, user)
				assert.Regexp(t, `^S[0-9A-Z]{21,31}$`, number)
				assert.Equal(t, promotion, number.Promotion())
				seen[number[len(number)-macSize:]] = true
			}
		}
	}
	assert.Len(t, seen, 2*3*6)
}

func TestParseNumberIgnoresCaseAndRefusesTheRest(t *testing.T) {
	number := testNumbers.Of(7, "mei")
	parsed, err := ParseNumber(" " + strings.ToLower(string(number)) + "\n")
	require.NoError(t, err)
	assert.Equal(t, number, parsed)

	mac := string(number[2:])
	for _, text := range []string{"", "S7", "S" + mac, "T7" + mac, "S0" + mac, "S07" + mac, "S+7" + mac, "S4294967296" + mac, "S7" + mac[:9] + "'" + mac[10:]} {
		_, err := ParseNumber(text)
		assert.ErrorIs(t, err, ErrNotFound, text)
	}
}

func FuzzParseNumber(f *testing.F) {
	f.Add(string(testNumbers.Of(7, "mei")))
	f.Fuzz(func(t *testing.T, text string) {
		if number, err := ParseNumber(text); err == nil {
			require.Regexp(t, `^S[1-9][0-9]{0,9}[0-9A-HJKMNP-TV-Z]{20}$`, number)
			require.Positive(t, number.Promotion())
		}
	})
}
