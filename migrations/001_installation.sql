-- +goose Up
CREATE TABLE IF NOT EXISTS seckill_installation (
    id            TINYINT       NOT NULL PRIMARY KEY,
    namespace     VARCHAR(16)   NOT NULL COMMENT 'in every Redis key and NATS stream name',
    order_key     VARBINARY(64) NOT NULL COMMENT 'secret: order numbers are derived from it',
    feed_position BIGINT        NOT NULL DEFAULT 0 COMMENT 'the last one given to a change',
    reached_at    DATETIME(3)   NULL COMMENT 'when a scheduler last reached MySQL',
    expire_from   DATETIME(3)   NULL COMMENT 'no order expires before this, after an outage',
    CONSTRAINT seckill_one_installation CHECK (id = 1)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
