// Package model_test plays seeded random stories on real servers, and holds every answer
// and every row to a model that knows nothing of Redis, NATS or generations.
//
// The seed is fixed. For other and more stories:
//
//	go test ./internal/suite/model -rapid.seed=0 -rapid.checks=50
package model_test

import (
	"flag"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"seckill/internal/rig"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"seed": "1", "checks": "3", "steps": "100", "nofailfile": "true"} {
		if err := flag.Set("rapid."+name, value); err != nil {
			panic(err)
		}
	}
	rig.MainWith(m, shops)
}

// A story mostly waits for leases to end, so many shops play at once.
const shops = 8

// longest bounds the steps of a story, and so the time of the slowest shop.
const longest = 70

func TestEveryStoryAgreesWithTheModel(t *testing.T) {
	for i := range shops {
		t.Run(fmt.Sprint("shop", i), func(t *testing.T) {
			t.Parallel()
			shop := openShop(t)
			rapid.Check(t, func(t *rapid.T) {
				// The shops share a seed, so each starts at another place in its stream.
				rapid.SliceOfN(rapid.Uint64(), i, i).Draw(t, "skipped")
				story := shop.begin(t)
				t.Repeat(map[string]func(*rapid.T){"next": story.next})
				story.finish(t)
			})
		})
	}
}

// next plays one step.
func (s *story) next(t *rapid.T) {
	if s.played++; s.played > longest {
		return
	}
	name, play := s.choose(t)
	t.Log("step:", name)
	play(t)
	s.checkRows(t)
}

// choose gives each step its shares of 64 chances, and a grab those that are left.
func (s *story) choose(t *rapid.T) (name string, play func(*rapid.T)) {
	// rapid's integers lean toward zero, which would starve the last steps. Its booleans are fair.
	ticket := 0
	for _, bit := range rapid.SliceOfN(rapid.Bool(), 6, 6).Draw(t, "ticket") {
		if ticket *= 2; bit {
			ticket++
		}
	}
	told, calm := len(s.told) > 0, !s.broken && !s.model.ended
	for _, step := range []struct {
		name     string
		shares   int
		possible bool
		play     func(*rapid.T)
	}{
		{"retry", 4, len(s.model.orders) > 0, s.retry},
		{"poll", 2, told, s.poll},
		{"pay", 4, told, s.pay},
		{"cancel", 3, told, s.cancel},
		{"expire", 3, len(s.stored) > 0, s.expire},
		{"refund", 4, told, s.refund},
		{"reinstate", 3, told, s.reinstate},
		{"pause", 1, true, s.pause},
		{"change the stock", 4, true, s.changeStock},
		{"end", 1, s.played > 40, s.end}, // little can happen afterwards
		{"write", 2, true, s.write},
		{"redeliver", 3, true, s.redeliver},
		{"sweep", 1, true, s.sweep},
		{"scan", 2, true, s.scan},
		{"rebuild", 1, true, s.rebuild},
		{"stall after the script", 4, calm, s.stall},
		{"publish late", 3, calm && len(s.stalled) > 0, s.publishLate},
		{"lose Redis keys", 5, calm && !s.onlyInRedis, s.loseKeys},
		{"save Redis, or roll it back", 3, calm && !s.onlyInRedis, s.saveOrRollBack},
		{"lose NATS data", 2, calm, s.loseStream},
	} {
		if 0 <= ticket && ticket < step.shares && step.possible {
			return step.name, step.play
		}
		ticket -= step.shares
	}
	return "grab", s.grab
}
