// Package input reads values as people and their programs spell them.
//
// An error from here completes a sentence that starts with the field's name.
package input

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"
)

// An Optional tells a field that was left out from one that was sent.
type Optional[T any] struct {
	Set   bool
	Value T
}

// Given returns an Optional that was sent.
func Given[T any](value T) Optional[T] { return Optional[T]{Set: true, Value: value} }

// UnmarshalJSONFrom reads the field.
func (o *Optional[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	o.Set = true
	return json.UnmarshalDecode(decoder, &o.Value)
}

// MarshalJSONTo writes the field's value.
func (o Optional[T]) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, o.Value)
}

// Scalar reads a JSON string or number through parse. A null is the zero value.
func Scalar[T any](decoder *jsontext.Decoder, into *T, parse func(string) (T, error)) error {
	kind := decoder.PeekKind()
	if kind != '"' && kind != '0' && kind != 'n' {
		if err := decoder.SkipValue(); err != nil {
			return err
		}
		return errors.New("must be a string or a number")
	}
	token, err := decoder.ReadToken()
	if err != nil || kind == 'n' {
		return err
	}
	*into, err = parse(token.String())
	return err
}

// A Whole is a whole number, sent as 100, 100.0 or "100".
type Whole int64

// One or two zeros only: 1.000 is a thousand in much of the world.
var zeroFraction = regexp.MustCompile(`\.00?$`)

// ParseWhole reads a whole number.
func ParseWhole(text string) (Whole, error) {
	number, err := strconv.ParseInt(zeroFraction.ReplaceAllString(strings.TrimSpace(text), ""), 10, 64)
	if err != nil {
		return 0, errors.New("must be a whole number in plain digits")
	}
	return Whole(number), nil
}

// UnmarshalJSONFrom accepts a string or a number.
func (w *Whole) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	return Scalar(decoder, w, ParseWhole)
}

// A Name is another system's id for something, sent as a string or a number.
// Space around it is dropped.
type Name string

// UnmarshalJSONFrom accepts a string or a number.
func (n *Name) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	return Scalar(decoder, n, func(text string) (Name, error) { return Name(strings.TrimSpace(text)), nil })
}

// CheckLine reports text that is not one line of at most limit characters.
func CheckLine(text string, limit int) error {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return errors.New("must be one line, without control characters")
	}
	return CheckText(text, limit)
}

// CheckText reports text that is not UTF-8 or has more than limit characters.
func CheckText(text string, limit int) error {
	switch {
	case !utf8.ValidString(text):
		return errors.New("must be UTF-8")
	case utf8.RuneCountInString(text) > limit:
		return fmt.Errorf("must be at most %d characters", limit)
	}
	return nil
}

// CheckURL reports text that is neither empty nor a web address.
func CheckURL(text string) error {
	if text == "" {
		return nil
	}
	if address, err := url.Parse(text); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return errors.New("must be a full URL that starts with https:// or http://")
	}
	return nil
}

// CheckRange reports a number outside least to most.
func CheckRange(number, least, most int64) error {
	if number < least || number > most {
		return fmt.Errorf("must be from %d to %d", least, most)
	}
	return nil
}
