package api

import (
	"context"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"seckill/internal/clock"
	"seckill/internal/journal"
	"seckill/internal/problem"
	"seckill/order"
	"seckill/web/reply"
)

type payment struct {
	ID          int64               `json:"id"`
	Ref         string              `json:"payment_ref"`
	Number      order.Number        `json:"order_number"`
	PromotionID int64               `json:"promotion_id"`
	Amount      string              `json:"amount"`
	Currency    string              `json:"currency"`
	Status      order.PaymentStatus `json:"status"`
	Reason      problem.Code        `json:"reason,omitzero"`
	ReceivedAt  clock.Time          `json:"received_at"`
	RefundedAt  clock.Time          `json:"refunded_at,omitzero"`
}

func showPayment(p *order.Payment) payment {
	return payment{
		p.ID, p.Ref, p.Number, p.PromotionID, p.Currency.Format(p.Amount), string(p.Currency),
		p.Status, p.Reason, p.ReceivedAt, p.RefundedAt,
	}
}

func (a *api) payments(ctx context.Context, c echo.Context, _ journal.Actor) error {
	query := reply.QueryOf(c)
	status, page := order.PaymentStatus(query.Word("status")), query.Page()
	if err := query.Err(); err != nil {
		return err
	}
	payments, next, err := a.Orders.Payments(ctx, status, page)
	if err != nil {
		return err
	}
	return reply.JSON(c, http.StatusOK, &struct {
		Payments []payment `json:"payments"`
		Next     string    `json:"next_cursor,omitzero"`
	}{each(payments, showPayment), next})
}

func (a *api) refunded(ctx context.Context, c echo.Context, by journal.Actor) error {
	if err := reply.Body(c, &nothing{}); err != nil {
		return err
	}
	id, _ := strconv.ParseInt(c.Param("id"), 10, 64) // what is no number finds no payment
	settled, err := a.Orders.SettleRefund(ctx, by, id)
	if err != nil {
		return err
	}
	return reply.JSON(c, http.StatusOK, new(showPayment(settled)))
}

func (a *api) changes(ctx context.Context, c echo.Context, _ journal.Actor) error {
	query := reply.QueryOf(c)
	page := query.Page()
	if err := query.Err(); err != nil {
		return err
	}
	events, next, err := a.Orders.Changes(ctx, page)
	if err != nil {
		return err
	}
	return reply.JSON(c, http.StatusOK, &struct {
		Events []order.Event `json:"events"`
		Next   string        `json:"next_cursor"`
	}{events, next})
}

func (a *api) log(ctx context.Context, c echo.Context, _ journal.Actor) error {
	query := reply.QueryOf(c)
	page := query.Page()
	if err := query.Err(); err != nil {
		return err
	}
	entries, next, err := a.Journal.List(ctx, page)
	if err != nil {
		return err
	}
	return reply.JSON(c, http.StatusOK, &struct {
		Entries []journal.Entry `json:"entries"`
		Next    string          `json:"next_cursor,omitzero"`
	}{entries, next})
}
