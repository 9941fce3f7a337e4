package grab

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/grab/tokens"
	"seckill/order"
)

func soldOut(generation, buyers int64) lease {
	return lease{generation: generation, buyers: buyers, maxQuantity: 2, verdict: tokens.SoldOut, until: time.Now().Add(tokens.Lease)}
}

// afterMeiWon is a node that saw the only win of a sale, and holds a lease.
func afterMeiWon() *memory {
	m := newMemory()
	m.note(1, []order.Order{{UserID: "mei"}})
	m.grant(soldOut(1, 1), 1)
	return m
}

func knows(m *memory, user string) bool {
	known, _ := m.recall(user, 1)
	return known.verdict != 0
}

func TestOnlyLosersAreAnsweredFromMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := afterMeiWon()
		assert.False(t, knows(m, "mei"))
		for quantity, want := range []tokens.Verdict{tokens.NoOrder, tokens.SoldOut, tokens.SoldOut, tokens.TooMany} {
			heard, isBuyer := m.recall("Mei", int64(quantity))
			assert.False(t, isBuyer)
			assert.Equal(t, want, heard.verdict, quantity)
		}
	})
}

func TestMemoryFallsSilentWhenItCouldBeWrong(t *testing.T) {
	for name, change := range map[string]func(*memory){
		"the lease runs out":             func(*memory) { time.Sleep(tokens.Lease) },
		"somebody won on another node":   func(m *memory) { m.grant(soldOut(1, 2), 0) },
		"the sale was rebuilt":           func(m *memory) { m.note(2, []order.Order{{UserID: "li"}}) },
		"the lease is of a newer build":  func(m *memory) { m.grant(soldOut(2, 1), 0) },
		"a copy is newer than the lease": func(m *memory) { m.add(1, []string{"mei"}) },
	} {
		synctest.Test(t, func(t *testing.T) {
			m := afterMeiWon()
			assert.True(t, knows(m, "omar"))
			change(m)
			assert.False(t, knows(m, "omar"), name)
		})
	}
}

func TestACopyOfTheBuyersMakesMemoryWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := afterMeiWon()
		assert.True(t, m.grant(soldOut(1, 2), 1))
		m.add(0, []string{"of an older build"})
		m.add(1, []string{"mei", "li"})
		m.copied()
		assert.False(t, m.grant(soldOut(1, 2), 1))
		assert.True(t, knows(m, "omar"))
		assert.False(t, knows(m, "li"))
	})
}

func TestBuyersAreCopiedOnceAndOnlyWhenItPays(t *testing.T) {
	m := afterMeiWon()
	assert.False(t, m.grant(soldOut(1, maxCopy+1), maxCopy), "too many to copy")
	assert.False(t, m.grant(soldOut(1, 1000), 99))
	assert.True(t, m.grant(soldOut(1, 1000), 1))
	assert.False(t, m.grant(soldOut(1, 1000), 1000), "a copy is under way")
}
