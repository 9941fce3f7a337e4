// Package scheduler says which pass runs when.
//
// Every pass is safe to run on any number of nodes at once. Each has a time limit, so a
// store that hangs delays a pass and never stops it.
package scheduler

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"seckill/activity/stock"
	"seckill/grab"
	"seckill/internal/clock"
	"seckill/internal/metrics"
	"seckill/order/checkout"
	"seckill/order/webhook"
)

// A Pass is one bounded piece of work that is done again and again.
type Pass struct {
	Name         string
	Every, Limit time.Duration
	Run          func(context.Context) error
}

// Upkeep is what every node does for itself, whatever its roles.
func Upkeep(keeper *stock.Keeper, grabs *grab.Service) []Pass {
	return []Pass{
		{"catalog", time.Second, 2 * time.Second, keeper.Catalog.Refresh},
		{"clock", time.Second, 2 * time.Second, func(ctx context.Context) error { return keeper.Tokens.SetClock(ctx, keeper.Clock) }},
		{"tidy", time.Minute, time.Second, func(context.Context) error {
			grabs.Tidy()
			return nil
		}},
	}
}

// Duties are what the scheduler role does for the whole installation.
func Duties(keeper *stock.Keeper, till *checkout.Till, scanEvery time.Duration) []Pass {
	return []Pass{
		{"scan", scanEvery, 5 * time.Second, keeper.Scan},
		{"sweep", scanEvery, time.Minute, func(ctx context.Context) error {
			return keeper.Writer.Sweep(ctx, keeper.Catalog.Live(), keeper.Clock.Now())
		}},
		{"expire", time.Second, 20 * time.Second, till.Expire},
		{"audit", 12 * scanEvery, 5 * time.Minute, keeper.AuditAll},
	}
}

// Webhooks is the scheduler role's further duty in a shop that has a receiver.
func Webhooks(sender *webhook.Sender) Pass {
	return Pass{"webhook", 500 * time.Millisecond, webhook.PassLimit, sender.Deliver}
}

// Run runs each pass at once and then on its schedule, until the context ends and the
// passes under way have returned.
func Run(ctx context.Context, log *slog.Logger, passes []Pass) {
	panics := cron.PrintfLogger(slog.NewLogLogger(log.Handler(), slog.LevelError))
	// In the other order, one panic would leave the pass marked as running for ever.
	guard := cron.NewChain(cron.SkipIfStillRunning(cron.DiscardLogger), cron.Recover(panics))
	var running sync.WaitGroup
	defer running.Wait()
	jobs := make([]cron.Job, len(passes))
	for i, pass := range passes {
		jobs[i] = guard.Then(pass.job(ctx, log))
		running.Go(jobs[i].Run)
	}
	// cron waits for a date, so a table would run nothing for as long as the machine's was set back.
	for ctx.Err() == nil {
		table := cron.New(cron.WithLogger(panics))
		for i, pass := range passes {
			table.Schedule(every(pass.Every), jobs[i])
		}
		table.Start()
		untilSetBack(ctx)
		stopped := table.Stop()
		running.Go(func() { <-stopped.Done() })
	}
}

// untilSetBack returns when the machine's date has lost a second, or the context ends.
func untilSetBack(ctx context.Context) {
	for lost, last := time.Duration(0), time.Now(); lost < time.Second && clock.Sleep(ctx, time.Second) == nil; {
		now := time.Now()
		lost, last = now.Sub(last)-now.Round(0).Sub(last.Round(0)), now // Round drops the monotonic reading
	}
}

// every is a schedule that, unlike cron's own, is not rounded to whole seconds.
type every time.Duration

func (e every) Next(last time.Time) time.Time { return last.Add(time.Duration(e)) }

// job logs when the pass begins to fail and when it works again, not each time.
func (p Pass) job(ctx context.Context, log *slog.Logger) cron.FuncJob {
	failures, failing := metrics.JobFailures.WithLabelValues(p.Name), false
	return func() {
		limited, cancel := context.WithTimeout(ctx, p.Limit)
		defer cancel()
		began := time.Now()
		err := p.Run(limited)
		metrics.PassSeconds.WithLabelValues(p.Name).Set(time.Since(began).Seconds())
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			log.Warn("a pass is failing, and will be tried again", "pass", p.Name, "error", err)
		case err == nil && failing:
			log.Info("a pass works again", "pass", p.Name)
		}
		if failing = err != nil; failing {
			failures.Inc()
		}
	}
}
