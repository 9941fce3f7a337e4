package order

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/clock"
	"seckill/internal/money"
)

func oneWin() Wins {
	return Wins{PromotionID: 7, Generation: 1, Orders: []Order{{
		Number: testNumbers.Of(7, "美"), PromotionID: 7, UserID: "美", GoodsID: "SKU-1", Quantity: 2, UnitPrice: 199_000,
		Currency: "CNY", Status: Queued, Version: 1, CreatedAt: 1_800_000_000_123, PayBy: 1_800_000_900_123,
	}}}
}

func encoded(tb testing.TB, wins Wins) []byte {
	message, err := wins.Encode()
	require.NoError(tb, err)
	return message
}

func TestAMessageIsReadWholeOrNotAtAll(t *testing.T) {
	message := encoded(t, oneWin())
	wins, err := DecodeWins(message)
	require.NoError(t, err)
	assert.Equal(t, oneWin(), wins)
	for size := range message {
		_, err := DecodeWins(message[:size])
		assert.Error(t, err, "its first %d bytes", size)
	}
}

func TestOrdersThatDifferShareAMessage(t *testing.T) {
	wins := oneWin()
	for user, quantity := range []int64{2, 2, 1, 2} {
		o := wins.Orders[0]
		o.UserID, o.Quantity = strconv.Itoa(user), quantity
		o.Number = testNumbers.Of(7, o.UserID)
		wins.Orders = append(wins.Orders, o)
	}
	again, err := DecodeWins(encoded(t, wins))
	require.NoError(t, err)
	assert.Equal(t, wins, again)
}

func TestAMessageThatNoGrabCouldHaveSentIsRefused(t *testing.T) {
	for name, spoil := range map[string]func(*Wins, *Order){
		"no orders":             func(w *Wins, _ *Order) { w.Orders = nil },
		"no generation":         func(w *Wins, _ *Order) { w.Generation = 0 },
		"another sale's order":  func(_ *Wins, o *Order) { o.PromotionID = 8 },
		"another sale's number": func(_ *Wins, o *Order) { o.Number = testNumbers.Of(8, "美") },
		"no shopper":            func(_ *Wins, o *Order) { o.UserID = "" },
		"a long user id":        func(_ *Wins, o *Order) { o.UserID = strings.Repeat("u", 129) },
		"a long goods id":       func(_ *Wins, o *Order) { o.GoodsID = strings.Repeat("g", 129) },
		"no units":              func(_ *Wins, o *Order) { o.Quantity = 0 },
		"too high a price":      func(_ *Wins, o *Order) { o.UnitPrice = money.MaxPrice + 1 },
		"a long currency":       func(_ *Wins, o *Order) { o.Currency = "EURO" },
		"too late a time":       func(_ *Wins, o *Order) { o.CreatedAt = clock.Latest + 1 },
		"paid already":          func(_ *Wins, o *Order) { o.Status = Paid },
	} {
		wins := oneWin()
		spoil(&wins, &wins.Orders[0])
		_, err := DecodeWins(encoded(t, wins))
		assert.Error(t, err, name)
	}
}

func FuzzDecodeWins(f *testing.F) {
	f.Add(encoded(f, oneWin()))
	f.Fuzz(func(t *testing.T, message []byte) {
		wins, err := DecodeWins(message)
		if err != nil {
			return
		}
		again, err := DecodeWins(encoded(t, wins))
		require.NoError(t, err)
		require.Equal(t, wins, again)
		for _, o := range wins.Orders {
			require.GreaterOrEqual(t, o.Total(), o.UnitPrice)
			require.Equal(t, wins.PromotionID, o.Number.Promotion())
		}
	})
}
