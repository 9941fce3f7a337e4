openapi: 3.0.3
info:
  title: seckill
  version: "1"
  description: |
    Flash sales beside a shop's own login, catalogue and payments.

    Money is a decimal string with its currency's own decimals. Times are RFC 3339, and
    are answered in UTC. An unknown field in a body is refused. An error is an RFC 9457
    problem with a stable `code`. After a 503 or a lost connection every call is safe to
    send again, `createPromotion` only with an `Idempotency-Key`.
servers:
  - url: /
tags:
  - {name: public, description: For anyone.}
  - {name: shopper, description: With a token from the shop's login system.}
  - {name: promotions, description: With the admin key. Any key may read.}
  - {name: orders, description: With the admin or the payment key. Any key may read.}
  - {name: records, description: With any key.}
  - {name: node, description: For load balancers and monitoring.}
security:
  - key: []

paths:
  /api/v1/time:
    get:
      operationId: getTime
      tags: [public]
      security: []
      summary: The clock that opens sales. Never cached.
      responses:
        "200": {description: The time., content: {application/json: {schema: {$ref: "#/components/schemas/Clock"}}}}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/promotions:
    get:
      operationId: listOffers
      tags: [public]
      security: []
      summary: The promotions that are visible and have not ended, newest first. Cacheable for a second.
      parameters: [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/OfferPage"}}}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/promotions/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getOffer
      tags: [public]
      security: []
      summary: One promotion. Cacheable for a second.
      responses:
        "200": {description: The promotion., content: {application/json: {schema: {$ref: "#/components/schemas/Offer"}}}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/promotions/{id}/grab:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: grab
      tags: [shopper]
      security: [{shopper: []}]
      summary: Try to win. A shopper gets one order in a promotion, for good.
      description: |
        The first that applies is the answer: 401 `unauthorized`; 404 `not_found`; 403 `not_eligible`;
        422 `invalid` for a bad body; 429 `too_many_requests`; 200; 422 `invalid` for a quantity above
        `max_quantity`; 409 `not_started`, `ended` or `paused`; 409 `sold_out` or `not_enough_stock`;
        429 `paced`; 202.
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Grab"}}}}
      responses:
        "202": {description: Won. The order is kept from here on., content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}
        "200": {description: "The order that the shopper already has, as it is now.", content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}
        "409": {$ref: "#/components/responses/NotSelling"}
        "429": {$ref: "#/components/responses/TooSoon"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/orders:
    get:
      operationId: listOwnOrders
      tags: [shopper]
      security: [{shopper: []}]
      summary: The shopper's orders, newest promotion first. The first page has the queued ones on top of its limit.
      parameters:
        - $ref: "#/components/parameters/promotion_id"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {$ref: "#/components/responses/Orders"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/orders/{order_number}:
    parameters: [{$ref: "#/components/parameters/order_number"}]
    get:
      operationId: getOwnOrder
      tags: [shopper]
      security: [{shopper: []}]
      summary: One order. Another shopper's is 404.
      parameters:
        - {name: wait, in: query, description: Seconds to hold the answer while the order is `queued`., schema: {type: integer, minimum: 0, maximum: 30}}
      responses:
        "200": {$ref: "#/components/responses/Order"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/orders/{order_number}/cancel:
    parameters: [{$ref: "#/components/parameters/order_number"}]
    post:
      operationId: cancelOwnOrder
      tags: [shopper]
      security: [{shopper: []}]
      summary: Give an unpaid order up. The shopper cannot win this promotion again.
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "409": {$ref: "#/components/responses/OrderConflict"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/admin/promotions:
    post:
      operationId: createPromotion
      tags: [promotions]
      summary: Create a promotion.
      parameters:
        - name: Idempotency-Key
          in: header
          description: The same key and body give the same promotion. With another body, 422 `idempotency_key_reused`.
          schema: {type: string, maxLength: 255}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewPromotion"}}}}
      responses:
        "201":
          description: The promotion.
          headers: {Location: {required: true, schema: {type: string}}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Promotion"}}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      operationId: listPromotions
      tags: [promotions]
      summary: All promotions, newest first.
      parameters: [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/PromotionPage"}}}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/promotions/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getPromotion
      tags: [promotions]
      summary: One promotion, with its orders counted by status.
      responses:
        "200": {$ref: "#/components/responses/Promotion"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
    patch:
      operationId: editPromotion
      tags: [promotions]
      summary: Change the fields that are sent.
      description: |
        Once the sale has started, `goods_id`, `currency` and `start_time` are fixed. Once it has ended,
        so are `end_time` and `ps_count`. Orders keep the price and deadline that they were won with.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/PromotionEdit"}}}}
      responses:
        "200": {$ref: "#/components/responses/Promotion"}
        "409": {$ref: "#/components/responses/PromotionConflict"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deletePromotion
      tags: [promotions]
      summary: Delete a promotion that nobody has won.
      responses:
        "204": {description: Deleted.}
        "409": {$ref: "#/components/responses/PromotionConflict"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/promotions/{id}/pause:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: pausePromotion
      tags: [promotions]
      summary: Stop selling, on every node. Deadlines to pay run on.
      responses:
        "200": {$ref: "#/components/responses/Promotion"}
        "409": {$ref: "#/components/responses/PromotionConflict"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/promotions/{id}/resume:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: resumePromotion
      tags: [promotions]
      summary: Let a paused sale go on.
      responses:
        "200": {$ref: "#/components/responses/Promotion"}
        "409": {$ref: "#/components/responses/PromotionConflict"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/promotions/{id}/end:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: endPromotion
      tags: [promotions]
      summary: End a sale now, for good. Its unpaid orders can still be paid.
      responses:
        "200": {$ref: "#/components/responses/Promotion"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/promotions/{id}/rebuild:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: rebuildPromotion
      tags: [promotions]
      summary: Reload Redis from MySQL. Shoppers wait meanwhile.
      responses:
        "200": {$ref: "#/components/responses/Promotion"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/promotions/{id}/cancel-unpaid:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: cancelUnpaid
      tags: [promotions]
      summary: Cancel every unpaid order. Pause first, or the units sell again at once.
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/promotions/{id}/extend-unpaid:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: extendUnpaid
      tags: [promotions]
      summary: Move every earlier deadline to `pay_by`.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Extension"}}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/promotions/{id}/audit:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: auditPromotion
      tags: [promotions]
      summary: Set stock, tokens, buyers, outbox and rows side by side, without stopping the sale.
      responses:
        "200": {description: The verdict., content: {application/json: {schema: {$ref: "#/components/schemas/Audit"}}}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/promotions/{id}/orders.csv:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: exportOrders
      tags: [promotions]
      summary: Every order, oldest first, under a header row. UTF-8 with a byte order mark.
      responses:
        "200": {description: The file., content: {text/csv: {schema: {type: string}}}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/admin/orders:
    get:
      operationId: searchOrders
      tags: [orders]
      summary: Stored orders that match every filter, newest promotion first and then newest order.
      parameters:
        - $ref: "#/components/parameters/promotion_id"
        - {name: user_id, in: query, description: Compared byte for byte., schema: {type: string}}
        - {name: status, in: query, schema: {type: string, enum: [created, paid, cancelled, expired, refunded, failed]}}
        - {name: payment_ref, in: query, description: Also that of a payment which the order could not take., schema: {type: string}}
        - {name: from, in: query, description: Created at or after this., schema: {type: string, format: date-time}}
        - {name: to, in: query, description: Created before this., schema: {type: string, format: date-time}}
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {$ref: "#/components/responses/Orders"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/orders/{order_number}:
    parameters: [{$ref: "#/components/parameters/order_number"}]
    get:
      operationId: getOrder
      tags: [orders]
      summary: One order, also while it is `queued`. Checkout reads the price here.
      responses:
        "200": {$ref: "#/components/responses/Order"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/orders/{order_number}/pay:
    parameters: [{$ref: "#/components/parameters/order_number"}]
    post:
      operationId: payOrder
      tags: [orders]
      summary: Confirm a payment. The same payment again is 200, even after a refund.
      description: |
        422 `wrong_amount` and 409 `reference_in_use` record nothing. After 409 `order_expired`,
        `order_cancelled`, `order_failed` or `already_paid`, the payment is listed as `refund_due`.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}}
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "409": {$ref: "#/components/responses/OrderConflict"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/orders/{order_number}/cancel:
    parameters: [{$ref: "#/components/parameters/order_number"}]
    post:
      operationId: cancelOrder
      tags: [orders]
      summary: Cancel an unpaid order, and put its units back on sale.
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "409": {$ref: "#/components/responses/OrderConflict"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/orders/{order_number}/extend:
    parameters: [{$ref: "#/components/parameters/order_number"}]
    post:
      operationId: extendOrder
      tags: [orders]
      summary: Give an unpaid order a later deadline.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Extension"}}}}
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "409": {$ref: "#/components/responses/OrderConflict"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/orders/{order_number}/refund:
    parameters: [{$ref: "#/components/parameters/order_number"}]
    post:
      operationId: refundOrder
      tags: [orders]
      summary: Record a full refund of a paid order. It moves no money.
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Refund"}}}}
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "409": {$ref: "#/components/responses/OrderConflict"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/orders/{order_number}/reinstate:
    parameters: [{$ref: "#/components/parameters/order_number"}]
    post:
      operationId: reinstateOrder
      tags: [orders]
      summary: Reopen a cancelled or expired order, if its units are free. Only with the admin key.
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "409": {$ref: "#/components/responses/OrderConflict"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/payments:
    get:
      operationId: listPayments
      tags: [orders]
      summary: Payments, newest first.
      parameters:
        - {name: status, in: query, schema: {$ref: "#/components/schemas/PaymentStatus"}}
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/PaymentPage"}}}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/payments/{id}/refunded:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: settleRefund
      tags: [orders]
      summary: Record that money which was due back has gone back.
      responses:
        "200": {description: The payment., content: {application/json: {schema: {$ref: "#/components/schemas/Payment"}}}}
        "409": {$ref: "#/components/responses/OrderConflict"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/admin/changes:
    get:
      operationId: listChanges
      tags: [records]
      summary: Every change of every order, oldest first and with no gaps.
      parameters: [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/EventPage"}}}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/admin/log:
    get:
      operationId: listLog
      tags: [records]
      summary: Every change that was made with a key, newest first.
      parameters: [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/LogPage"}}}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /healthz:
    get:
      operationId: getLiveness
      tags: [node]
      security: []
      summary: Whether the process answers.
      responses:
        "200": {description: It does., content: {text/plain: {schema: {type: string}}}}
  /readyz:
    get:
      operationId: getReadiness
      tags: [node]
      security: []
      summary: Whether this node can do its roles' work.
      responses:
        "200": {description: It can., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        "503": {description: It cannot., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
  /metrics:
    get:
      operationId: getMetrics
      tags: [node]
      summary: Prometheus metrics, with any key.
      responses:
        "200": {description: The metrics., content: {text/plain: {schema: {type: string}}}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

components:
  securitySchemes:
    shopper:
      type: http
      scheme: bearer
      bearerFormat: JWT
      description: Signed by the shop's login system, with `exp`, and the user id in `sub`. At most 8 KiB.
    key:
      type: http
      scheme: bearer
      description: The admin, payment or read key.

  parameters:
    id: {name: id, in: path, required: true, schema: {type: integer, format: int64}}
    order_number: {name: order_number, in: path, required: true, description: In any letter case., schema: {type: string}}
    promotion_id: {name: promotion_id, in: query, schema: {type: integer, format: int64, minimum: 1}}
    after: {name: after, in: query, description: The `next_cursor` of the page before., schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}

  headers:
    Retry-After: {required: true, description: Seconds to wait., schema: {type: integer}}

  responses:
    Order: {description: The order., content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}
    Orders: {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/OrderPage"}}}}
    Promotion: {description: The promotion., content: {application/json: {schema: {$ref: "#/components/schemas/Promotion"}}}}
    Changed: {description: How many orders changed., content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}}
    Refused:
      description: |
        The request itself is at fault, and nothing was changed.

        - 400 `malformed`: the query string cannot be read, or the body did not arrive whole.
        - 401 `unauthorized`: no valid token or key.
        - 403 `forbidden`: this key may not do this.
        - 403 `not_eligible`: the token lacks the promotion's `required_claim`.
        - 404 `not_found`: no such promotion, order, payment or route.
        - 405 `method_not_allowed`: the route does not take this method.
        - 413 `too_large`: the body is over 64 KiB. Headers over 16 KiB get it with 431.
        - 422 `invalid`: a bad body or parameter, named in `field`.
        - 422 `wrong_amount`: the payment's amount or currency is not the order's.
        - 422 `idempotency_key_reused`: the key came with another body before.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    NotSelling:
      description: |
        - 409 `not_started`: it is before `start_time`.
        - 409 `ended`: it is past `end_time`, or an admin ended the sale.
        - 409 `paused`: an admin paused the sale, or its row breaks a rule.
        - 409 `sold_out`: no unit is free. See `may_return`.
        - 409 `not_enough_stock`: fewer units are free than were asked for. See `may_return`.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    TooSoon:
      description: |
        - 429 `too_many_requests`: this shopper is past a burst of 10 grabs.
        - 429 `paced`: the sale is at its `max_wins_per_second`.
      headers: {Retry-After: {$ref: "#/components/headers/Retry-After"}}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    PromotionConflict:
      description: |
        - 409 `not_editable`: the field is fixed, since the sale has started or ended.
        - 409 `already_won`: `ps_count` would fall below the units that are won.
        - 409 `has_orders`: a promotion with orders cannot be deleted.
        - 409 `ended`: a sale that has ended cannot be paused or resumed.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    OrderConflict:
      description: |
        - 409 `order_expired`: its time to pay ran out.
        - 409 `order_cancelled`: it was cancelled.
        - 409 `order_failed`: MySQL had no unit for it.
        - 409 `already_paid`: it is paid or refunded.
        - 409 `reference_in_use`: the `payment_ref` belongs to another order.
        - 409 `payment_refunded`: this payment was given back, so it cannot pay the order.
        - 409 `not_paid`: only a paid order can be refunded.
        - 409 `no_deadline`: an order that never expires cannot be extended.
        - 409 `no_refund_due`: the payment paid its order, so refund the order.
        - 409 `sold_out`: no unit is free to reinstate it with.
        - 409 `not_enough_stock`: too few units are free to reinstate it with.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Unavailable:
      description: |
        - 503 `unavailable`: the outcome is unknown, and a retry is safe.
      headers: {Retry-After: {$ref: "#/components/headers/Retry-After"}}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}

  schemas:
    Problem:
      type: object
      required: [title, status, code, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        code:
          type: string
          enum: [malformed, unauthorized, forbidden, not_eligible, not_found, method_not_allowed, too_large, invalid,
            wrong_amount, idempotency_key_reused, not_started, ended, paused, sold_out, not_enough_stock,
            too_many_requests, paced, not_editable, already_won, has_orders, order_expired, order_cancelled, order_failed,
            already_paid, reference_in_use, payment_refunded, not_paid, no_deadline, no_refund_due, unavailable]
        detail: {type: string, description: "The cause, in words that may change."}
        field: {type: string, description: The input at fault.}
        may_return: {type: boolean, description: "When a grab finds too few units: whether unpaid orders hold some."}
    Money: {type: string, pattern: '^-?\d+(\.\d+)?$', example: "19.90"}
    Currency: {type: string, description: An ISO 4217 code., example: CNY}
    Clock:
      type: object
      required: [time, unix_ms]
      properties:
        time: {type: string, format: date-time}
        unix_ms: {type: integer, format: int64}

    PromotionEdit:
      type: object
      description: A null puts an optional field back to its default.
      properties:
        goods_id: {type: string, minLength: 1, maxLength: 128, description: The shop's own. It is not checked.}
        ps_count: {type: integer, minimum: 1, maximum: 10000000, description: Always the total.}
        current_price: {$ref: "#/components/schemas/Money"}
        start_time: {type: string, format: date-time, description: One in the past means now.}
        end_time: {type: string, format: date-time, description: Before 19 January 2038.}
        title: {type: string, nullable: true, maxLength: 200}
        description: {type: string, nullable: true, maxLength: 2000}
        image_url: {type: string, nullable: true, maxLength: 2000}
        product_url: {type: string, nullable: true, maxLength: 2000}
        checkout_url: {type: string, nullable: true, maxLength: 2000, description: "Where a winner pays, with {order_number} filled in."}
        original_price: {type: string, nullable: true, example: "59.00"}
        currency: {type: string, description: An ISO 4217 code. Default SECKILL_CURRENCY.}
        max_quantity: {type: integer, nullable: true, minimum: 1, maximum: 10000, description: Units in one order. Default 1.}
        pay_within_seconds: {type: integer, nullable: true, minimum: 0, maximum: 2592000, description: "0 never expires. Default 900 with a checkout_url, and otherwise 0."}
        visible_from: {type: string, format: date-time, nullable: true, description: "Before it, shoppers get 404."}
        required_claim: {type: string, nullable: true, maxLength: 200, description: The name=value that a shopper's token must carry.}
        max_wins_per_second: {type: integer, nullable: true, minimum: 0, maximum: 10000000, description: 0 is no cap.}
    NewPromotion:
      allOf: [{$ref: "#/components/schemas/PromotionEdit"}]
      required: [goods_id, ps_count, current_price, start_time, end_time]
    Offer:
      type: object
      description: A promotion as anyone may see it.
      required: [id, goods_id, ps_count, remaining, may_return, status, current_price, currency, start_time, end_time, max_quantity]
      properties:
        id: {type: integer, format: int64}
        goods_id: {type: string}
        title: {type: string}
        description: {type: string}
        image_url: {type: string}
        product_url: {type: string}
        ps_count: {type: integer}
        remaining: {type: integer, description: "Units that nobody holds. After the end, they are unsold."}
        may_return: {type: boolean, description: Whether unpaid orders hold units that could go on sale again.}
        status: {type: string, enum: [scheduled, active, paused, ended]}
        current_price: {$ref: "#/components/schemas/Money"}
        original_price: {$ref: "#/components/schemas/Money"}
        currency: {$ref: "#/components/schemas/Currency"}
        start_time: {type: string, format: date-time}
        end_time: {type: string, format: date-time}
        max_quantity: {type: integer}
        pay_within_seconds: {type: integer, description: Absent if orders never expire.}
    Promotion:
      allOf:
        - $ref: "#/components/schemas/Offer"
        - type: object
          required: [orders]
          properties:
            checkout_url: {type: string}
            visible_from: {type: string, format: date-time}
            required_claim: {type: string}
            max_wins_per_second: {type: integer}
            problem: {type: string, description: The rule that a row written with plain SQL breaks. Such a promotion sells nothing.}
            orders: {$ref: "#/components/schemas/OrderCounts"}
    OrderCounts:
      type: object
      required: [queued, created, paid, cancelled, expired, refunded, failed]
      properties:
        queued: {type: integer}
        created: {type: integer}
        paid: {type: integer}
        cancelled: {type: integer}
        expired: {type: integer}
        refunded: {type: integer}
        failed: {type: integer}
    Audit:
      type: object
      required: [promotion_id, balanced, differences, ps_count, generation, rows, held_units, in_redis, tokens, buyers, outbox, outbox_units]
      properties:
        promotion_id: {type: integer, format: int64}
        balanced: {type: boolean}
        differences: {type: array, items: {type: string}}
        ps_count: {type: integer}
        generation: {type: integer, description: The number of the sale's build in Redis.}
        rows: {type: integer, description: Orders in MySQL.}
        held_units: {type: integer, description: Units that those orders hold.}
        in_redis: {type: boolean, description: False before stocking and after settling.}
        tokens: {type: integer}
        buyers: {type: integer}
        outbox: {type: integer, description: Orders that are queued.}
        outbox_units: {type: integer}
    Changed:
      type: object
      required: [changed]
      properties:
        changed: {type: integer}

    Grab:
      type: object
      properties:
        quantity: {type: integer, minimum: 1, description: All or nothing. Default 1.}
    Order:
      type: object
      required: [order_number, promotion_id, user_id, goods_id, quantity, unit_price, total_amount, currency, status, created_at, version]
      properties:
        order_number: {type: string, pattern: "^[A-Z][A-Z0-9]{0,31}$"}
        promotion_id: {type: integer, format: int64}
        user_id: {type: string}
        goods_id: {type: string}
        quantity: {type: integer}
        unit_price: {$ref: "#/components/schemas/Money"}
        total_amount: {$ref: "#/components/schemas/Money"}
        currency: {$ref: "#/components/schemas/Currency"}
        status: {type: string, enum: [queued, created, paid, cancelled, expired, refunded, failed]}
        created_at: {type: string, format: date-time}
        version: {type: integer, description: Rises with each change.}
        pay_by: {type: string, format: date-time}
        checkout_url: {type: string, description: While the order can be paid. Not in events.}
        payment_ref: {type: string}
        paid_at: {type: string, format: date-time}
        closed_at: {type: string, format: date-time}
        restocked: {type: boolean, description: True if a refund returned the units.}
    Receipt:
      type: object
      required: [payment_ref, amount]
      properties:
        payment_ref: {type: string, minLength: 1, maxLength: 128, description: The payment provider's own id.}
        amount: {$ref: "#/components/schemas/Money"}
        currency: {$ref: "#/components/schemas/Currency"}
    Extension:
      type: object
      required: [pay_by]
      properties:
        pay_by: {type: string, format: date-time}
    Refund:
      type: object
      properties:
        restock: {type: boolean, description: Put the units back on sale. Default false.}
    PaymentStatus:
      type: string
      enum: [applied, refund_due, reinstated, refunded]
      description: A `reinstated` payment was due back, but its order is open again, and sending the payment again pays it.
    Payment:
      type: object
      required: [id, payment_ref, order_number, promotion_id, amount, currency, status, received_at]
      properties:
        id: {type: integer, format: int64}
        payment_ref: {type: string}
        order_number: {type: string}
        promotion_id: {type: integer, format: int64}
        amount: {$ref: "#/components/schemas/Money"}
        currency: {$ref: "#/components/schemas/Currency"}
        status: {$ref: "#/components/schemas/PaymentStatus"}
        reason: {type: string, enum: [order_expired, order_cancelled, order_failed, already_paid], description: Why the order could not take it.}
        received_at: {type: string, format: date-time}
        refunded_at: {type: string, format: date-time}

    Event:
      type: object
      description: One change, with the order as it left it. This is also the body of a webhook.
      required: [id, type, timestamp, order]
      properties:
        id: {type: string, description: Also the cursor of the events that follow.}
        type:
          type: string
          enum: [order.created, order.failed, order.paid, order.cancelled, order.expired, order.extended,
            order.reinstated, order.refunded, order.restocked, payment.refund_due]
        timestamp: {type: string, format: date-time}
        order: {$ref: "#/components/schemas/Order"}
    LogEntry:
      type: object
      required: [id, created_at, key_name, action, promotion_id]
      properties:
        id: {type: integer, format: int64}
        created_at: {type: string, format: date-time}
        key_name: {type: string, example: admin}
        action: {type: string, example: pause}
        promotion_id: {type: integer, format: int64}
        order_number: {type: string}
        detail: {type: string}
    Health:
      type: object
      required: [ready, mysql, redis, nats, token_keys]
      properties:
        ready: {type: boolean}
        mysql: {type: boolean}
        redis: {type: boolean}
        nats: {type: boolean}
        token_keys: {type: boolean, description: Whether there are keys to check shoppers' tokens with.}

    NextCursor: {type: string, description: Absent on the last page.}
    OfferPage:
      type: object
      required: [promotions]
      properties:
        promotions: {type: array, items: {$ref: "#/components/schemas/Offer"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
    PromotionPage:
      type: object
      required: [promotions]
      properties:
        promotions: {type: array, items: {$ref: "#/components/schemas/Promotion"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
    OrderPage:
      type: object
      required: [orders]
      properties:
        orders: {type: array, items: {$ref: "#/components/schemas/Order"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
    PaymentPage:
      type: object
      required: [payments]
      properties:
        payments: {type: array, items: {$ref: "#/components/schemas/Payment"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
    LogPage:
      type: object
      required: [entries]
      properties:
        entries: {type: array, items: {$ref: "#/components/schemas/LogEntry"}}
        next_cursor: {$ref: "#/components/schemas/NextCursor"}
    EventPage:
      type: object
      required: [events, next_cursor]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next_cursor: {type: string, description: "Always there, also on an empty page."}
