package look

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/BurntSushi/toml"
	"github.com/bojanz/currency"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"seckill/internal/money"
)

// The first is for a reader who asks for none of them.
var (
	tags    = []language.Tag{language.English, language.SimplifiedChinese}
	matcher = language.NewMatcher(tags)
)

// A Language is one package's wording in one language.
type Language struct {
	Tag string
	// Phrases are the messages by id, with their {{.Blanks}} still open.
	Phrases map[string]string

	localizer *i18n.Localizer
	numbers   *message.Printer
	prices    *currency.Formatter
}

// Languages are all of a package's wordings, English first.
type Languages []*Language

// MustLoad reads words/TAG.toml for each language. It is for embedded files, and panics on a bad one.
func MustLoad(files fs.FS) Languages {
	bundle := i18n.NewBundle(tags[0])
	bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	var all Languages
	for _, tag := range tags {
		file, err := bundle.LoadMessageFileFS(files, fmt.Sprintf("words/%s.toml", tag))
		if err != nil {
			panic(err)
		}
		l := &Language{
			Tag: tag.String(), Phrases: map[string]string{}, localizer: i18n.NewLocalizer(bundle, tag.String()),
			numbers: message.NewPrinter(tag), prices: currency.NewFormatter(currency.NewLocale(tag.String())),
		}
		for _, phrase := range file.Messages {
			l.Phrases[phrase.ID] = phrase.Other
		}
		all = append(all, l)
	}
	return all
}

// Match returns the language that best fits the first wish that any fits. A wish is a tag
// or an Accept-Language header.
func (all Languages) Match(wishes ...string) *Language {
	_, i := language.MatchStrings(matcher, wishes...)
	return all[i]
}

// Say returns a message. Its blanks are given as name, value, name, value.
func (l *Language) Say(id string, blanks ...string) (string, error) {
	values := map[string]string{}
	for pair := range slices.Chunk(blanks, 2) {
		values[pair[0]] = pair[1]
	}
	return l.localizer.Localize(&i18n.LocalizeConfig{MessageID: id, TemplateData: values})
}

// Number spells a count with its thousands apart.
func (l *Language) Number(n int64) string { return l.numbers.Sprint(n) }

// Price spells an amount with its currency's sign. A currency that plain SQL made up keeps its code.
func (l *Language) Price(c money.Currency, amount money.Amount) string {
	exact, err := currency.NewAmount(c.Format(amount), string(c))
	if err != nil {
		return c.Format(amount) + " " + string(c)
	}
	return l.prices.Format(exact)
}
