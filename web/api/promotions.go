package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/activity"
	"seckill/activity/stock"
	"seckill/internal/clock"
	"seckill/internal/journal"
	"seckill/web/access"
	"seckill/web/reply"
)

// A promotion is an offer with what only an admin sees.
type promotion struct {
	offer
	CheckoutURL   string     `json:"checkout_url,omitzero"`
	VisibleFrom   clock.Time `json:"visible_from,omitzero"`
	RequiredClaim string     `json:"required_claim,omitzero"`
	Pace          int64      `json:"max_wins_per_second,omitzero"`
	Problem       string     `json:"problem,omitzero"`
	Orders        counts     `json:"orders"`
}

type counts struct {
	Queued int64 `json:"queued"`
	activity.Counts
}

func showPromotion(s *stock.Standing) promotion {
	return promotion{
		offer: showOffer(s), CheckoutURL: s.CheckoutURL, VisibleFrom: s.VisibleFrom, RequiredClaim: s.RequiredClaim,
		Pace: s.Pace, Problem: s.Nonsense, Orders: counts{s.Queued, s.Counts},
	}
}

func sendPromotion(c echo.Context, standing stock.Standing, err error) error {
	if err != nil {
		return err
	}
	return reply.JSON(c, http.StatusOK, new(showPromotion(&standing)))
}

func (a *api) create(ctx context.Context, c echo.Context, by journal.Actor) error {
	var edit activity.Edit
	if err := reply.Body(c, &edit); err != nil {
		return err
	}
	made, err := a.Desk.Create(ctx, by, &edit, c.Request().Header.Get("Idempotency-Key"))
	if err != nil {
		return err
	}
	c.Response().Header().Set("Location", fmt.Sprint(Prefix, "/admin/promotions/", made.ID))
	return reply.JSON(c, http.StatusCreated, new(showPromotion(&made)))
}

func (a *api) promotions(ctx context.Context, c echo.Context, _ journal.Actor) error {
	query := reply.QueryOf(c)
	page := query.Page()
	if err := query.Err(); err != nil {
		return err
	}
	standings, next, err := a.Desk.List(ctx, page)
	if err != nil {
		return err
	}
	return reply.JSON(c, http.StatusOK, &promotionPage[promotion]{each(standings, showPromotion), next})
}

// onPromotion serves a route that names a promotion.
func onPromotion(handle func(context.Context, echo.Context, journal.Actor, int64) error) access.AdminHandler {
	return func(ctx context.Context, c echo.Context, by journal.Actor) error {
		id, err := reply.PromotionID(c)
		if err != nil {
			return err
		}
		return handle(ctx, c, by, id)
	}
}

// steer serves a route that takes no fields and answers with the promotion.
func steer(change func(context.Context, journal.Actor, int64) (stock.Standing, error)) access.AdminHandler {
	return onPromotion(func(ctx context.Context, c echo.Context, by journal.Actor, id int64) error {
		if err := reply.Body(c, &nothing{}); err != nil {
			return err
		}
		standing, err := change(ctx, by, id)
		return sendPromotion(c, standing, err)
	})
}

func (a *api) promotion(ctx context.Context, c echo.Context, _ journal.Actor, id int64) error {
	standing, err := a.Desk.Get(ctx, id)
	return sendPromotion(c, standing, err)
}

func (a *api) edit(ctx context.Context, c echo.Context, by journal.Actor, id int64) error {
	var edit activity.Edit
	if err := reply.Body(c, &edit); err != nil {
		return err
	}
	standing, err := a.Desk.Edit(ctx, by, id, &edit)
	return sendPromotion(c, standing, err)
}

func (a *api) remove(ctx context.Context, c echo.Context, by journal.Actor, id int64) error {
	if err := a.Desk.Delete(ctx, by, id); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (a *api) cancelUnpaid(ctx context.Context, c echo.Context, by journal.Actor, id int64) error {
	if err := reply.Body(c, &nothing{}); err != nil {
		return err
	}
	changed, err := a.Till.CancelUnpaid(ctx, by, id)
	return sendChanged(c, changed, err)
}

func (a *api) extendUnpaid(ctx context.Context, c echo.Context, by journal.Actor, id int64) error {
	var body extension
	if err := reply.Body(c, &body); err != nil {
		return err
	}
	changed, err := a.Till.ExtendUnpaid(ctx, by, id, body.PayBy)
	return sendChanged(c, changed, err)
}

func sendChanged(c echo.Context, orders int, err error) error {
	if err != nil {
		return err
	}
	return reply.JSON(c, http.StatusOK, &struct {
		Changed int `json:"changed"`
	}{orders})
}

func (a *api) audit(ctx context.Context, c echo.Context, _ journal.Actor, id int64) error {
	audit, err := a.Keeper.Audit(ctx, id)
	if err != nil {
		return err
	}
	return reply.JSON(c, http.StatusOK, audit)
}

func (a *api) export(ctx context.Context, c echo.Context, _ journal.Actor, id int64) error {
	if err := a.Desk.StoreQueued(ctx, id); err != nil {
		return err
	}
	return reply.Export(c, a.Orders, id)
}
