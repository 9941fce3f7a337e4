package shoptest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

// A ledger is what a sale's shoppers were told.
type ledger struct {
	mu           sync.Mutex
	wins         map[string]win // by user id
	contradicted []string
}

type win struct {
	Number   string `db:"order_number"`
	Quantity int    `db:"quantity"`
}

func newLedger() *ledger { return &ledger{wins: map[string]win{}} }

func (l *ledger) record(user string, order Order) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := win{order.Number, order.Quantity}
	if before, told := l.wins[user]; !told {
		l.wins[user] = now
	} else if before != now {
		l.contradicted = append(l.contradicted, fmt.Sprintf("%s was told %v and then %v", user, before, now))
	}
}

func (l *ledger) winners() map[string]win {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.wins)
}

// Winners is how many shoppers have been given an order number.
func (s *Sale) Winners() int {
	s.told.mu.Lock()
	defer s.told.mu.Unlock()
	return len(s.told.wins)
}

// A Verdict sets what shoppers were told beside the rows in MySQL. It takes
// nothing from the product's own counts or audit.
type Verdict struct {
	Units        int      // The promotion's ps_count.
	Rows         int      // Its orders, of any status.
	Live         int      // The units that they hold.
	Lost         []string // Numbers that were given out and have no sound row, or none yet.
	Contradicted []string // Shoppers who were told two things, or have two rows.
}

// Oversold is the units held beyond the stock.
func (v Verdict) Oversold() int { return max(0, v.Live-v.Units) }

// Free is the units that no order holds.
func (v Verdict) Free() int { return max(0, v.Units-v.Live) }

// Judge gives the verdict of this moment, when orders may still be on their way.
func (s *Sale) Judge() Verdict { return s.judge(s.told.winners()) }

// judge strikes from told the wins that have their rows.
func (s *Sale) judge(told map[string]win) Verdict {
	s.shop.tb.Helper()
	s.told.mu.Lock()
	verdict := Verdict{Contradicted: slices.Clone(s.told.contradicted)}
	s.told.mu.Unlock()

	var rows []struct {
		win
		User      string `db:"user_id"`
		Status    string `db:"status"`
		Restocked bool   `db:"restocked"`
	}
	// One transaction, so that the stock and the orders are of the same instant.
	tx, err := s.shop.DB.Beginx()
	require.NoError(s.shop.tb, err)
	defer func() { _ = tx.Rollback() }()
	require.NoError(s.shop.tb, tx.Get(&verdict.Units, "SELECT ps_count FROM seckill_promotion WHERE id = ?", s.ID))
	require.NoError(s.shop.tb, tx.Select(&rows,
		"SELECT order_number, quantity, user_id, status, restocked FROM seckill_order WHERE promotion_id = ?", s.ID))

	verdict.Rows = len(rows)
	seen := make(map[string]bool, len(rows))
	for _, row := range rows {
		if seen[row.User] {
			verdict.Contradicted = append(verdict.Contradicted, row.User+" has two rows")
		}
		seen[row.User] = true
		if row.Status == "created" || row.Status == "paid" || row.Status == "refunded" && !row.Restocked {
			verdict.Live += row.Quantity
		}
		if row.Status != "failed" && told[row.User] == row.win {
			delete(told, row.User)
		}
	}
	for user, lost := range told {
		verdict.Lost = append(verdict.Lost, lost.Number+" of "+user)
	}
	return verdict
}

// Settled gives the verdict once every win told before the call has its row, or
// patience has run out. Later wins do not count as lost, so a crowd may go on buying.
func (s *Sale) Settled() Verdict {
	s.shop.tb.Helper()
	awaited, deadline := s.told.winners(), time.Now().Add(rig.Patience)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		if verdict := s.judge(maps.Clone(awaited)); len(verdict.Lost) == 0 || time.Now().After(deadline) {
			return verdict
		}
		time.Sleep(pause)
	}
}

// CatchesUp requires that every win so far gets its row, and that nothing is oversold.
func (s *Sale) CatchesUp() Verdict {
	s.shop.tb.Helper()
	verdict := s.Settled()
	require.Empty(s.shop.tb, verdict.Lost, "wins that MySQL does not have")
	require.Empty(s.shop.tb, verdict.Contradicted)
	require.Zero(s.shop.tb, verdict.Oversold(), "units oversold")
	return verdict
}

// EmptiesOutbox waits until no win is on its way to MySQL. A row shows before its commit is
// on disk and answered, so a test that next cuts MySQL off, or copies it, waits for this.
func (s *Sale) EmptiesOutbox() {
	s.shop.tb.Helper()
	rig.Until(s.shop.tb, "the outbox is empty", func() bool {
		audit := s.Admin(http.MethodGet, "/audit", "")
		return audit.Status == http.StatusOK && Decode[struct{ Outbox int }](audit).Outbox == 0
	})
}

// Balances ends a story: every win has its row, nothing is oversold, and the
// product's audit agrees.
func (s *Sale) Balances() Verdict {
	tb := s.shop.tb
	tb.Helper()
	verdict := s.CatchesUp()

	var audit Answer
	defer func() {
		if tb.Failed() {
			tb.Logf("the last audit was %s", audit)
		}
	}()
	rig.Until(tb, "the audit balances", func() bool {
		audit = s.Admin(http.MethodGet, "/audit", "")
		return audit.Status == http.StatusOK && Decode[struct{ Balanced bool }](audit).Balanced
	})
	return verdict
}

// Drain sells what is left to new shoppers, who take as much as they may, and gives
// the verdict. A unit that is free in it was stranded: they heard sold_out all the same.
func (s *Sale) Drain() Verdict {
	s.shop.tb.Helper()
	// A unit that has just come back may take a moment to show.
	for deadline := time.Now().Add(rig.Patience); ; time.Sleep(100 * time.Millisecond) {
		s.sellUntilRefused()
		if verdict := s.Settled(); verdict.Free() == 0 || time.Now().After(deadline) {
			return verdict
		}
	}
}

func (s *Sale) sellUntilRefused() {
	s.shop.tb.Helper()
	var quantity int
	require.NoError(s.shop.tb, s.shop.DB.Get(&quantity, "SELECT max_quantity FROM seckill_promotion WHERE id = ?", s.ID))
	for {
		answer := s.Insists(s.NewShopper(), quantity)
		switch {
		case answer.Code == "not_enough_stock" && quantity > 1:
			quantity /= 2
		case !answer.HasOrder():
			answer.IsProblem(http.StatusConflict, "sold_out")
			return
		}
	}
}

// SellsOut ends the story of a sale that is still open: what is left of it can be
// sold, to the last unit and no further, and it balances.
func (s *Sale) SellsOut() Verdict {
	s.shop.tb.Helper()
	s.CatchesUp()
	require.Zero(s.shop.tb, s.Drain().Free(), "units stranded")
	return s.Balances()
}
