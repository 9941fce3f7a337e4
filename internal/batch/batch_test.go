package batch_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/internal/batch"
)

var limits = batch.Limits{Size: 3, Waiting: 2, Patience: time.Second}

// A store doubles numbers. Each call lasts until the test ends it, whatever its deadline.
type store struct {
	*batch.Batcher[int, int]
	calls [][]int
	end   chan error
}

type result struct {
	answer int
	err    error
}

func newStore() *store {
	s := &store{end: make(chan error)}
	s.Batcher = batch.New(limits, func(_ context.Context, questions []int) (answers []int, err error) {
		s.calls = append(s.calls, questions)
		for _, question := range questions {
			answers = append(answers, 2*question)
		}
		return answers, <-s.end
	})
	return s
}

// ask returns once the caller has joined a batch or been refused.
func (s *store) ask(question int) <-chan result {
	answered := make(chan result, 1)
	go func() {
		answer, err := s.Do(question)
		answered <- result{answer, err}
	}()
	synctest.Wait()
	return answered
}

func TestThoseWhoArriveDuringACallShareTheNextAndWaitForNoTimer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, began := newStore(), time.Now()
		var callers []<-chan result
		for question := range 7 {
			callers = append(callers, s.ask(question))
		}
		assert.Equal(t, result{err: batch.ErrBusy}, <-s.ask(7))

		close(s.end)
		for question, caller := range callers {
			assert.Equal(t, result{answer: 2 * question}, <-caller)
		}
		assert.Equal(t, [][]int{{0}, {1, 2, 3}, {4, 5, 6}}, s.calls)
		assert.Zero(t, time.Since(began))
	})
}

func TestAFailureReachesItsOwnBatchOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, down := newStore(), errors.New("down")
		first, second := s.ask(1), s.ask(2)
		s.end <- down
		s.end <- nil
		assert.Equal(t, result{err: down}, <-first)
		assert.Equal(t, result{answer: 4}, <-second)
	})
}

func TestAHungCallKeepsNobodyPastTheirPatience(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, began := newStore(), time.Now()
		served, waiting := s.ask(1), s.ask(2)
		time.Sleep(limits.Patience * 3 / 4)
		newcomer := s.ask(3)

		assert.Equal(t, result{err: batch.ErrLate}, <-served)
		assert.Equal(t, result{err: batch.ErrLate}, <-waiting)
		assert.Equal(t, limits.Patience, time.Since(began))

		close(s.end)
		assert.Equal(t, result{answer: 6}, <-newcomer, "a newcomer does not inherit an old batch's deadline")
		assert.Equal(t, [][]int{{1}, {3}}, s.calls, "nothing is asked for callers who have left")
	})
}
