package rehearsal

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"seckill/activity"
	"seckill/activity/stock"
	"seckill/internal/clock"
	"seckill/order"
)

// A sale is the rehearsal's one promotion, as its admin sees it.
type sale struct {
	*node
	path string
}

type standing struct {
	ID     int64           `json:"id"`
	Status string          `json:"status"`
	Orders activity.Counts `json:"orders"`
}

// openSale returns once the units are on sale.
func openSale(ctx context.Context, n *node, units int) (*sale, error) {
	if err := n.awaitReady(ctx); err != nil {
		return nil, err
	}
	now := time.Now()
	body := fmt.Sprintf(`{"goods_id": "REHEARSAL", "ps_count": %d, "current_price": 1, "start_time": %q, "end_time": %q}`,
		units, clock.At(now.Add(-time.Hour)), clock.At(now.Add(24*time.Hour)))
	var made standing
	if err := n.admin(ctx, http.MethodPost, "/promotions", body, into(&made)); err != nil {
		return nil, err
	}
	s := &sale{node: n, path: fmt.Sprint("/promotions/", made.ID)}
	return s, retry(ctx, 4*patience, func(ctx context.Context) error {
		now, err := s.standing(ctx)
		if err == nil && now.Status != "active" {
			err = errors.New("the sale's units have not reached Redis")
		}
		return err
	})
}

func (s *sale) standing(ctx context.Context) (now standing, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	err = s.admin(ctx, http.MethodGet, s.path, "", into(&now))
	return now, err
}

// watchStoring returns when the last order was seen to reach MySQL. It watches until the
// number of winners has been sent and as many are stored, or no more are.
func (s *sale) watchStoring(ctx context.Context, winners <-chan int64) time.Time {
	var stored, expected int64
	lastRise, giveUp := time.Now(), time.Time{}
	for giveUp.IsZero() || stored < expected && time.Now().Before(giveUp) {
		select {
		case <-ctx.Done():
			return lastRise
		case expected = <-winners:
			giveUp = time.Now().Add(patience)
		case <-time.After(20 * time.Millisecond):
		}
		if now, err := s.standing(ctx); err == nil && now.Orders.Orders() > stored {
			stored, lastRise = now.Orders.Orders(), time.Now()
			if !giveUp.IsZero() {
				giveUp = lastRise.Add(patience)
			}
		}
	}
	return lastRise
}

func (s *sale) audit(ctx context.Context) (audit stock.Audit, err error) {
	err = retry(ctx, 4*patience, func(ctx context.Context) error {
		return s.admin(ctx, http.MethodGet, s.path+"/audit", "", into(&audit))
	})
	return audit, err
}

// rows returns the number of each order in MySQL that waits for its payment, by its shopper.
func (s *sale) rows(ctx context.Context) (rows map[string]order.Number, err error) {
	err = retry(ctx, 10*patience, func(ctx context.Context) error {
		rows = map[string]order.Number{}
		return s.admin(ctx, http.MethodGet, s.path+"/orders.csv", "", func(body io.Reader) error {
			file := csv.NewReader(body)
			header, err := file.Read()
			user, status := slices.Index(header, "user_id"), slices.Index(header, "status")
			for err == nil {
				var row []string
				if row, err = file.Read(); err == nil && row[status] == string(order.Created) {
					rows[row[user]] = order.Number(row[0])
				}
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		})
	})
	return rows, err
}
