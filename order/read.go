package order

import (
	"context"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"seckill/internal/clock"
	"seckill/internal/database"
)

// read runs a query of whole orders. It names each field itself: polls are the hottest
// reads there are, and reflection would double their cost.
func read(ctx context.Context, from sqlx.QueryerContext, rest string, args ...any) ([]Order, error) {
	rows, err := from.QueryContext(ctx, `
		SELECT order_number, promotion_id, user_id, goods_id, quantity, unit_price, currency, status, version,
			created_at, pay_by, paid_at, closed_at, payment_ref, restocked FROM seckill_order `+rest, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var orders []Order
	var o Order
	fields := []any{
		(*string)(&o.Number), &o.PromotionID, &o.UserID, &o.GoodsID, &o.Quantity, &o.UnitPrice, (*string)(&o.Currency),
		(*string)(&o.Status), &o.Version, &o.CreatedAt, &o.PayBy, &o.PaidAt, &o.ClosedAt, &o.PaymentRef, &o.Restocked,
	}
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return nil, err
		}
		// Plain SQL can put any bytes here, and one such order would stop the feed.
		o.UserID, o.PaymentRef = strings.ToValidUTF8(o.UserID, "\uFFFD"), strings.ToValidUTF8(o.PaymentRef, "\uFFFD")
		orders = append(orders, o)
	}
	return orders, rows.Err()
}

// Find returns the order of each number, or nil where there is no row.
func (s *Store) Find(ctx context.Context, numbers []Number) ([]*Order, error) {
	found, err := find(ctx, s.db, numbers)
	orders := make([]*Order, len(numbers))
	for i, number := range numbers {
		orders[i] = found[number]
	}
	return orders, err
}

func find(ctx context.Context, from sqlx.QueryerContext, numbers []Number) (map[Number]*Order, error) {
	orders, err := read(ctx, from, "WHERE "+among(numbers), database.Args(numbers)...)
	found := make(map[Number]*Order, len(orders))
	for i := range orders {
		found[orders[i].Number] = &orders[i]
	}
	return found, err
}

func among(numbers []Number) string {
	return "order_number IN (" + database.Repeat("?", len(numbers)) + ")"
}

// chunkRows is how many rows a long walk reads at a time. It holds no connection in between.
const chunkRows = 5000

// Each calls visit with a promotion's orders, a chunk at a time, oldest first.
func (s *Store) Each(ctx context.Context, promotion int64, visit func([]Order) error) error {
	last := Order{CreatedAt: 1}
	for {
		reading, cancel := context.WithTimeout(ctx, 30*time.Second)
		orders, err := read(reading, s.db, afterKey, promotion, last.CreatedAt, last.CreatedAt, last.Number, chunkRows)
		cancel()
		if err != nil || len(orders) == 0 {
			return err
		}
		last = orders[len(orders)-1]
		if err := visit(orders); err != nil {
			return err
		}
	}
}

const afterKey = `FORCE INDEX (PRIMARY) WHERE promotion_id = ? AND (created_at > ? OR created_at = ? AND order_number > ?)
	ORDER BY created_at, order_number LIMIT ?`

// EachBuyer calls visit with the user ids of a promotion's orders, a chunk at a time.
func (s *Store) EachBuyer(ctx context.Context, promotion int64, visit func([]string) error) error {
	at, number := clock.Time(1), Number("")
	for {
		var rows []struct {
			At     clock.Time `db:"created_at"`
			Number string     `db:"order_number"`
			User   string     `db:"user_id"`
		}
		err := s.db.SelectContext(ctx, &rows, "SELECT created_at, order_number, user_id FROM seckill_order "+afterKey,
			promotion, at, at, number, chunkRows)
		if err != nil || len(rows) == 0 {
			return err
		}
		users := make([]string, len(rows))
		for i, row := range rows {
			users[i], at, number = row.User, row.At, Number(row.Number)
		}
		if err := visit(users); err != nil {
			return err
		}
	}
}
