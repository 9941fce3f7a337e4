// Package look is what the shoppers' pages and the console have in common: their base
// style, their icon, and the way that they are put into English and Simplified Chinese.
package look

import (
	_ "embed"
	"encoding/base64"
	"html/template"
)

// SaleRoute names the route of a sale's page, on the listener that has it.
const SaleRoute = "sale"

// Style is the CSS that each page's own builds on.
//
//go:embed base.css
var Style string

//go:embed icon.svg
var icon []byte

// Icon is the icon as a data URL, which costs no request.
func Icon() template.URL {
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(icon))
}
