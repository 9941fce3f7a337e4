package reply

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"reflect"
	"regexp"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"
	"github.com/labstack/echo/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"seckill/internal/money"
	"seckill/internal/problem"
)

// MaxBody is the largest request body, in bytes.
const MaxBody = 64 << 10

// ErrTooLarge refuses a body over MaxBody.
var ErrTooLarge = problem.New(problem.TooLarge, "the body is over the limit of 64 KiB")

// Body reads a JSON body, whatever content type it was sent as. An empty one leaves the
// value as it is, and an unknown field is refused.
func Body[Value any](c echo.Context, into *Value) error {
	request := c.Request()
	switch {
	case request.ContentLength == 0:
		return nil
	case request.ContentLength > MaxBody:
		return ErrTooLarge
	}
	limited := http.MaxBytesReader(c.Response().Writer, request.Body, MaxBody)
	body, err := io.ReadAll(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return ErrTooLarge
	}
	if err != nil {
		return problem.New(problem.Malformed, "the body did not arrive whole")
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	if err := json.Unmarshal(body, into, json.RejectUnknownMembers(true)); err != nil {
		return explainJSON(body, err)
	}
	return nil
}

func explainJSON(body []byte, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return explainSyntax(body, syntax)
	}
	meaning, ok := errors.AsType[*json.SemanticError](err)
	if !ok || meaning.JSONPointer == "" {
		return problem.New(problem.Invalid, "the body must be a JSON object")
	}
	field := meaning.JSONPointer.LastToken()
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return problem.Bad(field, "is not a field of this request")
	case meaning.GoType != nil && meaning.GoType.Kind() == reflect.Bool:
		return problem.Bad(field, "must be true or false")
	case meaning.Err == nil || meaning.JSONKind != '"' && meaning.GoType == reflect.TypeFor[money.Currency]():
		return problem.Bad(field, "must be a string")
	}
	return problem.Bad(field, "%v", meaning.Err)
}

var commaInNumber = regexp.MustCompile(`^\d,\d`)

func explainSyntax(body []byte, syntax *jsontext.SyntacticError) error {
	field, read := lastField(body)
	switch {
	case errors.Is(syntax, jsontext.ErrDuplicateName):
		return problem.Bad(syntax.JSONPointer.LastToken(), "is given twice")
	case field == "":
		return problem.New(problem.Invalid, "the body is not valid JSON, at byte %d: %v", syntax.ByteOffset, syntax.Err)
	case commaInNumber.Match(body[read-1:]):
		return problem.Bad(field, "must be written without a comma, as in 1000 or 19.90")
	case syntax.JSONPointer == "":
		return problem.Bad(field, "is followed by something that is not valid JSON, at byte %d: %v", syntax.ByteOffset, syntax.Err)
	}
	return problem.Bad(field, "is not valid JSON, at byte %d: %v", syntax.ByteOffset, syntax.Err)
}

// lastField is the field at which a body stops being JSON, and how many bytes are sound.
// The decoder's error names none for 19,90, where the value 19 has ended well.
func lastField(body []byte) (field string, read int64) {
	decoder := jsontext.NewDecoder(bytes.NewReader(body))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return "", 0
	}
	for decoder.StackDepth() > 0 {
		if _, err := decoder.ReadToken(); err != nil {
			break
		}
		field, read = decoder.StackPointer().LastToken(), decoder.InputOffset()
	}
	return field, read
}
