package api

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/maypok86/otter/v2"

	"seckill/activity"
	"seckill/activity/stock"
	"seckill/internal/clock"
	"seckill/internal/input"
	"seckill/web/reply"
)

// An offer is a promotion as anyone may see it.
type offer struct {
	ID            int64           `json:"id"`
	GoodsID       string          `json:"goods_id"`
	Title         string          `json:"title,omitzero"`
	Description   string          `json:"description,omitzero"`
	ImageURL      string          `json:"image_url,omitzero"`
	ProductURL    string          `json:"product_url,omitzero"`
	Count         int64           `json:"ps_count"`
	Remaining     int64           `json:"remaining"`
	MayReturn     bool            `json:"may_return"`
	Status        activity.Status `json:"status"`
	Price         string          `json:"current_price"`
	OriginalPrice string          `json:"original_price,omitzero"`
	Currency      string          `json:"currency"`
	Start         clock.Time      `json:"start_time"`
	End           clock.Time      `json:"end_time"`
	MaxQuantity   int64           `json:"max_quantity"`
	PayWithin     int64           `json:"pay_within_seconds,omitzero"`
}

func showOffer(s *stock.Standing) offer {
	o := offer{
		ID: s.ID, GoodsID: s.GoodsID, Title: s.Title, Description: s.Description, ImageURL: s.ImageURL, ProductURL: s.ProductURL,
		Count: s.Count, Remaining: s.Remaining, MayReturn: s.Status != activity.Ended && s.MayReturn(s.Remaining), Status: s.Status,
		Price: s.Currency.Format(s.Price), Currency: string(s.Currency), Start: s.Start, End: s.End,
		MaxQuantity: s.MaxQuantity, PayWithin: int64(s.Hold().Seconds()),
	}
	if s.OriginalPrice != nil {
		o.OriginalPrice = s.Currency.Format(*s.OriginalPrice)
	}
	return o
}

// shown keeps public answers for a moment, so that a crowd costs Redis a few reads a second.
type shown struct {
	// offers are kept by the row they show, so a change that the node knows of shows at once.
	offers *otter.Cache[*activity.Promotion, []byte]
	pages  *otter.Cache[input.Page, []byte]
}

func newShown() *shown {
	return &shown{offers: briefly[*activity.Promotion](), pages: briefly[input.Page]()}
}

func briefly[Key comparable]() *otter.Cache[Key, []byte] {
	return otter.Must(&otter.Options[Key, []byte]{
		MaximumWeight:    16 << 20,
		Weigher:          func(_ Key, body []byte) uint32 { return uint32(len(body)) + 256 },
		ExpiryCalculator: otter.ExpiryWriting[Key, []byte](200 * time.Millisecond),
	})
}

func serveShown[Key comparable](c echo.Context, cache *otter.Cache[Key, []byte], key Key, render otter.LoaderFunc[Key, []byte]) error {
	// Others wait for the same rendering, so it must not end with this request.
	body, err := cache.Get(context.Background(), key, render)
	if err != nil {
		return err
	}
	return reply.Public(c, body)
}

func (a *api) time(c echo.Context) error {
	now := a.Clock.Now()
	return reply.JSON(c, http.StatusOK, &struct {
		Time   clock.Time `json:"time"`
		Millis int64      `json:"unix_ms"`
	}{now, int64(now)})
}

func (a *api) offer(c echo.Context) error {
	p, err := a.shownPromotion(c)
	if err != nil {
		return err
	}
	return serveShown(c, a.shown.offers, p, func(ctx context.Context, p *activity.Promotion) ([]byte, error) {
		return reply.Render(new(showOffer(&a.Keeper.Standings(ctx, p)[0])))
	})
}

func (a *api) offers(c echo.Context) error {
	query := reply.QueryOf(c)
	page := query.Page()
	if err := query.Err(); err != nil {
		return err
	}
	return serveShown(c, a.shown.pages, page, func(ctx context.Context, page input.Page) ([]byte, error) {
		promotions, next, err := a.Catalog.OnOffer(page)
		if err != nil {
			return nil, err
		}
		return reply.Render(&promotionPage[offer]{each(a.Keeper.Standings(ctx, promotions...), showOffer), next})
	})
}

type promotionPage[Shown any] struct {
	Promotions []Shown `json:"promotions"`
	Next       string  `json:"next_cursor,omitzero"`
}

func (a *api) shownPromotion(c echo.Context) (*activity.Promotion, error) {
	id, err := reply.PromotionID(c)
	if err != nil {
		return nil, err
	}
	return a.Catalog.Shown(id)
}
