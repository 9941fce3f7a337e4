package console

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/problem"
)

// notInTheConsole are the refusals that no form or button can cause.
var notInTheConsole = []string{
	"must be a string or a number",
	"must be at most # bytes",
	"must be #",
	"must be one of #",
	"must be one of #; a queued order is found by its number",
	"must be the next_cursor of an earlier answer",
	"the request's headers are over the limit of # KiB, of which a token may take #",
	"the route does not take this method",
	"send a valid key as Authorization: Bearer #",
}

// filledIn are the refusals that reach the console with more than figures added to them.
var filledIn = map[string][]string{
	"the # key may not do this":                   {"the read key may not do this", "the payment key may not do this"},
	"was used for promotion #, with another body": {"Idempotency-Key was used for promotion #, with another body"},
	"the order is #, so there is no payment to refund": {
		"the order is created, so there is no payment to refund", "the order is cancelled, so there is no payment to refund",
		"the order is expired, so there is no payment to refund", "the order is failed, so there is no payment to refund",
	},
}

// A translation is found by the English words, which are in other packages. This fails when a
// refusal is added or reworded there, until words/zh-Hans.toml follows.
func TestEveryRefusalInTheSourceHasItsTranslation(t *testing.T) {
	written := map[string]bool{}
	for _, pattern := range []string{
		"activity/*.go", "activity/*/*.go", "order/*.go", "order/checkout/*.go", "internal/auth/keys.go",
		"internal/input/*.go", "internal/money/*.go", "web/console/*.go", "web/reply/problem.go",
	} {
		for _, refusal := range refusalsIn(t, pattern) {
			written[refusal] = filledIn[refusal] == nil
			for _, filled := range filledIn[refusal] {
				written[filled] = true
			}
		}
	}
	for _, refusal := range notInTheConsole {
		delete(written, refusal)
	}
	chinese := languages.Match("zh").Phrases
	for refusal, shown := range written {
		assert.False(t, shown && chinese["refusal."+refusal] == "", "%q has no translation", refusal)
	}
	for id := range chinese {
		if refusal, ok := strings.CutPrefix(id, "refusal."); ok {
			assert.True(t, written[refusal], "%q is translated, but nothing says it", refusal)
		}
	}
}

var (
	verbs = regexp.MustCompile(`%[a-z]`)
	// predicate starts a refusal that is given its field elsewhere.
	predicate = regexp.MustCompile(`^(must|cannot|has|is|does) `)
)

// refusalsIn returns the refusals in some files of the module, with a # for each figure.
func refusalsIn(t *testing.T, pattern string) (refusals []string) {
	t.Helper()
	paths, err := filepath.Glob("../../" + pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths, pattern)
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if text := refusalAt(node); strings.Contains(text, " ") {
				refusals = append(refusals, figures.ReplaceAllString(verbs.ReplaceAllString(text, "#"), "#"))
			}
		}
	}
	return refusals
}

// refusalAt returns the words of a predicate, or of a call that makes a problem.
func refusalAt(node ast.Node) string {
	if text := literal(node); predicate.MatchString(text) {
		return text
	}
	if call, ok := node.(*ast.CallExpr); ok {
		if at, ok := map[string]int{"problem.New": 1, "problem.Bad": 1, "problem.About": 2}[types.ExprString(call.Fun)]; ok {
			return literal(call.Args[at])
		}
	}
	return ""
}

func literal(node ast.Node) (text string) {
	if quoted, ok := node.(*ast.BasicLit); ok {
		text, _ = strconv.Unquote(quoted.Value) // a number has no text
	}
	return text
}

func TestRefusalKeepsItsFiguresInTranslation(t *testing.T) {
	v := &visit{Language: languages.Match("zh-CN,en;q=0.5"), Zone: time.FixedZone("", 8*60*60)}
	for detail, said := range map[string]string{
		"must be from 1 to 10000000":                                              "须在 1 到 10000000 之间。",
		"must be below 10,000,000,000":                                            "须小于 10,000,000,000。",
		"must be an ISO 4217 code such as CNY or USD":                             "请填写 ISO 4217 货币代码，如 CNY 或 USD。",
		"the order expired at 2027-03-01T12:15:00.25Z":                            "订单已于 2027-03-01 20:15:00 超时。",
		"the payment paid order S10123456789ABCDEFGHJK: refund the order instead": "该款项已用于订单 S10123456789ABCDEFGHJK，请对订单登记退款。",
		"a refusal that has no translation, about 3 units":                        "A refusal that has no translation, about 3 units.",
	} {
		assert.Equal(t, said, v.explain(&problem.Error{Detail: detail}))
	}
}
