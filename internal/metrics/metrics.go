// Package metrics declares what Prometheus can read. No label holds an id or a user's
// text, so the number of series is fixed.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// The shopper's path.
var (
	Grabs = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "seckill_grabs_total", Help: "Grabs answered, by outcome: won, repeat, or the code of the refusal.",
	}, []string{"outcome"})
	GrabSeconds = promauto.NewHistogram(prometheus.HistogramOpts{
		Name: "seckill_grab_seconds", Help: "Time to answer a grab.", Buckets: prometheus.ExponentialBuckets(0.001, 2, 12),
	})
	BatchSize = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name: "seckill_batch_size", Help: "Grabs, reads or writes that shared one call to a store.",
		Buckets: prometheus.ExponentialBuckets(1, 4, 7),
	}, []string{"kind"})
	Shed = promauto.NewCounter(prometheus.CounterOpts{
		Name: "seckill_shed_requests_total", Help: "Shoppers' requests refused unread because too many were under way.",
	})
	DirectWrites = promauto.NewCounter(prometheus.CounterOpts{
		Name: "seckill_direct_writes_total", Help: "Batches of wins that went straight to MySQL because NATS could not vouch for them.",
	})
)

// The way into MySQL.
var (
	OrdersStored = promauto.NewCounter(prometheus.CounterOpts{
		Name: "seckill_orders_stored_total", Help: "Orders that this node stored.",
	})
	OrdersFailed = promauto.NewCounter(prometheus.CounterOpts{
		Name: "seckill_orders_failed_total", Help: "Wins that MySQL had no unit for.",
	})
	Unreadable = promauto.NewCounter(prometheus.CounterOpts{
		Name: "seckill_unreadable_messages_total", Help: "Messages that could not be read and were set aside.",
	})
	Backlog = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "seckill_backlog_orders", Help: "Orders won and not yet stored, at the last sweep.",
	})
	BacklogAge = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "seckill_backlog_age_seconds", Help: "Age of the oldest unstored order that the last sweep saw.",
	})
)

// The work in the background.
var (
	Rebuilds = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "seckill_rebuilds_total", Help: "Builds of a sale in Redis, by reason.",
	}, []string{"reason"})
	AuditDifferences = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "seckill_audit_differences", Help: "Live sales that failed two audits in a row.",
	})
	PassSeconds = promauto.NewGaugeVec(prometheus.GaugeOpts{
		Name: "seckill_pass_seconds", Help: "How long each scheduled pass took the last time.",
	}, []string{"pass"})
	JobFailures = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "seckill_job_failures_total", Help: "Scheduled passes that ended in an error.",
	}, []string{"pass"})
	WebhookFailures = promauto.NewCounter(prometheus.CounterOpts{
		Name: "seckill_webhook_failures_total", Help: "Webhook deliveries that failed and will be tried again.",
	})
)
