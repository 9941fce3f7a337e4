package shop

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"path"
	"strings"
	"sync"

	"github.com/tdewolff/minify/v2"
	"github.com/tdewolff/minify/v2/css"
	"github.com/tdewolff/minify/v2/js"

	"seckill/activity"
	"seckill/internal/clock"
	"seckill/internal/money"
	"seckill/web/look"
)

//go:embed assets templates words
var files embed.FS

var languages = look.MustLoad(files)

// A Site is what a page needs to know of the installation.
type Site struct {
	// API is the origin of the API. Empty is the page's own.
	API      string `json:"api"`
	LoginURL string `json:"login"`
	Guests   bool   `json:"guests"`
}

// goods is all that a page says of a promotion. Nothing in it changes with a win.
type goods struct {
	ID, MaxQuantity                         int64
	Name, Description, ImageURL, ProductURL string
	Price, Original                         money.Amount
	Currency                                money.Currency
	Start, End                              clock.Time
}

func goodsOf(p *activity.Promotion) goods {
	g := goods{
		ID: p.ID, MaxQuantity: p.MaxQuantity, Name: p.Name(), Description: p.Description, ImageURL: p.ImageURL,
		ProductURL: p.ProductURL, Price: p.Price, Currency: p.Currency, Start: p.Start, End: p.End,
	}
	if p.OriginalPrice != nil {
		g.Original = *p.OriginalPrice
	}
	return g
}

// SalePage returns a promotion's page: one file that needs nothing but the API and its picture.
func (s Site) SalePage(p *activity.Promotion) ([]byte, error) { return s.sale(goodsOf(p)) }

func (s Site) sale(g goods) ([]byte, error) {
	return render(saleKind(), scriptData{Site: s, ID: g.ID}, g)
}

// scriptData is what a page hands to its script.
type scriptData struct {
	Site
	ID int64 `json:"id,omitzero"`
	// Listing is the API's path to the promotions that a list shows.
	Listing string                       `json:"listing,omitzero"`
	Words   map[string]map[string]string `json:"words"`
}

// A kind of page has its style and script inside it, so that a shopper's visit is one request.
type kind struct {
	template      *template.Template
	style, script string
}

var (
	saleKind   = newKind("sale", "shop.css", "common.js", "view.js", "sale.js")
	listKind   = newKind("list", "shop.css", "list.css", "common.js", "list.js")
	noticeKind = newKind("notice", "common.js", "list.js")
)

func newKind(name string, assets ...string) func() kind {
	return sync.OnceValue(func() kind {
		joined := map[string]string{".css": look.Style}
		for _, asset := range assets {
			joined[path.Ext(asset)] += string(must(fs.ReadFile(files, "assets/"+asset)))
		}
		minifier := minify.New()
		minifier.AddFunc("text/css", css.Minify)
		minifier.Add("text/javascript", &js.Minifier{Version: 2020})
		functions := template.FuncMap{"say": languages[0].Say, "price": languages[0].Price, "icon": look.Icon}
		return kind{
			template: must(template.New("frame.html").Funcs(functions).ParseFS(files, "templates/frame.html", "templates/"+name+".html")),
			style:    must(minifier.String("text/css", joined[".css"])),
			script:   must(minifier.String("text/javascript", "(()=>{'use strict';"+joined[".js"]+"})()")),
		}
	})
}

// must is for what only a fault in an embedded file can fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func render[Content any](k kind, data scriptData, content Content) ([]byte, error) {
	data.Words = map[string]map[string]string{}
	for _, language := range languages {
		words := maps.Clone(language.Phrases)
		maps.DeleteFunc(words, func(id, _ string) bool { return data.ID != 0 && strings.HasPrefix(id, "list.") })
		data.Words[language.Tag] = words
	}
	// The policy is in the page, so that it holds on a CDN too.
	policy := fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src * data:; connect-src 'self' %s; base-uri 'none'",
		source(k.style), source(k.script), data.API)
	var page bytes.Buffer
	err := k.template.Execute(&page, struct {
		Policy  string
		Style   template.CSS
		Script  template.JS
		Data    scriptData
		Content Content
	}{policy, template.CSS(k.style), template.JS(k.script), data, content})
	return page.Bytes(), err
}

// source names inline text in a content security policy.
func source(text string) string {
	digest := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
}
