-- +goose Up
CREATE TABLE IF NOT EXISTS seckill_webhook (
    id        TINYINT     NOT NULL PRIMARY KEY,
    delivered VARCHAR(32) NOT NULL DEFAULT '' COMMENT 'the receiver has taken every event up to this id',
    failures  INT         NOT NULL DEFAULT 0 COMMENT 'how often the next event has failed',
    retry_at  DATETIME(3) NULL COMMENT 'nothing is sent before this',
    CONSTRAINT seckill_one_webhook CHECK (id = 1)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
