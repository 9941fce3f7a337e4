package grab

import (
	"hash/maphash"
	"sync"
	"time"

	"seckill/grab/tokens"
	"seckill/order"
)

// maxCopy is the most buyers that a node copies, at about 20 bytes each. The losers of a
// larger sale go through the batch.
const maxCopy = 250_000

// A lease is Redis's word that until a given moment nobody wins, so its buyers stay the same.
type lease struct {
	generation, buyers, maxQuantity int64
	verdict                         tokens.Verdict
	until                           time.Time
}

// A memory lets a node refuse a sale's losers without asking Redis.
//
// Within a generation buyers are only ever added, so a copy of the right size is the whole
// set. It holds hashes: a loser who collides with a buyer merely goes through the batch.
type memory struct {
	seed maphash.Seed

	mu         sync.RWMutex
	lease      lease
	generation int64
	buyers     map[uint64]struct{}
	// missed counts the losers that a complete copy would have spared a call.
	missed  int64
	copying bool
}

func newMemory() *memory { return &memory{seed: maphash.MakeSeed(), buyers: map[uint64]struct{}{}} }

// recall says whether a shopper is very likely a buyer, which a no does not rule out. It also
// returns what they hear if that is known without asking, and else a refusal with no verdict.
func (m *memory) recall(user string, quantity int64) (known refusal, isBuyer bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	_, isBuyer = m.buyers[maphash.String(m.seed, user)]
	if isBuyer || m.lease.verdict == 0 || !m.complete() || time.Until(m.lease.until) <= 0 {
		return refusal{}, isBuyer
	}
	return while(m.lease.verdict, quantity, m.lease.maxQuantity), false
}

func (m *memory) complete() bool {
	return m.generation == m.lease.generation && int64(len(m.buyers)) == m.lease.buyers
}

// note follows the sale to its present generation, and adds the winners that this node has seen.
func (m *memory) note(generation int64, wins []order.Order) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if generation != m.generation {
		m.generation, m.buyers = generation, map[uint64]struct{}{}
	}
	for i := 0; i < len(wins) && len(m.buyers) < maxCopy; i++ {
		m.buyers[maphash.String(m.seed, wins[i].UserID)] = struct{}{}
	}
}

// grant takes a lease, and reports whether the caller should copy the buyers now. A copy
// waits until the losers have cost about as much as it will.
func (m *memory) grant(granted lease, refused int) (shouldCopy bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lease = granted
	if m.complete() || m.copying || granted.buyers > maxCopy {
		return false
	}
	if m.missed += int64(refused); m.missed*10 < granted.buyers {
		return false
	}
	m.missed, m.copying = 0, true
	return true
}

// add takes a part of a copy. The lease ends, since the part may be newer than it.
func (m *memory) add(generation int64, users []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if generation != m.generation {
		return
	}
	m.lease.verdict = 0
	for _, user := range users {
		m.buyers[maphash.String(m.seed, user)] = struct{}{}
	}
}

func (m *memory) copied() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.copying = false
}
