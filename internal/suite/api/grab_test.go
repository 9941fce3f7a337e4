package api_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

// This one runs alone: it takes the whole machine.
func TestCrowdOnTwoNodesWinsExactlyTheStock(t *testing.T) {
	sale := twoNodes(t).For(t).Start(shoptest.Promotion{Units: 300})

	tally := sale.Rush(shoptest.Crowd{Shoppers: 1500, AtOnce: 50, Clicks: 2}).Wait()

	assert.Equal(t, 300, sale.Winners())
	assert.Equal(t, 600, tally[shoptest.Won]+tally[shoptest.Repeated], "both clicks of each winner")
	assert.LessOrEqual(t, tally[shoptest.Won], 300)
	assert.Equal(t, shoptest.Tally{"sold_out": 2400}, tally.Refusals())
	assert.Equal(t, 300, sale.Balances().Rows)
}

func member(user string, claims jwt.MapClaims) string {
	claims["sub"], claims["exp"] = user, in(time.Hour).Unix()
	return shoptest.Sign(claims)
}

// Each call below also has every fault of the rows that follow it.
func TestGrabAnswersTheFirstThatApplies(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 3, MaxQuantity: 2, RequiredClaim: "tier=gold"})
	unknown := shop.Sale(4_000_000_000)
	gold := func(user string) string { return member(user, jwt.MapClaims{"tier": "gold"}) }
	const bad, tooMany, two = `{"quantity": "lots"}`, `{"quantity": 3}`, `{"quantity": 2}`

	grabWith(shop, unknown, "", bad).IsProblem(401, "unauthorized")
	grabWith(shop, unknown, shoptest.Token("mei"), bad).IsProblem(404, "not_found")
	grabWith(shop, sale, shoptest.Token("mei"), bad).IsProblem(403, "not_eligible")
	blames(t, grabWith(shop, sale, gold("mei"), bad), 422, "invalid", "quantity")

	won := shoptest.Decode[shoptest.Order](grabWith(shop, sale, gold("mei"), two).Is(202))
	grabWith(shop, sale, gold("omar"), two).IsProblem(409, "not_enough_stock")
	grabWith(shop, sale, gold("omar"), "").Is(202)

	for _, state := range []struct{ action, code string }{{"/resume", "sold_out"}, {"/pause", "paused"}, {"/end", "ended"}} {
		steer(sale, post, state.action, "")
		blames(t, grabWith(shop, sale, gold("mei"), bad), 422, "invalid", "quantity")
		assert.Equal(t, won.Number, orderIn(grabWith(shop, sale, gold("mei"), tooMany)).Number)
		blames(t, grabWith(shop, sale, gold("ana"), tooMany), 422, "invalid", "quantity")
		grabWith(shop, sale, gold("ana"), two).IsProblem(409, state.code)
	}
}

func TestHammeringIsRefusedPastABurstOfTen(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 2})

	clicks := 0
	for ; sale.Grab("mei").HasOrder(); clicks++ {
		require.Less(t, clicks, 2000, "mei is never slowed down")
	}
	assert.GreaterOrEqual(t, clicks, 10)
	rig.Until(t, "mei is refused, though she has an order", func() bool { return sale.Grab("mei").Code == "too_many_requests" })
	grabWith(shop, sale, shoptest.Token("mei"), "{").IsProblem(422, "invalid")
	sale.Wins("omar")
	sale.Insists("mei", 0).Is(200)
}

func TestClicksBeforeTheStartAreNotCounted(t *testing.T) {
	shop := sharedShop(t)
	for _, wait := range []time.Duration{time.Minute, 24 * time.Hour} { // stocked, and not yet
		sale := shop.Create(shoptest.Promotion{Units: 1, Start: in(wait)})
		assert.Equal(t, "scheduled", look(sale).Status)
		blames(t, sale.GrabUnits("mei", 2), 422, "invalid", "quantity")
		for range 30 {
			sale.Refuses("mei", "not_started")
		}
		assert.Equal(t, "active", steer(sale, patch, "", `{"start_time": "2020-01-01T00:00:00Z"}`).Status)
		sale.Wins("mei")
	}
}

// The scan never runs again here. Redis and this test read the same clock, so each answer
// must fit some moment between its click and its arrival, however slow the machine is.
func TestSaleOpensAndClosesOnItsMillisecond(t *testing.T) {
	shop := ownShop(t, "SECKILL_SCAN_EVERY=1h")
	// A machine that was too slow to click before the start, or before the end, tries again.
	for lead := 2500 * time.Millisecond; ; lead *= 2 {
		heard := clickThrough(t, shop, in(lead), 1234*time.Millisecond)
		if heard["not_started"] && heard[shoptest.Won] {
			return
		}
		require.Less(t, lead, 10*time.Second, "heard only %v", heard)
	}
}

// clickThrough grabs from before a new sale's start until its end, and returns what was heard.
func clickThrough(t *testing.T, shop *shoptest.Shop, start time.Time, length time.Duration) map[string]bool {
	end := start.Add(length)
	sale := shop.Create(shoptest.Promotion{Units: 100_000, Start: start, End: end})
	heard := map[string]bool{}
	for !heard["ended"] {
		clicked := time.Now()
		answer := sale.Grab(sale.NewShopper())
		answered, outcome := time.Now(), shoptest.Outcome(answer, nil)
		switch heard[outcome] = true; outcome {
		case "not_started":
			require.True(t, clicked.Before(start), "refused %s after the start", clicked.Sub(start))
		case "ended":
			require.False(t, answered.Before(end), "refused %s before the end", end.Sub(answered))
		case shoptest.Won:
			require.True(t, !answered.Before(start) && clicked.Before(end), "won at %s", clicked)
			require.WithinRange(t, shoptest.Decode[shoptest.Order](answer).CreatedAt, start, end.Add(-time.Millisecond))
		default:
			answer.Is(503)
		}
	}
	sale.Balances()
	return heard
}

func TestUserIDsAreComparedByteForByte(t *testing.T) {
	shop := sharedShop(t)
	users := []string{"Bob", "bob", "böb", "bob ", "bo\u0308b", "b\nob", "'; --", "张三😀", strings.Repeat("x", 128)}
	sale := shop.Start(shoptest.Promotion{Units: len(users)})
	won := map[string]string{}
	for _, user := range users {
		order := sale.Wins(user)
		assert.Equal(t, user, shop.Becomes(order, "created").UserID)
		won[user] = order.Number
	}

	steer(sale, post, "/rebuild", "") // Redis now has the ids as MySQL kept them.
	for _, user := range users {
		assert.Equal(t, won[user], sale.On(shop.Nodes[1]).Repeats(user).Number)
	}
	sale.Refuses("BOB", "sold_out")
	assert.Equal(t, len(users), sale.Balances().Rows)
}

func TestQuantityIsAllOrNothingAtThePriceOfItsMoment(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 7, MaxQuantity: 3, Price: "0.10"})
	buys := func(user string, quantity int) shoptest.Order {
		return shoptest.Decode[shoptest.Order](sale.On(shop.Nodes[1]).GrabUnits(user, quantity).Is(202))
	}
	shop.On(shop.Nodes[1]).Sale(sale.ID).Becomes("active")

	early := buys("mei", 3)
	steer(sale, patch, "", `{"current_price": 1.1}`)
	late := buys("omar", 3)
	sale.GrabUnits("ana", 2).IsProblem(409, "not_enough_stock")
	blames(t, sale.GrabUnits("ana", -1), 422, "invalid", "quantity")
	assert.Equal(t, 1, look(sale).Remaining)

	assert.Equal(t, "0.30", shop.Becomes(early, "created").TotalAmount)
	assert.Equal(t, "3.30", shop.Becomes(late, "created").TotalAmount)
	assert.Equal(t, 3, orderIn(sale.GrabUnits("mei", 1)).Quantity)
	shop.Cancels(early)
	assert.Equal(t, 4, look(sale).Remaining)
	sale.SellsOut()
}

func TestSoldOutSaysWhetherUnitsMayReturn(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 1, PayWithinSeconds: 600})
	mayReturn := func() bool {
		return *shoptest.Decode[struct {
			MayReturn *bool `json:"may_return"`
		}](sale.Refuses(sale.NewShopper(), "sold_out")).MayReturn
	}
	order := sale.Wins("mei")
	assert.True(t, mayReturn())

	shop.Pays(order)
	rig.Until(t, "nothing may return", func() bool { return !mayReturn() })
}

func TestWinnersArePacedAcrossNodes(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 9, MaxWinsPerSecond: 3})

	tally := sale.Rush(shoptest.Crowd{Shoppers: 9, AtOnce: 9}).Wait()

	assert.Positive(t, tally["paced"])
	assert.Equal(t, 9, sale.Balances().Rows)
	perSecond := map[int64]int{}
	for _, order := range listAll[shoptest.Order](t, shop, fmt.Sprint("/orders?promotion_id=", sale.ID), "orders") {
		perSecond[order.CreatedAt.Unix()]++
		assert.LessOrEqual(t, perSecond[order.CreatedAt.Unix()], 3)
	}
	sale.Refuses("mei", "sold_out")
}

func TestRequiredClaimDecidesWhoMayGrab(t *testing.T) {
	shop := sharedShop(t)
	sale := shop.Start(shoptest.Promotion{Units: 9, RequiredClaim: "human=true"})
	for _, value := range []any{true, "true", []string{"maybe", "true"}} {
		grabWith(shop, sale, member(sale.NewShopper(), jwt.MapClaims{"human": value}), "").Is(202)
	}
	for _, value := range []any{false, "True", "", nil, []string{}, map[string]bool{"true": true}} {
		grabWith(shop, sale, member("mei", jwt.MapClaims{"human": value}), "").IsProblem(403, "not_eligible")
	}

	steer(sale, patch, "", `{"required_claim": null}`)
	sale.Wins("mei")
}
