package console

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"

	"seckill/internal/problem"
	"seckill/web/reply"
)

// A kind says which control a field has.
type kind string

const (
	line      kind = "line"
	paragraph kind = "paragraph"
	whole     kind = "numeric"
	amount    kind = "decimal"
	link      kind = "url"
	moment    kind = "moment"
	tick      kind = "tick"
	secret    kind = "secret"
)

// momentLayout is that of a datetime-local control, which leaves out seconds that are zero.
const momentLayout = "2006-01-02T15:04:05"

// A field has the name that it has in the API, so that a refusal finds its way to it.
type field struct {
	Name     string
	Kind     kind
	Required bool
	// Was is the value with which the form was first shown, if that came from a store.
	Value, Was string
	Mistake    string
}

// A form keeps what was typed, and what is wrong with it.
type form struct {
	Fields []*field
	// Mistake is one that belongs to no field.
	Mistake string
}

func newForm(fields ...*field) *form { return &form{Fields: fields} }

// Field returns the named field, or nil.
func (f *form) Field(name string) *field {
	if i := slices.IndexFunc(f.Fields, func(f *field) bool { return f.Name == name }); i >= 0 {
		return f.Fields[i]
	}
	return nil
}

// errMarked means that the form's fields already say what is wrong.
var errMarked = errors.New("the form has mistakes")

// decode takes in the posted form. It hands each field that was changed to the API's own
// decoder, so both take the same spellings, and a field that was left alone is not sent.
func decode[Body any](v *visit, f *form, into *Body) (err error) {
	for _, field := range f.Fields {
		field.Value, field.Was = v.typed(field.Name), v.typed("was."+field.Name)
		value, mistake := field.spell(field.Value, v.Zone)
		if was, _ := field.spell(field.Was, v.Zone); mistake == nil && value != was {
			member := jsontext.Value("{" + strconv.Quote(field.Name) + ":" + value + "}")
			mistake = json.Unmarshal(member, into, json.RejectUnknownMembers(true))
		}
		if meaning, ok := errors.AsType[*json.SemanticError](mistake); ok && meaning.Err != nil {
			mistake = meaning.Err
		}
		if mistake != nil {
			field.Mistake, err = v.reword(mistake.Error()), errMarked
		}
	}
	return err
}

// spell returns a value as JSON. An empty one is null.
func (f *field) spell(text string, zone *time.Location) (string, error) {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return "null", nil
	case f.Kind == moment:
		if len(text) == len(momentLayout)-len(":05") {
			text += ":00"
		}
		t, err := time.ParseInLocation(momentLayout, text, zone)
		if err != nil {
			return "", errors.New("must be a date and a time")
		}
		if !strings.HasPrefix(text, t.Format(momentLayout)) {
			return "", errors.New("does not exist in your time zone, because the clocks go forward then")
		}
		text = t.Format(time.RFC3339Nano)
	}
	quoted, err := jsontext.AppendQuote(nil, text)
	if err != nil {
		return "", errors.New("must be UTF-8")
	}
	return string(quoted), nil
}

// refuse puts an error beside its field, or else above the form, and returns its status.
func (c *console) refuse(v *visit, f *form, err error) int {
	if errors.Is(err, errMarked) {
		return reply.Status(problem.Invalid)
	}
	refusal := c.errors.Explain(v, err)
	if field := f.Field(refusal.Field); field != nil {
		field.Mistake = v.reword(strings.TrimPrefix(refusal.Detail, refusal.Field+" "))
	} else {
		f.Mistake = v.explain(refusal)
	}
	if refusal.Code == problem.Unauthorized {
		return http.StatusForbidden // a 401 would have to name a scheme of HTTP's own
	}
	return reply.Status(refusal.Code)
}
