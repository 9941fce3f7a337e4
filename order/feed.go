package order

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"seckill/internal/clock"
	"seckill/internal/database"
	"seckill/internal/input"
)

// An EventType says what happened to an order.
type EventType string

// The types of event.
const (
	EventCreated    EventType = "order.created"
	EventFailed     EventType = "order.failed"
	EventPaid       EventType = "order.paid"
	EventCancelled  EventType = "order.cancelled"
	EventExpired    EventType = "order.expired"
	EventExtended   EventType = "order.extended"
	EventReinstated EventType = "order.reinstated"
	EventRefunded   EventType = "order.refunded"
	EventRestocked  EventType = "order.restocked"
	EventRefundDue  EventType = "payment.refund_due"
)

// An Event is one entry of the feed, with the order as the change left it. Its id is
// also the cursor of the events that follow.
type Event struct {
	ID    string     `json:"id"`
	Type  EventType  `json:"type"`
	At    clock.Time `json:"timestamp"`
	Order View       `json:"order"`
}

// feedStart is the cursor before every event.
const feedStart = "0-0"

// announce adds an event for each order, all in one row.
func (s *Store) announce(ctx context.Context, tx database.Tx, event EventType, orders []Order) error {
	if len(orders) == 0 {
		return nil
	}
	encoded, err := cbor.Marshal(runsOf(orders))
	if err == nil {
		_, err = tx.ExecContext(ctx, "INSERT INTO seckill_change (promotion_id, type, created_at, size, orders) VALUES (?, ?, ?, ?, ?)",
			orders[0].PromotionID, event, s.clock.Now(), len(orders), encoded)
	}
	return err
}

// Changes returns the events after a cursor, oldest first, and the cursor to ask with next.
// A page that is not full holds everything that was committed before the call.
func (s *Store) Changes(ctx context.Context, page input.Page) (events []Event, next string, err error) {
	next = cmp.Or(page.After, feedStart)
	position, index, err := parseEventID(next)
	if err != nil {
		return nil, "", err
	}
	if err := s.place(ctx); err != nil {
		return nil, "", err
	}
	last, err := s.lastOfPage(ctx, position, index, page.Limit)
	if err != nil {
		return nil, "", err
	}
	var rows []struct {
		Position int64      `db:"position"`
		Type     EventType  `db:"type"`
		At       clock.Time `db:"created_at"`
		Orders   []byte     `db:"orders"`
	}
	err = s.db.SelectContext(ctx, &rows, `
		SELECT position, type, created_at, orders FROM seckill_change WHERE position BETWEEN ? AND ? ORDER BY position`, position, last)
	if err != nil {
		return nil, "", err
	}
	for _, row := range rows {
		var runs []run
		unread := cbor.Unmarshal(row.Orders, &runs)
		orders, err := ordersOf(runs)
		if err = cmp.Or(unread, err); err != nil {
			return nil, "", fmt.Errorf("change %d: %w", row.Position, err)
		}
		for i := range orders {
			if len(events) < page.Limit && (row.Position > position || i >= index) {
				next = fmt.Sprintf("%d-%d", row.Position, i+1)
				events = append(events, Event{ID: next, Type: row.Type, At: row.At, Order: orders[i].View("")})
			}
		}
	}
	return events, next, nil
}

// lastOfPage finds the row that fills a page, so that no more are read than it needs.
func (s *Store) lastOfPage(ctx context.Context, position int64, index, limit int) (last int64, err error) {
	var rows []struct {
		Position int64 `db:"position"`
		Size     int   `db:"size"`
	}
	err = s.db.SelectContext(ctx, &rows, "SELECT position, size FROM seckill_change WHERE position >= ? ORDER BY position LIMIT ?", position, limit+1)
	for _, row := range rows {
		if row.Position == position {
			row.Size = max(0, row.Size-index)
		}
		if last, limit = row.Position, limit-row.Size; limit <= 0 {
			break
		}
	}
	return last, err
}

func parseEventID(id string) (position int64, index int, err error) {
	before, after, _ := strings.Cut(id, "-")
	row, badRow := strconv.ParseUint(before, 10, 63)
	place, badPlace := strconv.ParseUint(after, 10, 16)
	if badRow != nil || badPlace != nil {
		return 0, 0, input.ErrCursor
	}
	return int64(row), int(place), nil
}

// place gives committed changes their positions, until a page's worth or all have one.
//
// Ids cannot order the feed: a transaction that commits late would appear behind a reader.
// A position is given only after the commit, by one reader at a time, and is higher than all
// before it. Writers take no part in this, so a slow reader slows no sale.
func (s *Store) place(ctx context.Context) error {
	const unplaced = "SELECT id FROM seckill_change FORCE INDEX (by_position) WHERE position IS NULL ORDER BY id LIMIT ?"
	var ids []int64
	if err := s.db.SelectContext(ctx, &ids, unplaced, 1); err != nil || len(ids) == 0 {
		return err
	}
	return database.Transact(ctx, s.db, func(tx database.Tx) error {
		var head int64
		if err := tx.GetContext(ctx, &head, "SELECT feed_position FROM seckill_installation WHERE id = 1 FOR UPDATE"); err != nil {
			return err
		}
		ids = nil
		if err := tx.SelectContext(ctx, &ids, unplaced, input.MaxPage); err != nil || len(ids) == 0 {
			return err
		}
		shift := head + 1 - ids[0]
		for chunk := range slices.Chunk(ids, statementRows) {
			_, err := tx.ExecContext(ctx, "UPDATE seckill_change FORCE INDEX (PRIMARY) SET position = id + ? WHERE id IN ("+
				database.Repeat("?", len(chunk))+")", append([]any{shift}, database.Args(chunk)...)...)
			if err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, "UPDATE seckill_installation SET feed_position = ?", ids[len(ids)-1]+shift)
		return err
	})
}
