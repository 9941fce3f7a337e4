package order

import (
	"context"
	"database/sql"
	"encoding/hex"

	json "github.com/goccy/go-json/v2"

	"seckill/internal/database"
	"seckill/internal/money"
)

// terms are what the new orders of one statement share. A sale's wins differ in little else
// than their time, number and shopper.
type terms struct {
	goods    string
	quantity int64
	price    money.Amount
	currency money.Currency
	status   Status
	// hold is the time to pay, in microseconds.
	hold sql.Null[int64]
}

// insertWins names the terms once, and takes each win as one string: its time, its number, and
// its user id in hex. Ten values for each row would cost MySQL a tenth more, only to parse them.
const (
	winTime    = "2006-01-02 15:04:05.000"
	insertWins = `
		INSERT INTO seckill_order (created_at, pay_by, order_number, user_id, promotion_id, goods_id, quantity, unit_price, currency, status)
		SELECT LEFT(win, 23), LEFT(win, 23) + INTERVAL ? MICROSECOND, MID(win, 24, ?), UNHEX(MID(win, 24 + ?)), ?, ?, ?, ?, ?, ?
		FROM JSON_TABLE(?, '$[*]' COLUMNS (win VARBINARY(320) PATH '$' ERROR ON ERROR)) AS wins`
)

// insertRows writes new orders of one promotion, whose numbers therefore have one length.
func insertRows(ctx context.Context, tx database.Tx, orders []Order) error {
	lots := map[terms][]string{}
	for _, r := range runsOf(orders) {
		o := &r.Alike
		t := terms{o.GoodsID, o.Quantity, o.UnitPrice, o.Currency, o.Status, sql.Null[int64]{}}
		if o.PayBy != 0 {
			t.hold = sql.Null[int64]{V: o.PayBy.Sub(o.CreatedAt).Microseconds(), Valid: true}
		}
		wins, at := lots[t], o.CreatedAt.Std().Format(winTime)
		for i, number := range r.Numbers {
			wins = append(wins, at+string(number)+hex.EncodeToString([]byte(r.UserIDs[i])))
		}
		lots[t] = wins
	}
	for t, wins := range lots {
		list, err := json.Marshal(wins)
		if err != nil {
			return err
		}
		size := len(orders[0].Number)
		_, err = tx.ExecContext(ctx, insertWins, t.hold, size, size, orders[0].PromotionID, t.goods, t.quantity, t.price, t.currency, t.status, string(list))
		if err != nil {
			return err
		}
	}
	return nil
}
