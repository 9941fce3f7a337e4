-- +goose Up
-- New rows land at the end of the primary key, by_status and by_deadline. Only the two
-- unique keys take inserts at random places. Times are UTC.
CREATE TABLE IF NOT EXISTS seckill_order (
    promotion_id INT UNSIGNED   NOT NULL,
    created_at   DATETIME(3)    NOT NULL,
    order_number VARBINARY(32)  NOT NULL,
    user_id      VARBINARY(128) NOT NULL COMMENT 'compared byte for byte, as Redis does',
    goods_id     VARCHAR(128)   NOT NULL,
    quantity     INT            NOT NULL,
    unit_price   DECIMAL(14, 4) NOT NULL,
    currency     VARCHAR(3)     NOT NULL,
    status       ENUM ('created', 'paid', 'cancelled', 'expired', 'refunded', 'failed') NOT NULL DEFAULT 'created',
    version      INT            NOT NULL DEFAULT 2 COMMENT '1 was the queued order',
    restocked    BOOLEAN        NOT NULL DEFAULT FALSE COMMENT 'a refund that returned its units',
    pay_by       DATETIME(3)    NULL,
    paid_at      DATETIME(3)    NULL,
    closed_at    DATETIME(3)    NULL,
    payment_ref  VARBINARY(512) NOT NULL DEFAULT '',
    PRIMARY KEY (promotion_id, created_at, order_number),
    UNIQUE KEY by_number (order_number),
    UNIQUE KEY by_shopper (user_id, promotion_id),
    KEY by_status (status),
    KEY by_deadline (status, pay_by)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
