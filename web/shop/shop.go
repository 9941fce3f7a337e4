// Package shop serves the shoppers' pages.
//
// A page is the same bytes for everyone, and is made from the node's catalogue alone. What
// depends on the shopper or the moment, their language too, is filled in by its script.
package shop

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/maypok86/otter/v2"

	"seckill/activity"
	"seckill/internal/auth"
	"seckill/internal/input"
	"seckill/web/look"
	"seckill/web/reply"
)

// listSize is how many sales one page of the list shows.
const listSize = 12

type shop struct {
	catalog *activity.Catalog
	sales   shelf[goods]
	lists   shelf[list]
	// recent spares a crowd the catalogue's sorting. Its key is the cursor.
	recent     *otter.Cache[string, *static]
	gone, busy *static
}

// A list is one page of the sales on offer. It has an array, so that it can be a key.
type list struct {
	sales [listSize]goods
	count int
	Next  string
}

func (l list) Shown() []goods { return l.sales[:l.count] }

// Mount adds the pages. With guests, anybody on this machine can sign in.
func Mount(e *echo.Echo, catalog *activity.Catalog, loginURL string, guests *auth.Trust) {
	site := Site{LoginURL: loginURL, Guests: guests != nil}
	s := &shop{
		catalog: catalog,
		sales:   newShelf(1024, "public, max-age=60", site.sale),
		lists:   newShelf(128, "public, max-age=5", site.list),
		recent: otter.Must(&otter.Options[string, *static]{
			MaximumSize: 128, ExpiryCalculator: otter.ExpiryWriting[string, *static](time.Second),
		}),
		gone: site.notice(http.StatusNotFound, "gone"), busy: site.notice(http.StatusServiceUnavailable, "list.busy"),
	}
	read := []string{http.MethodGet, http.MethodHead}
	e.Match(read, "/", s.serve(s.list))
	e.Match(read, "/p/:id", s.serve(s.sale))[0].Name = look.SaleRoute
	e.Match(read, "/p/:id/", s.serve(s.sale))
	if guests != nil {
		e.POST("/guest", admitGuests(guests))
	}
}

func (s *shop) serve(find func(echo.Context) (*static, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		page, err := find(c)
		switch {
		case errors.Is(err, activity.ErrNotFound), errors.Is(err, input.ErrCursor):
			page = s.gone
		case err != nil:
			page = s.busy
			c.Response().Header().Set("Retry-After", "1")
		}
		return page.send(c)
	}
}

func (s *shop) sale(c echo.Context) (*static, error) {
	id, err := reply.PromotionID(c)
	if err != nil {
		return nil, err
	}
	p, err := s.catalog.Shown(id)
	if err != nil {
		return nil, err
	}
	return s.sales.get(goodsOf(p))
}

func (s *shop) list(c echo.Context) (*static, error) {
	return s.recent.Get(context.Background(), c.QueryParam("after"), otter.LoaderFunc[string, *static](s.findList))
}

func (s *shop) findList(_ context.Context, after string) (*static, error) {
	promotions, next, err := s.catalog.OnOffer(input.Page{After: after, Limit: listSize})
	if err != nil {
		return nil, err
	}
	l := list{count: len(promotions), Next: next}
	for i, p := range promotions {
		l.sales[i] = goodsOf(p)
	}
	return s.lists.get(l)
}

func (s Site) list(l list) ([]byte, error) {
	data := scriptData{Site: s}
	if l.count > 0 {
		data.Listing = fmt.Sprintf("/promotions?limit=%d&after=%d", listSize, l.sales[0].ID+1)
	}
	return render(listKind(), data, l)
}

func (s Site) notice(status int, phrase string) *static {
	return must(newStatic(status, must(render(noticeKind(), scriptData{Site: s}, phrase)), "no-store"))
}
