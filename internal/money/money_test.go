package money_test

import (
	"math"
	"math/big"
	"strings"
	"testing"

	json "github.com/goccy/go-json/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/money"
)

var spellings = map[string]money.Amount{
	"19.90": 199_000, "  19.9  ": 199_000, "+19.900000": 199_000, "1.99e1": 199_000, "1990E-2": 199_000,
	"19": 190_000, "19.": 190_000, ".5": 5000, "-.5": -5000, "0": 0, "0.0001": 1, "922337203685477.5807": math.MaxInt64,
}

func TestParseReadsOrdinarySpellings(t *testing.T) {
	for text, want := range spellings {
		got, err := money.Parse(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for why, texts := range map[string][]string{
		"decimal amount": {"", ".", "19,90", "1,000.00", "¥19", "19 90", "１９", "NaN", "0x10", "1_0", "1e999999999", "1.-5"},
		"more decimals":  {"0.00001", "1e-5"},
		"too large":      {"922337203685477.5808", "1e99"},
	} {
		for _, text := range texts {
			_, err := money.Parse(text)
			assert.ErrorContains(t, err, why, text)
		}
	}
}

func TestAJSONNumberNeverPassesThroughAFloat(t *testing.T) {
	var amounts []money.Amount
	require.NoError(t, json.Unmarshal([]byte(`[19.90, "19.90", 900719925474099.3001]`), &amounts))
	assert.Equal(t, []money.Amount{199_000, 199_000, 9_007_199_254_740_993_001}, amounts)
}

func TestEachCurrencyHasItsOwnDecimals(t *testing.T) {
	for _, c := range []struct {
		currency   money.Currency
		amount     money.Amount
		text, flaw string
	}{
		{"CNY", 199_000, "19.90", ""},
		{"CNY", 0, "0.00", ""},
		{"JPY", 1_000_000, "100", ""},
		{"KWD", 12_340, "1.234", ""},
		{"CNY", 199_990, "19.999", "more decimals than the 2 of CNY"},
		{"JPY", 1_005_000, "100.5", "more decimals than the 0 of JPY"},
		{"USD", -100, "-0.01", "negative"},
		{"USD", money.MaxPrice + 1, "10000000000.00", "below 10,000,000,000"},
	} {
		assert.Equal(t, c.text, c.currency.Format(c.amount))
		if err := c.currency.CheckPrice(c.amount); c.flaw == "" {
			assert.NoError(t, err, c.text)
		} else {
			assert.ErrorContains(t, err, c.flaw, c.text)
		}
	}
}

func TestTheLargestOrderHasAnExactTotal(t *testing.T) {
	assert.Equal(t, "99999999999999.0000", money.MaxPrice.Times(10_000).String())
}

func TestACurrencyIsAnISOCodeInAnyCase(t *testing.T) {
	code, err := money.ParseCurrency(" usd ")
	require.NoError(t, err)
	assert.Equal(t, money.Currency("USD"), code)
	for _, text := range []string{"", "RMB", "$", "EURO"} {
		_, err := money.ParseCurrency(text)
		assert.ErrorContains(t, err, "ISO 4217", text)
	}
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		amount, err := money.Parse(text)
		if err != nil {
			return
		}
		exact, ok := new(big.Rat).SetString(strings.TrimSpace(text))
		require.True(t, ok)
		require.Zero(t, exact.Cmp(big.NewRat(int64(amount), 10_000)), "read as %s", amount)
		for _, currency := range []money.Currency{"JPY", "CNY", "KWD"} {
			again, err := money.Parse(currency.Format(amount))
			require.NoError(t, err)
			require.Equal(t, amount, again)
		}
	})
}
