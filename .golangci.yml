version: "2"

run:
  build-tags: [soak]
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - rowserrcheck
    - sloglint
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  exclusions:
    presets: [std-error-handling]

  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable: [require-error] # a story may go on after one wrong answer

    depguard:
      rules:
        # The rows of docs/design.md, top to bottom. A package imports only from
        # rows above its own. A final $ means that package and none below it.
        mechanisms:
          files:
            - ${base-path}/internal/**
            - ${base-path}/migrations/**
            - "!$test"
            - "!${base-path}/internal/{rig,rehearsal,suite}/**"
          list-mode: lax
          allow: [seckill/internal/, seckill/migrations$]
          deny: &own-row-and-below
            - {pkg: seckill/, desc: a package imports only from the rows above its own}
        activity:
          files: ["${base-path}/activity/*.go", "!$test"]
          list-mode: lax
          allow: [seckill/internal/]
          deny: *own-row-and-below
        order:
          files: ["${base-path}/order/*.go", "!$test"]
          list-mode: lax
          allow: [seckill/internal/, seckill/activity$]
          deny: *own-row-and-below
        queue:
          files: ["${base-path}/order/queue/**", "!$test"]
          list-mode: lax
          allow: [seckill/internal/, seckill/activity$, seckill/order$]
          deny: *own-row-and-below
        tokens:
          files: ["${base-path}/grab/tokens/**", "!$test"]
          list-mode: lax
          allow: [seckill/internal/, seckill/activity$, seckill/order$, seckill/order/queue]
          deny: *own-row-and-below
        writer:
          files: ["${base-path}/order/writer/**", "!$test"]
          list-mode: lax
          allow: [seckill/internal/, seckill/activity$, seckill/order$, seckill/order/queue, seckill/grab/tokens]
          deny: *own-row-and-below
        stock:
          files: ["${base-path}/activity/stock/**", "!$test"]
          list-mode: lax
          allow: [seckill/internal/, seckill/activity$, seckill/order$, seckill/order/queue, seckill/grab/tokens,
            seckill/order/writer]
          deny: *own-row-and-below
        control:
          files: ["${base-path}/activity/control/**", "!$test"]
          list-mode: lax
          allow: [seckill/internal/, seckill/activity$, seckill/order$, seckill/order/queue, seckill/grab/tokens,
            seckill/order/writer, seckill/activity/stock]
          deny: *own-row-and-below
        grab:
          files: ["${base-path}/grab/*.go", "!$test"]
          list-mode: lax
          allow: [seckill/internal/, seckill/activity, seckill/order$, seckill/order/queue, seckill/grab/tokens,
            seckill/order/writer]
          deny: *own-row-and-below
        checkout-and-webhook:
          files: ["${base-path}/order/{checkout,webhook}/**", "!$test"]
          list-mode: lax
          allow: [seckill/internal/, seckill/activity, seckill/order$, seckill/order/queue, seckill/grab,
            seckill/order/writer]
          deny: *own-row-and-below
        scheduler:
          files: ["${base-path}/scheduler/**", "!$test"]
          list-mode: lax
          allow: [seckill/internal/, seckill/activity, seckill/order, seckill/grab]
          deny: *own-row-and-below
        shared-by-web:
          files: ["${base-path}/web/{reply,access,bridge}/**", "!$test"]
          list-mode: lax
          allow: [seckill/web/reply, seckill/web/access, seckill/web/bridge]
          deny:
            - {pkg: seckill/web, desc: "the routes import reply and access, never the other way"}
        look:
          files: ["${base-path}/web/look/**", "!$test"]
          list-mode: lax
          allow: [seckill/internal/]
          deny: *own-row-and-below
        shop:
          files: ["${base-path}/web/shop/**", "!$test"]
          list-mode: lax
          allow: [seckill/internal/, seckill/activity$, seckill/web/bridge, seckill/web/look, seckill/web/reply]
          deny:
            - {pkg: seckill/, desc: a shopper's page is made from the catalogue alone}
        console:
          files: ["${base-path}/web/console/**", "!$test"]
          list-mode: lax
          allow: [seckill/internal/, seckill/activity, seckill/order$, seckill/web/access, seckill/web/look, seckill/web/reply]
          deny:
            - {pkg: seckill/, desc: "the console calls the functions in web/access, as the API does"}
        support:
          files:
            - "!$test"
            - "!${base-path}/cmd/**"
            - &support "!${base-path}/internal/{local,rig,rehearsal,suite}/**"
          deny:
            - {pkg: seckill/internal/local, desc: only for cmd and tests}
            - {pkg: seckill/internal/rehearsal, desc: only for cmd and tests}
            - {pkg: seckill/internal/rig, desc: only for cmd and tests}
            - {pkg: seckill/internal/suite, desc: only for cmd and tests}

        # Each outside system has its own packages.
        redis:
          files: ["!$test", *support, "!${base-path}/grab/tokens/**"]
          deny:
            - {pkg: github.com/redis/, desc: Redis belongs to grab/tokens}
        nats:
          files: ["!$test", *support, "!${base-path}/order/queue/**"]
          deny:
            - {pkg: github.com/nats-io/, desc: NATS belongs to order/queue}
        sql:
          files:
            - "!$test"
            - *support
            - "!${base-path}/activity/*.go"
            - "!${base-path}/order/*.go"
            - "!${base-path}/migrations/**"
            - "!${base-path}/internal/{database,journal,installation}/**"
            - "!${base-path}/internal/{clock,money}/**" # their types know how to be a column
          deny:
            - {pkg: database/sql, desc: &sql SQL belongs to the package that owns the table}
            - {pkg: github.com/go-sql-driver/mysql, desc: *sql}
            - {pkg: github.com/jmoiron/sqlx, desc: *sql}
            - {pkg: github.com/pressly/goose, desc: *sql}
        cron:
          files: ["!$test", *support, "!${base-path}/scheduler/**"]
          deny:
            - {pkg: github.com/robfig/cron, desc: cron belongs to scheduler}
        fasthttp:
          files: ["!$test", *support, "!${base-path}/web/bridge/**"]
          deny:
            - {pkg: github.com/valyala/fasthttp, desc: routes are written for echo}
        echo:
          files: ["!$test", *support, "!${base-path}/web/**"]
          deny:
            - {pkg: github.com/labstack/echo, desc: echo belongs to web}
