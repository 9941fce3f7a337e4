-- +goose Up
CREATE TABLE IF NOT EXISTS seckill_admin_log (
    id           BIGINT        NOT NULL AUTO_INCREMENT PRIMARY KEY,
    created_at   DATETIME(3)   NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
    key_name     VARCHAR(16)   NOT NULL,
    action       VARCHAR(32)   NOT NULL,
    promotion_id INT UNSIGNED  NOT NULL,
    order_number VARCHAR(32)   NOT NULL,
    detail       TEXT          NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
