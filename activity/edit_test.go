package activity

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/clock"
	"seckill/internal/problem"
)

// The kettle is on sale from noon to one.
const kettle = `"goods_id": "SKU-1", "ps_count": 10, "current_price": "19.90", "start_time": "2027-03-01T12:00Z", "end_time": "2027-03-01T13:00Z"`

var (
	noon                  = clock.At(time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC))
	before, during, after = noon.Add(-time.Hour), noon.Add(time.Minute), noon.Add(2 * time.Hour)
)

// edit reads a body's fields. Of two alike, the last counts.
func edit(t *testing.T, fields ...string) *Edit {
	var e Edit
	require.NoError(t, json.Unmarshal([]byte("{"+strings.Join(fields, ",")+"}"), &e, jsontext.AllowDuplicateNames(true)))
	return &e
}

// stocked is the kettle in Redis, with three units held.
func stocked(t *testing.T, fields ...string) *Promotion {
	p, err := edit(t, append([]string{kettle}, fields...)...).draft("CNY", before)
	require.NoError(t, err)
	p.Generation, p.Taken, p.Returned = 1, 4, 1
	return p
}

// verdict is "code field", or empty for no error.
func verdict(t *testing.T, err error) string {
	if err == nil {
		return ""
	}
	var refusal *problem.Error
	require.ErrorAs(t, err, &refusal)
	return fmt.Sprint(refusal.Code, " ", refusal.Field)
}

func TestADraftThatBreaksARuleNamesTheField(t *testing.T) {
	for field, values := range map[string][]string{
		"goods_id":            {`" "`, `"a\nb"`, `"` + strings.Repeat("g", 129) + `"`},
		"ps_count":            {`0`, `10000001`},
		"current_price":       {`"19.999"`, `-1`, `1e10`},
		"original_price":      {`0.001`},
		"end_time":            {`"2027-03-01T12:00Z"`, `"2027-03-01T10:00Z"`, `"2038-01-20T00:00Z"`},
		"start_time":          {`"2038-01-20T00:00Z"`},
		"visible_from":        {`"2027-03-01T13:00Z"`},
		"title":               {`"` + strings.Repeat("壶", 201) + `"`},
		"image_url":           {`"javascript:alert(1)"`, `"/kettle.png"`},
		"product_url":         {`"ftp://shop.example/"`},
		"checkout_url":        {`"shop.example/pay"`},
		"max_quantity":        {`0`, `10001`},
		"pay_within_seconds":  {`-1`, `2592001`},
		"required_claim":      {`"gold"`, `"tier="`, `"=gold"`},
		"max_wins_per_second": {`-1`},
	} {
		for _, value := range values {
			_, err := edit(t, kettle, fmt.Sprintf("%q: %s", field, value)).draft("CNY", before)
			assert.Equal(t, "invalid "+field, verdict(t, err), value)
		}
	}
}

func TestADraftNeedsItsFiveFields(t *testing.T) {
	fields := strings.Split(kettle, ", ")
	for i, field := range fields {
		name := strings.Split(field, `"`)[1]
		for _, instead := range []string{`"title": ""`, fmt.Sprintf("%q: null", name)} {
			sent := append([]string{}, fields...)
			sent[i] = instead
			_, err := edit(t, sent...).draft("CNY", before)
			assert.Equal(t, "invalid "+name, verdict(t, err), instead)
		}
	}
}

func TestAStartInThePastMeansNow(t *testing.T) {
	p, err := edit(t, kettle).draft("EUR", during)
	require.NoError(t, err)
	assert.Equal(t, &Promotion{GoodsID: "SKU-1", Count: 10, Price: 199_000, Start: during, End: noon.Add(time.Hour), Currency: "EUR", MaxQuantity: 1}, p)
}

func TestWhatMayBeEditedDependsOnTheTime(t *testing.T) {
	for _, c := range []struct {
		now           clock.Time
		sent, verdict string
	}{
		{before, `"goods_id": "SKU-2", "currency": "USD", "start_time": "2027-03-01T12:30Z"`, ""},
		{before, `"currency": "JPY"`, "invalid current_price"},
		{during, kettle, ""},
		{during, `"current_price": 5, "ps_count": 3, "end_time": "2027-03-01T14:00Z"`, ""},
		{during, `"ps_count": 2`, "already_won ps_count"},
		{during, `"goods_id": "SKU-2"`, "not_editable goods_id"},
		{during, `"currency": "USD"`, "not_editable currency"},
		{during, `"start_time": "2027-03-01T12:30Z"`, "not_editable start_time"},
		{during, `"end_time": "2027-03-01T12:00:30Z"`, "invalid end_time"},
		{after, kettle + `, "title": "Kettle"`, ""},
		{after, `"ps_count": 11`, "not_editable ps_count"},
		{after, `"end_time": "2027-03-02T00:00Z"`, "not_editable end_time"},
	} {
		assert.Equal(t, c.verdict, verdict(t, edit(t, c.sent).Apply(stocked(t), c.now)), c.sent)
	}
}

func TestANullRestoresADefaultAndLeavesTheRest(t *testing.T) {
	p := stocked(t, `"title": "Kettle", "max_quantity": 5, "pay_within_seconds": 60, "original_price": 59, "required_claim": "a=b"`)
	nulls := edit(t, `"max_quantity": null, "pay_within_seconds": null, "original_price": null, "required_claim": null`)
	require.NoError(t, nulls.Apply(p, during))
	assert.Equal(t, stocked(t, `"title": "Kettle"`), p)
}

func TestOrdersExpireByDefaultOnlyWithACheckout(t *testing.T) {
	const checkout = `"checkout_url": "https://shop.example/pay/{order_number}"`
	assert.Zero(t, stocked(t).Hold())
	assert.Equal(t, 15*time.Minute, stocked(t, checkout).Hold())
	assert.Equal(t, time.Minute, stocked(t, `"pay_within_seconds": 60`).Hold())
	assert.Zero(t, stocked(t, checkout, `"pay_within_seconds": 0`).Hold())
}

func TestTheStatusTurnsAtItsMillisecond(t *testing.T) {
	p := stocked(t)
	for now, want := range map[clock.Time]Status{p.Start - 1: Scheduled, p.Start: Active, p.End - 1: Active, p.End: Ended} {
		assert.Equal(t, want, p.Status(now, true), now)
	}
	assert.Equal(t, Scheduled, p.Status(during, false), "its stock is not in Redis")
	p.Paused = true
	assert.Equal(t, Paused, p.Status(during, true))
	assert.Equal(t, Ended, p.Status(after, true))
}
