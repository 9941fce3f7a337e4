package writer

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"seckill/internal/clock"
	"seckill/order"
	"seckill/order/queue"
)

// stride is the least time from one of a worker's transactions to its next. A lone order
// is stored at once, and a crowd's orders share a commit.
const stride = 40 * time.Millisecond

// Run stores what the queue delivers until the context ends, and then finishes the
// transactions under way. A sale's messages all go to one of the workers, since its
// transactions would only queue for its row.
func (w *Writer) Run(ctx context.Context, workers int) {
	var group sync.WaitGroup
	defer group.Wait()
	inboxes := make([]chan queue.Delivery, workers)
	for i := range inboxes {
		inboxes[i] = make(chan queue.Delivery, 4*queue.Prefetch)
		group.Go(func() { w.work(ctx, inboxes[i]) })
	}
	w.queue.Consume(ctx, func(delivery queue.Delivery) {
		select {
		case inboxes[delivery.Wins.PromotionID%int64(workers)] <- delivery:
		case <-ctx.Done():
			delivery.Retry()
		}
	})
}

// A build is a generation of a sale.
type build struct{ promotion, generation int64 }

func (w *Writer) work(ctx context.Context, inbox <-chan queue.Delivery) {
	complaints := rate.Sometimes{Interval: 10 * time.Second}
	for ctx.Err() == nil {
		select {
		case first := <-inbox:
			started := time.Now()
			for _, deliveries := range gather(first, inbox) {
				if err := w.settle(ctx, deliveries); err != nil {
					complaints.Do(func() { w.log.Warn("orders are waiting for MySQL", "error", err) })
				}
			}
			_ = clock.Sleep(ctx, stride-time.Since(started))
		case <-ctx.Done():
		}
	}
	for len(inbox) > 0 {
		(<-inbox).Retry()
	}
}

// gather takes what is waiting, up to a transaction's worth.
func gather(first queue.Delivery, inbox <-chan queue.Delivery) map[build][]queue.Delivery {
	gathered, orders := map[build][]queue.Delivery{}, 0
	for delivery := first; ; delivery = <-inbox {
		key := build{delivery.Wins.PromotionID, delivery.Wins.Generation}
		gathered[key] = append(gathered[key], delivery)
		if orders += len(delivery.Wins.Orders); orders >= transactionOrders || len(inbox) == 0 {
			return gathered
		}
	}
}

// settle stores the deliveries of one build in one transaction, and answers the queue.
func (w *Writer) settle(ctx context.Context, deliveries []queue.Delivery) error {
	parts := make([][]order.Order, len(deliveries))
	for i, delivery := range deliveries {
		parts[i] = delivery.Wins.Orders
	}
	wins := deliveries[0].Wins
	wins.Orders = slices.Concat(parts...)
	err := ctx.Err()
	if err == nil {
		err = w.keep(context.WithoutCancel(ctx), wins)
	}
	for _, delivery := range deliveries {
		if err == nil {
			delivery.Ack()
		} else {
			delivery.Retry()
		}
	}
	return err
}
