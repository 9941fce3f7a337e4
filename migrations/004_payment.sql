-- +goose Up
CREATE TABLE IF NOT EXISTS seckill_payment (
    id           BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
    payment_ref  VARBINARY(512) NOT NULL,
    order_number VARBINARY(32)  NOT NULL,
    promotion_id INT UNSIGNED   NOT NULL,
    amount       DECIMAL(18, 4) NOT NULL,
    currency     VARCHAR(3)     NOT NULL,
    status       ENUM ('applied', 'refund_due', 'reinstated', 'refunded') NOT NULL,
    reason       VARCHAR(32)    NOT NULL DEFAULT '' COMMENT 'why the order could not take it',
    received_at  DATETIME(3)    NOT NULL,
    refunded_at  DATETIME(3)    NULL,
    UNIQUE KEY by_reference (payment_ref),
    KEY by_order (order_number),
    KEY by_status (status)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
