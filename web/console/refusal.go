package console

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"seckill/internal/clock"
	"seckill/internal/problem"
)

// figures are the parts of a refusal that vary: numbers, times, order numbers and codes such as USD.
var figures = regexp.MustCompile(`\b(\d[\d:.,TZ-]*[\dZ]|\d|S\d[0-9A-Z]+|[A-Z]{3})\b`)

// explain puts a whole refusal into the admin's language.
func (v *visit) explain(refusal *problem.Error) string {
	if label, ok := v.Language.Phrases["field_"+refusal.Field]; ok {
		return label + ": " + v.reword(strings.TrimPrefix(refusal.Detail, refusal.Field+" "))
	}
	return v.reword(refusal.Detail)
}

// reword looks a refusal up by its English words, with a # for each figure. The rules say
// what is wrong, and the console only translates: one that it has no words for stays as it is.
// A test holds the translations against the rules' source.
func (v *visit) reword(detail string) string {
	var blanks []string
	id := figures.ReplaceAllStringFunc(detail, func(figure string) string {
		if t, err := clock.Parse(figure); err == nil {
			figure = v.Time(t)
		}
		blanks = append(blanks, fmt.Sprintf("%c", 'A'+len(blanks)/2), figure)
		return "#"
	})
	if said, _ := v.Language.Say("refusal."+id, blanks...); said != "" {
		return said
	}
	first, size := utf8.DecodeRuneInString(detail)
	return string(unicode.ToUpper(first)) + detail[size:] + "."
}
