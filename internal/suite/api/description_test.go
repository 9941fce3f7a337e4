package api_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

// description is openapi.yaml with every object closed, so that a field which it lacks is
// an error here. The published one stays open, so that clients outlive a new field.
var description = rig.Lasting(func(tb testing.TB) routers.Router {
	doc, err := openapi3.NewLoader().LoadFromFile(filepath.Join(rig.Root(tb), "web", "api", "openapi.yaml"))
	require.NoError(tb, err)
	for _, named := range doc.Components.Schemas {
		schema := named.Value
		for _, part := range schema.AllOf {
			schema.Properties = merged(schema.Properties, part.Value.Properties)
			schema.Required = append(schema.Required, part.Value.Required...)
		}
		schema.AllOf, schema.AdditionalProperties.Has = nil, new(false)
	}
	// Checked as text: the library's own reader would stop at the byte order mark.
	openapi3filter.RegisterBodyDecoder("text/csv", openapi3filter.PlainBodyDecoder)
	router, err := gorillamux.NewRouter(doc)
	require.NoError(tb, err)
	return router
})

func merged(first, second openapi3.Schemas) openapi3.Schemas {
	all := openapi3.Schemas{}
	maps.Copy(all, first)
	maps.Copy(all, second)
	return all
}

func holdToDescription(tb testing.TB, sent *http.Request, body string, answer shoptest.Answer) {
	call := sent.Method + " " + sent.URL.RequestURI()
	route, parameters, err := description(tb).FindRoute(sent)
	if err != nil {
		if strings.HasPrefix(sent.URL.Path, "/api/") && sent.Method != http.MethodOptions {
			assert.Contains(tb, []string{"not_found", "method_not_allowed"}, answer.Code, "%s is not described", call)
		}
		return
	}
	input := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: sent, PathParams: parameters, Route: route},
		Status:                 answer.Status, Header: answer.Header, Options: &openapi3filter.Options{IncludeResponseStatus: true},
	}
	if !assert.NoError(tb, openapi3filter.ValidateResponse(tb.Context(), input.SetBodyBytes(answer.Body)), "%s gave %s", call, answer) {
		return
	}
	if answer.Code != "" {
		assert.Contains(tb, *route.Operation.Responses.Status(answer.Status).Value.Description, "`"+answer.Code+"`", call)
	} else {
		holdAcceptedInput(tb, route.Operation, sent, body)
	}
	if route.Operation.Security == nil || len(*route.Operation.Security) > 0 {
		assert.Equal(tb, "no-store", answer.Header.Get("Cache-Control"), "%s is for one caller only", call)
	}
}

// holdAcceptedInput looks at names only, since the API takes more spellings than it advertises.
func holdAcceptedInput(tb testing.TB, operation *openapi3.Operation, sent *http.Request, body string) {
	for name := range sent.URL.Query() {
		assert.NotNil(tb, operation.Parameters.GetByInAndName("query", name), "%s takes %s", operation.OperationID, name)
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(body), &fields) // A body with a byte order mark goes unchecked.
	for name := range fields {
		if assert.NotNil(tb, operation.RequestBody, "%s takes a body", operation.OperationID) {
			assert.Contains(tb, operation.RequestBody.Value.Content.Get("application/json").Schema.Value.Properties, name)
		}
	}
}

func TestNodeServesItsDescriptionAndProbes(t *testing.T) {
	shop := sharedShop(t)
	served, err := openapi3.NewLoader().LoadFromData(shop.Call(shoptest.Request{Path: "/openapi.yaml"}).Is(200).Body)
	require.NoError(t, err)

	for _, probe := range []string{"/healthz", "/readyz", "/metrics"} {
		assert.NotNil(t, served.Paths.Find(probe), probe)
		shop.Call(shoptest.Request{Path: probe, Bearer: shoptest.ReadKey}).Is(200)
	}
	shop.Call(shoptest.Request{Path: "/metrics"}).IsProblem(401, "unauthorized")
	shop.Call(shoptest.Request{Path: "/api/v1/nothing"}).IsProblem(404, "not_found")
	shop.Call(shoptest.Request{Path: "/api/v1/promotions/1/grab"}).IsProblem(405, "method_not_allowed")
}
