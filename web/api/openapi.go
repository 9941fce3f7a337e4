package api

import (
	_ "embed"
	"net/http"

	"github.com/labstack/echo/v4"
)

//go:embed openapi.yaml
var description []byte

// Describe answers with the OpenAPI description of every route.
func Describe(c echo.Context) error {
	return c.Blob(http.StatusOK, "application/yaml", description)
}
