package browser

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/internal/suite/shoptest"
)

func TestAdminCreatesASaleInTheirOwnZone(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	b := signsIn(t, device{zone: "Europe/Berlin"}, shop, "")
	b.looksRight("console-empty")
	b.follows("#new")
	b.reads("#zone", "Europe/Berlin")

	b.sends(fields{
		"title": markup, "goods_id": "SKU-1", "current_price": "19,90", "ps_count": "ten",
		"start_time": "2036-03-30T02:30", "end_time": "2036-07-01T19:00",
	})
	b.reads("#current_price-note", "no comma")
	b.reads("#ps_count-note", "whole number")
	b.reads("#start_time-note", "the clocks go forward")
	assert.Equal(t, []string{markup, "19,90"}, []string{b.value("title"), b.value("current_price")})
	b.looksRight("console-mistakes")

	b.sends(fields{"current_price": "19.90", "ps_count": "10", "start_time": "2036-07-01T20:00"})
	b.reads("#end_time-note", "Must be after the start.")
	b.sends(fields{"end_time": "2036-07-01T21:00"})
	b.reads("h1", markup)
	b.reads("#heading", "2036-07-01 20:00:00")
	b.looksRight("console-scheduled")
	assert.Equal(t, promotion{Title: markup, Status: "scheduled", Price: "19.90", Start: "2036-07-01T18:00:00Z", Count: 10}, read(shop.Sale(1)))

	b.does("delete", nil)
	b.reads("#done", "deleted")
	shop.Sale(1).Admin(http.MethodGet, "", "").Is(http.StatusNotFound)
}

func TestSaleThatWouldOpenAtOnceAsksFirst(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	b, sale := signsIn(t, device{chinese: true}, shop, "/promotions/new"), shop.Sale(1)
	b.sends(fields{"goods_id": "茶-1", "current_price": "19.999", "ps_count": "10", "start_time": "2020-01-01T20:00", "end_time": "2036-01-01T21:00"})
	b.reads("#current_price-note", "CNY 最多有 2 位小数。")

	b.sends(fields{"current_price": "19.99"})
	b.reads("#opening", "活动将立即开始")
	b.looksRight("console-opening")
	sale.Admin(http.MethodGet, "", "").Is(http.StatusNotFound)

	b.follows("#open-now")
	b.reads("h1", "进行中")
	sale.Wins("mei")
	b.reads("#wins", "1")
	b.looksRight("console-live")
	sale.Balances()
}

func TestEditLeavesAloneWhatAnotherAdminChanged(t *testing.T) {
	t.Parallel()
	shop := shoptest.Open(t, shoptest.Options{})
	wanted := kettle(t, 5)
	wanted.Description, wanted.Start = "Two\nlines", time.Now().Add(time.Hour).Truncate(time.Minute)
	sale := shop.Create(wanted)
	b := signsIn(t, device{}, shop, sale.Path("/edit"))
	b.looksRight("console-edit")

	sale.Admin(http.MethodPatch, "", `{"current_price": "25.00", "ps_count": 8, "description": "Theirs", "start_time": "2020-01-01T00:00:00Z"}`).Is(http.StatusOK)
	theirs := read(sale)
	b.sends(fields{"image_url": "javascript:alert(1)"})
	b.reads("#image_url-note", "full URL")
	b.sends(fields{"image_url": wanted.ImageURL, "title": "Mine", "checkout_url": ""})
	b.reads("#done", "Saved")

	theirs.Title, theirs.CheckoutURL = "Mine", ""
	assert.Equal(t, theirs, read(sale))
}
