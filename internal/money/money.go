// Package money keeps amounts exact: they are never floating-point numbers, and
// never rounded.
package money

import (
	"bytes"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
	"github.com/goccy/go-json/jsontext"
	"github.com/shopspring/decimal"

	"seckill/internal/input"
)

// An Amount counts ten-thousandths, the finest step of any ISO 4217 currency.
type Amount int64

const (
	decimals = 4
	one      = 10_000

	// MaxPrice is the most that a unit can cost. Ten thousand of them still fit an Amount.
	MaxPrice Amount = 10_000_000_000*one - 1
)

// The exponent is short because the decimal library would otherwise expand 1e999999999.
var spelling = regexp.MustCompile(`^[+-]?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})([eE][+-]?\d{1,2})?$`)

// Parse reads a decimal amount such as 19.90.
func Parse(text string) (Amount, error) {
	text = strings.TrimSpace(text)
	if !spelling.MatchString(text) {
		return 0, errors.New("must be a decimal amount such as 19.90, with a point and no comma or currency sign")
	}
	value, err := decimal.NewFromString(text)
	if err != nil {
		return 0, err
	}
	switch value = value.Shift(decimals); {
	case !value.IsInteger():
		return 0, errors.New("has more decimals than any currency")
	case !value.BigInt().IsInt64():
		return 0, errors.New("is too large")
	}
	return Amount(value.IntPart()), nil
}

// Times is the total for a quantity.
func (a Amount) Times(quantity int64) Amount { return a * Amount(quantity) }

// String spells the amount with all four decimals.
func (a Amount) String() string {
	sign, size := "", uint64(a)
	if a < 0 {
		sign, size = "-", -size
	}
	return sign + strconv.FormatUint(size/one, 10) + "." + strconv.FormatUint(one+size%one, 10)[1:]
}

// AppendText spells the amount for JSON, where its currency is not at hand.
func (a Amount) AppendText(text []byte) ([]byte, error) { return append(text, a.String()...), nil }

// UnmarshalJSONFrom accepts a string or a number.
func (a *Amount) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	return input.Scalar(decoder, a, Parse)
}

// Value writes the amount to a DECIMAL column.
func (a Amount) Value() (driver.Value, error) { return a.String(), nil }

// Scan reads a DECIMAL column of four decimals, whose digits are the amount.
func (a *Amount) Scan(column any) error {
	text, _ := column.([]byte)
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	count, err := strconv.ParseInt(string(whole)+string(fraction), 10, 64)
	if err != nil || len(fraction) != decimals {
		return fmt.Errorf("%q is not a DECIMAL with %d decimals", text, decimals)
	}
	*a = Amount(count)
	return nil
}

// A Currency is an ISO 4217 code.
type Currency string

// ParseCurrency reads a code in any letter case.
func ParseCurrency(text string) (Currency, error) {
	code := Currency(strings.ToUpper(strings.TrimSpace(text)))
	return code, code.Check()
}

// Check reports a code that ISO 4217 does not list.
func (c Currency) Check() error {
	if c == "" || !currency.IsValid(string(c)) {
		return errors.New("must be an ISO 4217 code such as CNY or USD")
	}
	return nil
}

// UnmarshalText reads a code from JSON or a setting.
func (c *Currency) UnmarshalText(text []byte) (err error) {
	*c, err = ParseCurrency(string(text))
	return err
}

// CheckPrice reports an amount that nobody could pay for a unit in this currency.
func (c Currency) CheckPrice(price Amount) error {
	digits := c.digits()
	switch _, fraction, _ := strings.Cut(c.Format(price), "."); {
	case price < 0:
		return errors.New("must not be negative")
	case price > MaxPrice:
		return errors.New("must be below 10,000,000,000")
	case len(fraction) > digits:
		return fmt.Errorf("has more decimals than the %d of %s", digits, c)
	}
	return nil
}

// Format spells an amount with the currency's own decimals, and more only where
// leaving them out would round it.
func (c Currency) Format(amount Amount) string {
	text := amount.String()
	keep := max(len(text)-decimals+c.digits(), len(strings.TrimRight(text, "0")))
	return strings.TrimSuffix(text[:keep], ".")
}

func (c Currency) digits() int {
	digits, _ := currency.GetDigits(string(c))
	return int(digits)
}
