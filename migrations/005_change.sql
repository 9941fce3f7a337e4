-- +goose Up
-- One row holds the events of all the orders that one statement changed. Its foreign key
-- keeps plain SQL from deleting a promotion that has orders, at no cost for each order.
CREATE TABLE IF NOT EXISTS seckill_change (
    id           BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
    position     BIGINT       NULL COMMENT 'its place in the feed, given after it has committed',
    promotion_id INT UNSIGNED NOT NULL,
    type         VARCHAR(32)  NOT NULL,
    created_at   DATETIME(3)  NOT NULL,
    size         INT          NOT NULL COMMENT 'how many orders',
    orders       MEDIUMBLOB   NOT NULL COMMENT 'CBOR: the orders as the change left them',
    UNIQUE KEY by_position (position),
    KEY by_promotion (promotion_id, type, created_at, size),
    CONSTRAINT seckill_promotion_has_orders FOREIGN KEY (promotion_id) REFERENCES seckill_promotion (id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
