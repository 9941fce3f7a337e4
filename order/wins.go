package order

import (
	"cmp"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/fxamacker/cbor/v2"

	"seckill/activity"
	"seckill/internal/auth"
	"seckill/internal/clock"
	"seckill/internal/input"
	"seckill/internal/money"
)

// Wins are queued orders from one build of one sale, on their way to MySQL.
type Wins struct {
	PromotionID, Generation int64
	Orders                  []Order
}

// A message is the stored format of Wins.
type message struct {
	PromotionID int64 `cbor:"1,keyasint"`
	Generation  int64 `cbor:"2,keyasint"`
	Runs        []run `cbor:"3,keyasint"`
}

// Encode returns the wins as a message.
func (w Wins) Encode() ([]byte, error) {
	return cbor.Marshal(message{w.PromotionID, w.Generation, runsOf(w.Orders)})
}

// DecodeWins reads a message. It refuses one that MySQL would refuse, which would
// otherwise be retried for ever and take good orders down with it.
func DecodeWins(data []byte) (Wins, error) {
	var m message
	if err := cbor.Unmarshal(data, &m); err != nil {
		return Wins{}, err
	}
	orders, err := ordersOf(m.Runs)
	if err != nil || m.Generation < 1 || len(orders) == 0 {
		return Wins{}, cmp.Or(err, errors.New("the message holds no wins"))
	}
	wins := Wins{m.PromotionID, m.Generation, orders}
	for i := range wins.Orders {
		if !wins.Orders[i].IsWinIn(wins.PromotionID) {
			return Wins{}, fmt.Errorf("order %d of the message is not a possible win", i+1)
		}
	}
	return wins, nil
}

// IsWinIn reports whether the order is one that a grab in the promotion could have made.
func (o *Order) IsWinIn(promotion int64) bool {
	return o.Number.wellFormed() && o.Number.Promotion() == promotion && o.PromotionID == promotion &&
		o.UserID != "" && len(o.UserID) <= auth.MaxUserID && utf8.ValidString(o.UserID) &&
		input.CheckText(o.GoodsID, activity.MaxGoodsID) == nil &&
		o.Quantity >= 1 && o.Quantity <= activity.MaxQuantity &&
		o.UnitPrice >= 0 && o.UnitPrice <= money.MaxPrice && len(o.Currency) == 3 &&
		o.CreatedAt > 0 && o.CreatedAt <= clock.Latest && o.PayBy >= 0 && o.PayBy <= 2*clock.Latest &&
		o.Status == Queued && o.Version == 1 && o.PaidAt == 0 && o.ClosedAt == 0 && o.PaymentRef == "" && !o.Restocked
}
