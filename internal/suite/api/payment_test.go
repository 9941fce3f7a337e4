package api_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/suite/shoptest"
)

type payment struct {
	ID                     int64
	Number                 string `json:"order_number"`
	Ref                    string `json:"payment_ref"`
	Amount, Status, Reason string
}

// payments lists an order's payments of one status, or of all.
func payments(t *testing.T, shop *shoptest.Shop, order shoptest.Order, status string) []payment {
	all := listAll[payment](t, shop, "/payments?limit=20&status="+status, "payments")
	return slices.DeleteFunc(all, func(p payment) bool { return p.Number != order.Number })
}

func refundDue(t *testing.T, shop *shoptest.Shop, order shoptest.Order) payment {
	t.Helper()
	due := payments(t, shop, order, "refund_due")
	require.Len(t, due, 1)
	return due[0]
}

func settle(shop *shoptest.Shop, p payment) shoptest.Answer {
	return shop.Admin(post, fmt.Sprintf("/payments/%d/refunded", p.ID), "")
}

func TestPaymentAnswersTheFirstThatApplies(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 3, CheckoutURL: "https://shop.example/{order_number}"})
	mei, omar := sale.Wins("mei"), shop.Cancels(sale.Wins("omar"))
	meis := `"payment_ref": "pay-` + mei.Number + `"`

	blames(t, handle(shop, mei, "pay", `{"amount": "19.90"}`), 422, "invalid", "payment_ref")
	blames(t, handle(shop, mei, "pay", `{`+meis+`}`), 422, "invalid", "amount")
	blames(t, handle(shop, mei, "pay", `{`+meis+`, "amount": "19.89"}`), 422, "wrong_amount", "amount")
	blames(t, handle(shop, mei, "pay", `{`+meis+`, "amount": "19.90", "currency": "USD"}`), 422, "wrong_amount", "currency")
	assert.Empty(t, payments(t, shop, mei, ""))

	paid := orderIn(handle(shop, mei, "pay", `{`+meis+`, "amount": 19.9, "currency": "cny"}`))
	assert.Equal(t, "paid", paid.Status)
	assert.Equal(t, "pay-"+mei.Number, paid.PaymentRef)
	assert.NotZero(t, paid.PaidAt)
	assert.Empty(t, paid.CheckoutURL)
	assert.Equal(t, paid, shop.On(shop.Nodes[1]).Pays(mei))
	assert.Equal(t, paid, sale.Repeats("mei"))

	handle(shop, omar, "pay", `{`+meis+`, "amount": "1.00"}`).IsProblem(422, "wrong_amount")
	handle(shop, omar, "pay", `{`+meis+`, "amount": "19.90"}`).IsProblem(409, "reference_in_use")
	assert.Empty(t, payments(t, shop, omar, ""))

	for range 2 { // A provider that sends its notice twice is owed one refund.
		shop.RefusesPayment(omar, "order_cancelled")
		handle(shop, mei, "pay", `{"payment_ref": "again-`+mei.Number+`", "amount": "19.90"}`).IsProblem(409, "already_paid")
	}
	assert.Equal(t, "order_cancelled", refundDue(t, shop, omar).Reason)
	assert.Equal(t, "already_paid", refundDue(t, shop, mei).Reason)

	refunded := orderIn(handle(shop, mei, "refund", ""))
	assert.Equal(t, refunded, orderIn(shop.Call(mei.Payment())))
	sale.Balances()
}

// An order fails only after two faults at once, so the row is made to look as if it had.
func TestPaymentOfAFailedOrderIsDueBack(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 1})
	order := shop.Becomes(sale.Wins("mei"), "created")
	shop.DB.MustExec("UPDATE seckill_order SET status = 'failed' WHERE order_number = ?", order.Number)
	steer(sale, post, "/rebuild", "")

	shop.RefusesPayment(order, "order_failed")
	assert.Equal(t, "order_failed", refundDue(t, shop, order).Reason)
	handle(shop, order, "reinstate", "").IsProblem(409, "order_failed")
	sale.Wins("omar")
}

func TestLateMoneyIsDueBackUntilItPaysTheReinstatedOrder(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 1, PayWithinSeconds: 1})
	order := shop.Becomes(sale.Wins("mei"), "expired")
	shop.RefusesPayment(order, "order_expired")
	due := refundDue(t, shop, order)
	assert.Equal(t, "19.90", due.Amount)

	handle(shop, order, "reinstate", "").Is(200)
	shop.Becomes(order, "expired")
	assert.Equal(t, due, refundDue(t, shop, order), "the order closed again, and still has not taken the money")

	steer(sale, patch, "", `{"pay_within_seconds": 600}`)
	assert.Equal(t, "created", orderIn(handle(shop, order, "reinstate", "")).Status)
	assert.Empty(t, payments(t, shop, order, "refund_due"))
	shop.Pays(order)
	assert.Len(t, payments(t, shop, order, "applied"), 1)
	settle(shop, due).IsProblem(409, "no_refund_due")
	sale.Refuses("omar", "sold_out")
	sale.Balances()
}

func TestMoneyThatWentBackPaysNothing(t *testing.T) {
	shop := sharedShop(t)
	order := shop.Cancels(shop.Start(shoptest.Promotion{Units: 1}).Wins("mei"))
	shop.RefusesPayment(order, "order_cancelled")
	due := refundDue(t, shop, order)

	for range 2 {
		assert.Equal(t, "refunded", shoptest.Decode[payment](settle(shop, due).Is(200)).Status)
	}
	shop.RefusesPayment(order, "order_cancelled")
	handle(shop, order, "reinstate", "").Is(200)
	shop.RefusesPayment(order, "payment_refunded")
	assert.Empty(t, payments(t, shop, order, "refund_due"))
	settle(shop, payment{ID: 1 << 40}).IsProblem(404, "not_found")
}

func TestRefundReturnsUnitsOnlyWhenAsked(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 1})
	order := sale.Wins("mei")
	handle(shop, order, "refund", "").IsProblem(409, "not_paid")
	shop.Pays(order)
	shop.Call(order.Cancellation()).IsProblem(409, "already_paid")

	assert.Equal(t, "refunded", orderIn(handle(shop, order, "refund", "")).Status)
	sale.Refuses("omar", "sold_out")
	blames(t, handle(shop, order, "refund", `{"restock": "yes"}`), 422, "invalid", "restock")
	for range 2 {
		handle(shop, order, "refund", `{"restock": true}`).Is(200)
	}
	sale.Wins("omar")
	sale.Refuses("ana", "sold_out")
	handle(shop, order, "reinstate", "").IsProblem(409, "already_paid")
	sale.Balances()
}
