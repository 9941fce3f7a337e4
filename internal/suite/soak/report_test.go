//go:build soak

package soak

import (
	"fmt"
	"time"

	"seckill/internal/suite/shoptest"
)

// A report adds up the rounds.
type report struct {
	broken
	faults, grabs, orders int
	outcomes              shoptest.Tally
	slowestRecovery       time.Duration
	slowestFault          string
}

// broken counts what must never happen.
type broken struct {
	oversold, lost, stranded int
	contradicted             int // told two numbers, or paid or cancelled when the row says otherwise
	refused                  int // by a sale that had units and was open
}

func sound(v shoptest.Verdict) bool { return v.Oversold()+len(v.Lost)+len(v.Contradicted) == 0 }

func (r *report) add(v shoptest.Verdict) {
	r.orders += v.Rows
	r.oversold += v.Oversold()
	r.lost += len(v.Lost)
	r.contradicted += len(v.Contradicted)
}

func (r *report) count(outcomes shoptest.Tally) {
	if r.outcomes == nil {
		r.outcomes = shoptest.Tally{}
	}
	for outcome, n := range outcomes {
		r.outcomes[outcome] += n
	}
}

func (r *report) recovered(fault string, after time.Duration) {
	r.faults++
	if after > r.slowestRecovery {
		r.slowestRecovery, r.slowestFault = after, fault
	}
}

func (r *report) String() string {
	return fmt.Sprintf(`%d faults, %d grabs answered, %d orders
%d oversold, %d lost, %d stranded, %d contradicted, %d wrongly refused
slowest return to selling: %s, after %q
outcomes: %v`,
		r.faults, r.grabs, r.orders, r.oversold, r.lost, r.stranded, r.contradicted, r.refused,
		r.slowestRecovery.Round(time.Millisecond), r.slowestFault, map[string]int(r.outcomes))
}
