package api

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/problem"
	"seckill/web/access"
	"seckill/web/reply"
)

func described(t *testing.T) *openapi3.T {
	doc, err := openapi3.NewLoader().LoadFromData(description)
	require.NoError(t, err)
	require.NoError(t, doc.Validate(t.Context()))
	return doc
}

// declared reads the constants of a string type from its source, since Go cannot list them.
func declared(t *testing.T, file, typeName string) (values []string) {
	source, err := os.ReadFile("../../" + file)
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(`\w+ +`+typeName+` = "(.+)"`).FindAllSubmatch(source, -1) {
		values = append(values, string(match[1]))
	}
	require.NotEmpty(t, values)
	return values
}

func TestDescriptionHasExactlyTheRoutes(t *testing.T) {
	e := echo.New()
	Public(t.Context(), e, &access.Services{}, func(next echo.HandlerFunc) echo.HandlerFunc { return next })
	Admin(e, &access.Services{})
	spell := strings.NewReplacer(":id", "{id}", ":number", "{order_number}")
	var served, listed []string
	for _, route := range e.Routes() {
		served = append(served, route.Method+" "+spell.Replace(route.Path))
	}
	for path, item := range described(t).Paths.Map() {
		for method := range item.Operations() {
			if strings.HasPrefix(path, Prefix) {
				listed = append(listed, method+" "+path)
			}
		}
	}
	assert.ElementsMatch(t, served, listed)
}

func TestDescriptionHasExactlyTheCodesStatusesAndEvents(t *testing.T) {
	schemas := described(t).Components.Schemas
	enum := func(schema, property string) []any { return schemas[schema].Value.Properties[property].Value.Enum }

	assert.ElementsMatch(t, declared(t, "internal/problem/problem.go", "Code"), enum("Problem", "code"))
	assert.ElementsMatch(t, declared(t, "activity/promotion.go", "Status"), enum("Offer", "status"))
	assert.ElementsMatch(t, declared(t, "order/order.go", "Status"), enum("Order", "status"))
	assert.ElementsMatch(t, declared(t, "order/payment.go", "PaymentStatus"), enum("Payment", "status"))
	assert.ElementsMatch(t, declared(t, "order/feed.go", "EventType"), enum("Event", "type"))
}

func TestEveryCodeIsExplainedWithItsStatus(t *testing.T) {
	manual, err := os.ReadFile("../../docs/api.md")
	require.NoError(t, err)
	for _, code := range declared(t, "internal/problem/problem.go", "Code") {
		explained := fmt.Sprintf("- %d `%s`: ", reply.Status(problem.Code(code)), code)
		assert.Regexp(t, explained, string(description))
		assert.Regexp(t, fmt.Sprintf("\\| %d \\|[^|]*`%s`", reply.Status(problem.Code(code)), code), string(manual))
	}
}
