package console

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"
	_ "time/tzdata" // the admin's zone must be known on a machine that has no zone files

	"github.com/labstack/echo/v4"

	"seckill/internal/auth"
	"seckill/internal/clock"
	"seckill/web/look"
)

var (
	//go:embed templates words
	files embed.FS
	//go:embed assets/console.css
	style string
	//go:embed assets/console.js
	script string

	languages = look.MustLoad(files)
	templates = parseTemplates()
)

// parseTemplates returns each page's template, by language and name.
func parseTemplates() map[[2]string]*template.Template {
	parsed := map[[2]string]*template.Template{}
	pages, _ := fs.Glob(files, "templates/*.html") // it fails only on a bad pattern
	for _, l := range languages {
		functions := template.FuncMap{"say": l.Say, "number": l.Number, "price": l.Price, "icon": look.Icon}
		for _, page := range pages {
			parsed[[2]string{l.Tag, path.Base(page)}] = template.Must(
				template.New("frame.html").Funcs(functions).ParseFS(files, "templates/parts/*.html", page))
		}
	}
	return parsed
}

// A visit is one request, with who makes it and how they like to read.
type visit struct {
	echo.Context
	// Key has no power until the visitor has signed in.
	Key      auth.Key
	Language *look.Language
	Zone     *time.Location

	ctx context.Context
}

func (c *console) newVisit(ctx context.Context, e echo.Context) *visit {
	v := &visit{Context: e, ctx: ctx, Zone: time.UTC}
	v.Key, _ = c.Keys.Session(v.cookie(sessionCookie))
	v.Language = languages.Match(v.cookie("seckill_language"), e.Request().Header.Get("Accept-Language"))
	// A form's times are in the zone that the form showed, wherever the browser is by now.
	if zone, err := time.LoadLocation(cmp.Or(v.typed("zone"), v.cookie("seckill_zone"))); err == nil {
		v.Zone = zone
	}
	return v
}

func (v *visit) cookie(name string) string {
	if cookie, err := v.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

func (v *visit) posted() bool { return v.Request().Method == http.MethodPost }

// typed returns a posted value, with the line ends that the API would have been sent.
func (v *visit) typed(name string) string {
	return strings.ReplaceAll(v.Request().PostForm.Get(name), "\r\n", "\n")
}

// goTo redirects to a path under the console's root.
func (v *visit) goTo(path string) error { return v.Redirect(http.StatusSeeOther, root+path) }

// Time spells a time in the admin's zone.
func (v *visit) Time(t clock.Time) string { return v.local(t, time.DateTime) }

func (v *visit) local(t clock.Time, layout string) string {
	if t == 0 {
		return ""
	}
	return t.Std().In(v.Zone).Format(layout)
}

// Manages reports whether the key may change promotions.
func (v *visit) Manages() bool { return v.Key.Require(auth.Manage) == nil }

// Section is the part of the navigation that the page is in.
func (v *visit) Section() string {
	section, _, _ := strings.Cut(strings.TrimPrefix(v.Path()+"/", root+"/"), "/")
	return cmp.Or(section, "promotions")
}

// Done says what the action that led here did.
func (v *visit) Done() string { return v.Language.Phrases["done_"+v.QueryParam("done")] }

// Later is the address of the page of a table that follows a cursor.
func (v *visit) Later(cursor string) string {
	query := v.Request().URL.Query()
	query.Set("after", cursor)
	query.Del("done")
	return "?" + query.Encode()
}

func show[Page any](v *visit, status int, name string, page Page) error {
	var body bytes.Buffer
	err := templates[[2]string{v.Language.Tag, name + ".html"}].Execute(&body, struct {
		*visit
		Page Page
	}{v, page})
	if err != nil {
		return err
	}
	return v.HTMLBlob(status, body.Bytes())
}
