-- +goose Up
-- The times have a DEFAULT so that no server gives them ON UPDATE CURRENT_TIMESTAMP by itself.
CREATE TABLE IF NOT EXISTS seckill_promotion (
    id                  INT UNSIGNED   NOT NULL AUTO_INCREMENT PRIMARY KEY,
    goods_id            VARCHAR(128)   NOT NULL,
    ps_count            INT            NOT NULL COMMENT 'units in total',
    current_price       DECIMAL(14, 4) NOT NULL,
    start_time          TIMESTAMP(3)   NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
    end_time            TIMESTAMP(3)   NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
    status              TINYINT        NOT NULL DEFAULT 0 COMMENT '0 not started, 1 running, 2 ended',
    paused              BOOLEAN        NOT NULL DEFAULT FALSE,

    title               VARCHAR(200)   NOT NULL DEFAULT '',
    description         VARCHAR(2000)  NOT NULL DEFAULT '',
    image_url           VARCHAR(2000)  NOT NULL DEFAULT '',
    product_url         VARCHAR(2000)  NOT NULL DEFAULT '',
    checkout_url        VARCHAR(2000)  NOT NULL DEFAULT '',
    original_price      DECIMAL(14, 4) NULL,
    currency            VARCHAR(3)     NOT NULL DEFAULT '' COMMENT 'empty: SECKILL_CURRENCY',
    max_quantity        INT            NOT NULL DEFAULT 1,
    pay_within_seconds  INT            NULL COMMENT '0: never expire. NULL: 900 with a checkout_url, else 0',
    visible_from        TIMESTAMP(3)   NULL DEFAULT NULL,
    required_claim      VARCHAR(200)   NOT NULL DEFAULT '' COMMENT 'name=value',
    max_wins_per_second INT            NOT NULL DEFAULT 0 COMMENT '0: no cap',

    idempotency_key     VARBINARY(255) NULL,
    request_digest      BINARY(32)     NULL,

    -- The ledger. Only the service writes it.
    generation          BIGINT         NOT NULL DEFAULT 0,
    revision            BIGINT         NOT NULL DEFAULT 0,
    settled             BOOLEAN        NOT NULL DEFAULT FALSE,
    units_stocked       BIGINT         NOT NULL DEFAULT 0,
    units_taken         BIGINT         NOT NULL DEFAULT 0,
    units_returned      BIGINT         NOT NULL DEFAULT 0,
    units_unpaid        BIGINT         NOT NULL DEFAULT 0,
    orders_created      BIGINT         NOT NULL DEFAULT 0,
    orders_paid         BIGINT         NOT NULL DEFAULT 0,
    orders_cancelled    BIGINT         NOT NULL DEFAULT 0,
    orders_expired      BIGINT         NOT NULL DEFAULT 0,
    orders_refunded     BIGINT         NOT NULL DEFAULT 0,
    orders_failed       BIGINT         NOT NULL DEFAULT 0,

    UNIQUE KEY by_idempotency_key (idempotency_key),
    KEY live (status, settled),
    CONSTRAINT seckill_true_or_false CHECK (paused IN (0, 1) AND settled IN (0, 1)),
    CONSTRAINT seckill_never_oversold CHECK (units_taken - units_returned <= ps_count)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
