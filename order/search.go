package order

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"seckill/internal/clock"
	"seckill/internal/input"
	"seckill/internal/problem"
)

// A Filter narrows a search. Its zero value matches every stored order.
type Filter struct {
	PromotionID int64
	UserID      string
	Status      Status
	PaymentRef  string
	// From is the earliest time of creation, and To the first that is too late.
	From, To clock.Time
}

// StoredStatuses are those that a search can ask for.
var StoredStatuses = []Status{Created, Paid, Cancelled, Expired, Refunded, Failed}

// Search returns a page of stored orders and the next page's cursor. The newest
// promotion comes first, and within it the newest order.
func (s *Store) Search(ctx context.Context, filter Filter, page input.Page) ([]Order, string, error) {
	if filter.Status != "" && !slices.Contains(StoredStatuses, filter.Status) {
		return nil, "", problem.Bad("status", "must be one of %v; a queued order is found by its number", StoredStatuses)
	}
	var where conditions
	if err := where.after(page.After); err != nil {
		return nil, "", err
	}
	where.addIf(filter.PromotionID != 0, "promotion_id = ?", filter.PromotionID)
	where.addIf(filter.UserID != "", "user_id = ?", []byte(filter.UserID))
	where.addIf(filter.Status != "", "status = ?", filter.Status)
	where.addIf(filter.From != 0, "created_at >= ?", filter.From)
	where.addIf(filter.To != 0, "created_at < ?", filter.To)
	where.addIf(filter.PaymentRef != "",
		"order_number = (SELECT order_number FROM seckill_payment WHERE payment_ref = ?)", []byte(filter.PaymentRef))

	var orders []Order
	var err error
	if (filter.From != 0 || filter.To != 0) && filter.PromotionID == 0 && filter.UserID == "" && filter.PaymentRef == "" {
		orders, err = s.searchByTime(ctx, filter, where, page.Limit+1)
	} else {
		orders, err = s.search(ctx, filter, where, page.Limit+1)
	}
	orders, next := input.Cut(page, orders, Order.cursor)
	return orders, next, err
}

func (s *Store) search(ctx context.Context, filter Filter, where conditions, limit int) ([]Order, error) {
	index := "PRIMARY"
	switch {
	case filter.PaymentRef != "":
		index = "by_number"
	case filter.UserID != "":
		index = "by_shopper"
	case filter.Status != "":
		index = "by_status"
	}
	return read(ctx, s.db, fmt.Sprintf("FORCE INDEX (%s) WHERE TRUE%s ORDER BY promotion_id DESC, created_at DESC, order_number DESC LIMIT %d",
		index, where.text, limit), where.args...)
}

// searchByTime asks each promotion that has orders in the span, since an index on the
// time alone would slow every insert.
func (s *Store) searchByTime(ctx context.Context, filter Filter, where conditions, limit int) (orders []Order, err error) {
	var spans conditions
	spans.addIf(filter.From != 0, "last >= ?", filter.From)
	spans.addIf(filter.To != 0, "first < ?", filter.To)
	var promotions []int64
	err = s.db.SelectContext(ctx, &promotions, `
		SELECT promotion_id FROM (
			SELECT promotion_id, MIN(created_at) AS first, MAX(created_at) AS last FROM seckill_order GROUP BY promotion_id
		) spans WHERE TRUE`+spans.text+" ORDER BY promotion_id DESC", spans.args...)
	for _, id := range promotions {
		if err != nil || len(orders) == limit {
			break
		}
		one := conditions{where.text, slices.Clip(where.args)}
		one.addIf(true, "promotion_id = ?", id)
		var more []Order
		more, err = s.search(ctx, filter, one, limit-len(orders))
		orders = append(orders, more...)
	}
	return orders, err
}

// conditions are a WHERE clause, each part starting with AND.
type conditions struct {
	text string
	args []any
}

func (c *conditions) addIf(wanted bool, condition string, args ...any) {
	if wanted {
		c.text, c.args = c.text+" AND "+condition, append(c.args, args...)
	}
}

func (o Order) cursor() string { return fmt.Sprintf("%d-%s", o.CreatedAt, o.Number) }

func (c *conditions) after(cursor string) error {
	if cursor == "" {
		return nil
	}
	millis, rest, _ := strings.Cut(cursor, "-")
	at, err := strconv.ParseInt(millis, 10, 64)
	number := Number(rest)
	if err != nil || at < 1 || clock.Time(at) > clock.Latest || !number.wellFormed() {
		return input.ErrCursor
	}
	c.addIf(true, "(promotion_id < ? OR promotion_id = ? AND (created_at < ? OR created_at = ? AND order_number < ?))",
		number.Promotion(), number.Promotion(), clock.Time(at), clock.Time(at), number)
	return nil
}
