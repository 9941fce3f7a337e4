# Prometheus alert rules. operations.md has the scrape job that they expect.
groups:
  - name: seckill
    rules:
      - alert: SeckillNodeDown
        expr: up{job="seckill"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
          description: It is down, is still waiting for a store, or refuses the scrape job's key.

      - alert: SeckillNoScheduler
        expr: absent(seckill_job_failures_total{pass="scan"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No node runs the scheduler role
          description: Unpaid orders do not expire, webhooks wait, and promotions made with SQL are not stocked.

      - alert: SeckillGrabsUnavailable
        expr: sum(rate(seckill_grabs_total{outcome="unavailable"}[1m])) / sum(rate(seckill_grabs_total[1m])) > 0.05
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of grabs are answered with 503"
          description: The log gives the cause, and /readyz says which store is away.

      - alert: SeckillGrabsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(seckill_grab_seconds_bucket[1m]))) > 0.5
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: One grab in a hundred takes over half a second
          description: Look at the CPU of the nodes and of Redis, and at the disks of Redis and NATS.

      - alert: SeckillOrdersWaiting
        expr: max(seckill_backlog_age_seconds) > 30
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: A win has waited {{ $value | humanizeDuration }} for MySQL
          description: It is safe in NATS and Redis, but cannot be paid yet. Check MySQL, and that a writer runs.

      - alert: SeckillBacklogLarge
        expr: max(seckill_backlog_orders) > 250000
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} orders are waiting for MySQL"
          description: A sale answers 503 once its own backlog reaches SECKILL_MAX_BACKLOG, by default 500,000.

      - alert: SeckillQueueBypassed
        expr: sum(rate(seckill_direct_writes_total[1m])) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Wins go straight to MySQL
          description: NATS is down, slow or full. Selling is slower, and stops if MySQL fails too.

      - alert: SeckillWinsFailed
        expr: sum(increase(seckill_orders_failed_total[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: MySQL had no unit for some wins
          description: Nothing was oversold, but those shoppers were told that they had won. Search the orders for status=failed.

      - alert: SeckillAuditDiffers
        expr: max(seckill_audit_differences) > 0
        labels: {severity: critical}
        annotations:
          summary: A live sale does not balance
          description: The log names it. Run `seckill audit ID`, then POST /api/v1/admin/promotions/ID/rebuild.

      # A reason's series is born at 1, which increase() cannot see.
      - alert: SeckillSaleRebuilt
        expr: >-
          increase(seckill_rebuilds_total{reason!~"first|finished|stock_cut|admin|closed"}[10m]) > 0
          or seckill_rebuilds_total{reason!~"first|finished|stock_cut|admin|closed"} unless seckill_rebuilds_total offset 10m
        labels: {severity: warning}
        annotations:
          summary: A sale had to be rebuilt ({{ $labels.reason }})
          description: It has recovered by itself. Find out why Redis or NATS restarted, failed over or lost data.

      - alert: SeckillUnreadableMessages
        expr: sum(increase(seckill_unreadable_messages_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: NATS held a message that is not an order
          description: It is kept in the stream whose name ends in _UNREADABLE, and blocks nothing.

      - alert: SeckillPassFailing
        expr: rate(seckill_job_failures_total[2m]) > 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.pass }} pass keeps failing on {{ $labels.instance }}
          description: The log gives the cause. The catalog pass needs only MySQL, and the clock pass only Redis.

      - alert: SeckillWebhookFailing
        expr: sum(rate(seckill_webhook_failures_total[3m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The webhook's receiver keeps failing
          description: No event is lost, but later ones wait. The log names the event and the cause.
