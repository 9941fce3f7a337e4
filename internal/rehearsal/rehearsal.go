// Package rehearsal sends a crowd through a sale on a shop's own stores.
//
// The sale runs on a node of its own, with its own keys, in a scratch database and hence
// a scratch namespace. Nothing of the real shop is read or written, and however the
// rehearsal ends, it removes what it made or says what is left.
package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	"seckill/internal/clock"
)

// patience is how long a store or the node may get nowhere before the rehearsal gives up.
const patience = 30 * time.Second

// A Plan says what to rehearse, and where.
type Plan struct {
	Shoppers, Units int
	// AtOnce is how many shoppers are at the door together.
	AtOnce int
	// The shop's stores. With none, the node runs local ones in a temporary folder.
	MySQLDSN, RedisURL, NATSURL string
	// Settings are the shop's settings of its stores, each NAME=value. The node gets no others.
	Settings []string

	// Progress takes the progress bar.
	Progress io.Writer
	Log      *slog.Logger
}

// A rehearsal is a plan under way, and how to undo what it has made so far.
type rehearsal struct {
	Plan
	undo []func() error
}

// Run rehearses. There can be both a report and an error, if something could not be removed.
func Run(ctx context.Context, plan Plan) (*Report, error) {
	r := &rehearsal{Plan: plan}
	report, err := r.run(ctx)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
		r.Log.Info("removing what the rehearsal made; a second Ctrl-C would leave it")
	}
	for _, undo := range slices.Backward(r.undo) {
		err = errors.Join(err, undo())
	}
	return report, err
}

func (r *rehearsal) run(ctx context.Context) (*Report, error) {
	folder, err := os.MkdirTemp("", "seckill-rehearsal-")
	if err != nil {
		return nil, err
	}
	r.undo = append(r.undo, func() error { return os.RemoveAll(folder) })
	var scratchDSN string
	if r.MySQLDSN != "" {
		if scratchDSN, err = r.makeScratch(ctx); err != nil {
			return nil, err
		}
	}
	n, err := r.startNode(folder, scratchDSN)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		<-n.Exited()
		cancel(errors.New("the rehearsal's node has ended"))
	}()
	report, err := r.perform(ctx, n)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return report, err
}

func (r *rehearsal) perform(ctx context.Context, n *node) (*Report, error) {
	s, err := openSale(ctx, n, r.Units)
	if err != nil {
		return nil, err
	}
	c := newCrowd(s, r.Plan)
	if err := c.rush(ctx); err != nil {
		return nil, err
	}
	return judge(ctx, c)
}

// retry tries until it works, and gives the last error once the time is up.
func retry(ctx context.Context, limit time.Duration, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for {
		err := try(ctx)
		if err == nil {
			return nil
		}
		if clock.Sleep(ctx, 100*time.Millisecond) != nil {
			return fmt.Errorf("after %s: %w", limit, err)
		}
	}
}
